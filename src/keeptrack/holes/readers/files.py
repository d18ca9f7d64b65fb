"""From what the user points at to the files that are meant.

Names are plain text here: for thousands of files, `Path` objects would cost more than a daily run.
"""
# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH114, PTH118, PTH119, PTH207

import glob
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, identity, locked_files
from keeptrack._util.formats import refuse_foreign
from keeptrack.holes.readers.formats import BARE_SUFFIXES, CONVERT, MAP_NAMES, format_of
from keeptrack.holes.readers.listing import LIST_SUFFIXES, Listed, is_listing, read_listing

_DIGITS = re.compile("([0-9]+)")


def find_files(given: list[PathLike], coordinates_stated: bool) -> list[Listed]:
    """Each file once, in name order."""
    paths = [os.path.expanduser(item) for item in given]
    # The shell turns folder/* into every name in the folder, its README and subfolders too.
    if maps := _maps_among(filter(os.path.exists, paths)):
        bare_too, known_maps = coordinates_stated or _is_bare(maps[0]), set(maps)
        paths = [path for path in paths if path in known_maps or not _is_stray(path, bare_too)]
    found: dict[str, Listed] = {}
    real_folder = cache(os.path.realpath)
    for path in paths:
        for file, time in _expand(path):
            folder, name = os.path.split(file)
            key = os.path.realpath(file) if os.path.islink(file) else f"{real_folder(folder)}{os.sep}{name}"
            _, earlier = found.get(key, (file, None))
            if time is not None and earlier is not None and time != earlier:
                raise InputError(f"{path} gives {file} a second time. List each file once.")
            found[key] = file, earlier if time is None else time
    return sorted(found.values(), key=lambda listed: _name_order(listed[0]))


def _expand(path: str) -> list[Listed]:
    if os.path.isdir(path):
        files = _maps_among(_within(path)) or _maps_among(_visible_below(path))
        if not files:
            for other in (path, *sorted(_within(path))):
                refuse_foreign(Path(other), CONVERT)
            raise InputError(f"{path}: the folder holds no maps. Check its name.")
    elif os.path.exists(path):
        if identity(path) in locked_files:
            raise InputError(f"{path} is the catalogue that is being written, not a map. Leave it out.")
        if not MAP_NAMES.fullmatch(path) and is_listing(Path(path)):
            return read_listing(Path(path))
        files = [path]
    else:
        matches = glob.glob(path, recursive=True)
        if matches and all(match.lower().endswith(LIST_SUFFIXES) for match in matches):
            return [listed for match in matches for listed in read_listing(Path(match))]
        inside = (file for folder in filter(os.path.isdir, matches) for file in _within(folder))
        files = _maps_among(matches) or _maps_among(inside)
        if not files:
            cause = "no map matches this pattern" if re.search(r"[*?[]", path) else "it does not exist"
            raise InputError(f"{path}: {cause}. Check the name.")
    return [(file, None) for file in files]


def _within(folder: str) -> list[str]:
    return [entry.path for entry in os.scandir(Path(folder))]


def _visible_below(folder: str) -> Iterable[str]:
    for parent, folders, files in os.walk(Path(folder)):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (os.path.join(parent, name) for name in files)


def _maps_among(paths: Iterable[str]) -> list[str]:
    """Pictures and bare arrays count only where there is nothing else: beside maps they are previews."""
    maps = list(filter(_is_map, paths))
    return [path for path in maps if not _is_bare(path)] or maps


def _is_bare(path: str) -> bool:
    return path.lower().endswith(BARE_SUFFIXES)


def _is_map(path: str) -> bool:
    name = os.path.basename(path)
    if name.startswith(".") or os.path.isdir(path) or identity(path) in locked_files:
        return False
    if MAP_NAMES.fullmatch(name) or _is_bare(name):
        return True
    # Some archives name their files by date alone. A download in progress is not yet a map.
    suffix = Path(name).suffix
    is_unnamed = not suffix[1:].isalpha() or suffix.lower() in (".dat", ".img")
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return is_unnamed and is_readable and format_of(Path(path)) is not None


def _is_stray(path: str, bare_too: bool) -> bool:
    if not os.path.exists(path) or path.lower().endswith(LIST_SUFFIXES):
        return False
    maps = _maps_among(_visible_below(path) if os.path.isdir(path) else [path])
    return not maps or (_is_bare(maps[0]) and not bare_too)


def _name_order(path: str) -> list[str | int]:
    """Numbers compare by value, so that map2 comes before map10."""
    parts: list[str | int] = list(_DIGITS.split(path))
    parts[1::2] = map(int, parts[1::2])
    return parts
