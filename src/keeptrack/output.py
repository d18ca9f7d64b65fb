"""Writing files so that they appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keeptrack.errors import InputError

PathLike = str | os.PathLike[str]


def check_destination(path: PathLike, overwrite: bool = False) -> Path:
    """Refuse a destination that cannot or must not be written. Call it before long work."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name for the output.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite (overwrite=True).")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    return path


@contextmanager
def whole_file(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path of the same name, which takes the place of `path` if the block succeeds."""
    path = check_destination(path, overwrite)
    with tempfile.TemporaryDirectory(prefix=".keeptrack-", dir=path.parent) as folder:
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
