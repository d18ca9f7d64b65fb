"""Writing files so that they appear whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from keeptrack._util.errors import InputError

PathLike = str | os.PathLike[str]

_SCRATCH_PREFIX = ".keeptrack-"
_LOCK_NAME = ".in-use"
_LOCKED_MARK = ".was-locked"

locked_files: set[tuple[int, int]] = set()
"""The `identity` of each file that this process has locked. To open and close one would drop the lock."""


def identity(path: PathLike) -> tuple[int, int] | None:
    """What is the same for all the names of a file, if it exists."""
    try:
        state = os.stat(path)  # noqa: PTH116 (a Path costs more than the call, for each of many files)
    except OSError:
        return None
    return state.st_dev, state.st_ino


def check_destination(
    path: PathLike, overwrite: bool = False, inputs: Iterable[PathLike | None] = ()
) -> Path:
    """Refuse a destination that cannot or must not be written. Call it before long work.

    Parameters
    ----------
    path
        The file to be written.
    overwrite
        Whether an existing file may be replaced.
    inputs
        The files that the work reads. None of them may be the destination, under any name.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name for the output.")
    if path.exists():
        _refuse_inputs(path, inputs)
        if not overwrite:
            raise InputError(
                f"{path} already exists. Choose another name, or pass --overwrite (overwrite=True)."
            )
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    return path


def _refuse_inputs(output: Path, inputs: Iterable[PathLike | None]) -> None:
    for given in inputs:
        if given is not None and identity(given) == identity(output):
            raise InputError(
                f"{output} is an input too, and writing to it would destroy it. Name another output."
            )


@contextmanager
def whole_file(
    path: PathLike, overwrite: bool = False, inputs: Iterable[PathLike | None] = ()
) -> Iterator[Path]:
    """Yield a scratch path of the same name, which takes the place of `path` if the block succeeds.

    The parameters are those of `check_destination`.
    """
    from filelock import FileLock

    path = check_destination(path, overwrite, inputs)
    _clear_abandoned_scratch(path.parent)
    with (
        _explaining_a_full_disk(path),
        tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=path.parent) as folder,
        FileLock(Path(folder, _LOCK_NAME)),
    ):
        Path(folder, _LOCKED_MARK).touch()
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if overwrite:
            scratch.replace(path)
        else:
            _move_unless_taken(scratch, path)


def _move_unless_taken(scratch: Path, path: Path) -> None:
    """A link cannot replace a file, so of two runs that finish at once, exactly one succeeds."""
    try:
        path.hardlink_to(scratch)
    except OSError:  # Not every file system has links.
        if path.exists():
            raise made_meanwhile(path) from None
        scratch.replace(path)


def made_meanwhile(path: Path) -> InputError:
    return InputError(
        f"{path} already exists: another run has just made it. Wait for that, and run this again."
    )


@contextmanager
def _explaining_a_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(
            f"{path.name} could not be written: {os.strerror(error.errno).lower()}. No file was changed. "
            "Free some disk space, or write it elsewhere."
        ) from None


def _clear_abandoned_scratch(folder: Path) -> None:
    """A killed run cannot tidy up, but its lock goes with it."""
    from filelock import FileLock

    for mark in folder.glob(f"{_SCRATCH_PREFIX}*/{_LOCKED_MARK}"):
        with suppress(OSError), FileLock(mark.with_name(_LOCK_NAME), timeout=0):
            shutil.rmtree(mark.parent)
