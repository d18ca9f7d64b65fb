"""From what the user points at to the files that are meant."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, identity, locked_files
from keeptrack.holes.readers.formats import format_of
from keeptrack.holes.readers.listing import read_listing

_MAPS = re.compile(r".*\.(nc4?|netcdf|cdf|h5|hdf5?|he5|(fits?|fts)(\.gz|\.fz)?|fz|jp2)", re.IGNORECASE)
_LISTS = (".csv", ".tsv")


def find_files(given: list[PathLike], coordinates_stated: bool) -> dict[Path, np.datetime64 | None]:
    """Each file once, in name order, with its time if a list states one."""
    found: dict[object, tuple[Path, np.datetime64 | None]] = {}
    paths = [Path(item).expanduser() for item in given]
    # The shell turns folder/* into every name in the folder, its README and subfolders too.
    if maps := _maps_among(path for path in paths if path.exists()):
        bare_too = coordinates_stated or _is_bare(maps[0])
        paths = [path for path in paths if not _is_stray(path, bare_too)]
    for path in paths:
        for file, time in _expand(path):
            key = identity(file) or str(file)
            if key in locked_files:
                raise InputError(f"{file} is the catalogue that is being written, not a map. Leave it out.")
            earlier = found.get(key, (file, None))[1]
            if time is not None and earlier is not None and time != earlier:
                raise InputError(f"{path} gives {file} a second time. List each file once.")
            found[key] = file, earlier if time is None else time
    return dict(sorted(found.values(), key=lambda entry: _name_order(entry[0])))


def _expand(path: Path) -> list[tuple[Path, np.datetime64 | None]]:
    if path.is_dir():
        files = _maps_among(path.iterdir()) or _maps_among(_visible_below(path))
        if not files:
            raise InputError(f"{path}: the folder holds no maps. Check its name.")
    elif path.exists():
        if path.suffix.lower() in (*_LISTS, ".txt", ".lst"):
            return read_listing(path)
        files = [path]
    else:
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        if matches and all(match.suffix.lower() in _LISTS for match in matches):
            return [entry for match in matches for entry in read_listing(match)]
        inside = (file for folder in matches if folder.is_dir() for file in folder.iterdir())
        files = _maps_among(matches) or _maps_among(inside)
        if not files:
            cause = "no map matches this pattern" if re.search(r"[*?[]", str(path)) else "it does not exist"
            raise InputError(f"{path}: {cause}. Check the name.")
    return [(file, None) for file in files]


def _visible_below(folder: Path) -> Iterable[Path]:
    for path in folder.rglob("*"):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def _maps_among(paths: Iterable[Path]) -> list[Path]:
    """Pictures and bare arrays count only where there is nothing else: beside maps they are previews."""
    maps = [path for path in paths if not path.is_dir() and _is_map(path)]
    return [path for path in maps if not _is_bare(path)] or maps


def _is_bare(path: Path) -> bool:
    return path.suffix.lower() in (".png", ".npy", ".npz")


def _is_map(path: Path) -> bool:
    if path.name.startswith(".") or (locked_files and identity(path) in locked_files):
        return False
    if _MAPS.fullmatch(path.name) or _is_bare(path):
        return True
    # Some archives name their files by date alone. A download in progress is not yet a map.
    unnamed = not path.suffix[1:].isalpha() or path.suffix.lower() in (".dat", ".img")
    return unnamed and path.is_file() and os.access(path, os.R_OK) and format_of(path) is not None


def _is_stray(path: Path, bare_too: bool) -> bool:
    if not path.exists() or path.suffix.lower() in _LISTS:
        return False
    maps = _maps_among(_visible_below(path) if path.is_dir() else [path])
    return not maps or (_is_bare(maps[0]) and not bare_too)


def _name_order(path: Path) -> list[str | int]:
    """Numbers compare by value, so that map2 comes before map10."""
    parts = re.split(r"([0-9]+)", str(path.absolute()))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
