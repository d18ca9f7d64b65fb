"""The files that a report reads, and so must never replace."""

from collections.abc import Iterator
from pathlib import Path

from keeptrack._util.files import PathLike
from keeptrack.holes.readers.files import find_files
from keeptrack.holes.readers.inputs import Maps, named_paths


def rereadable(euv: "Maps | None") -> "Maps | None":
    """What `Path.glob` gives, for one, can be gone through only once."""
    if isinstance(euv, Iterator):
        return list(euv)
    return euv


def files_read(catalogue: PathLike | None, euv: "Maps | None") -> Iterator[PathLike | None]:
    """The catalogue and the EUV files: named, in a named folder, pattern or list, or opened with xarray."""
    yield catalogue
    named = named_paths(euv)
    yield from (Path(path).expanduser() for path in named)
    yield from (file for file, _ in find_files(named, coordinates_stated=False))
    for given in euv if isinstance(euv, list | tuple) else [euv]:
        yield getattr(given, "encoding", {}).get("source")
