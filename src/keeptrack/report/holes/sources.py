"""The files that a report reads, and so must never replace."""

import os
from collections.abc import Iterator
from pathlib import Path

from keeptrack._util.files import PathLike
from keeptrack.holes.readers.files import find_files
from keeptrack.holes.readers.inputs import Maps


def files_read(catalogue: PathLike | None, euv: "Maps | None") -> Iterator[PathLike | None]:
    """The catalogue and the EUV files: those named, and those in a named folder, pattern or list."""
    yield catalogue
    named = list(_paths(euv))
    yield from named
    yield from find_files(named, coordinates_stated=False)


def _paths(given: object) -> Iterator[PathLike]:
    if isinstance(given, str | os.PathLike):
        yield Path(given).expanduser()
    elif isinstance(given, list | tuple | set):
        for item in given:
            yield from _paths(item)
    elif source := getattr(given, "encoding", {}).get("source"):  # The file that xarray opened.
        yield source
