"""Opening everything that the user gave, and giving each map its time."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.holes.readers.files import find_files
from keeptrack.holes.readers.formats import is_a, open_file, open_object, reader_of
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.times import STATE_A_TIME, parse_time

if TYPE_CHECKING:
    import xarray as xr
    from sunpy.map import GenericMap, MapSequence

Maps: TypeAlias = (
    "PathLike | xr.DataArray | xr.Dataset | np.ndarray | GenericMap | MapSequence | Iterable[Maps]"
)
"""A file, folder, glob, CSV list, array or SunPy map, or several of these."""

_MS_PER_HOUR = 3.6e6
_MOST_YEARS = 200


class Entry(NamedTuple):
    """One file or object that the user gave, still unopened."""

    given: Any
    path: str | None = None
    """Absolute, for a file."""
    listed: np.datetime64 | None = None
    """The time that a list gives it."""


@dataclass
class Opened:
    sources: list[Source] = field(default_factory=list)
    flagged: list[Source] = field(default_factory=list)
    """Those that were left out because their header marks them as bad."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    failure: InputError | None = None
    """Why the first unreadable file could not be read."""
    sound_until: np.datetime64 | None = None
    """With a failure: the last time of the files that precede the unreadable one."""

    def check_usable(self) -> None:
        """Raise unless there is at least one source."""
        if self.skipped and not self.sources:
            name, reason = self.skipped[0]
            if "marks it as bad" in reason:
                reason += " To use it all the same, set keep_flagged = true."
            raise InputError(f"No usable map is left. {name}: {reason}")
        if not self.sources:
            raise InputError("No maps were given. Name at least one file, folder or array.")


def open_inputs(inputs: Maps, settings: ReadSettings) -> Opened:
    """Read the headers. Raises if any is unreadable and may not be skipped, or if none is left."""
    opened = open_entries(list_inputs(inputs, settings), settings)
    if opened.failure:
        raise opened.failure
    opened.check_usable()
    return opened


def list_inputs(inputs: Maps, settings: ReadSettings) -> list[Entry]:
    """The files in order of name, and then the objects."""
    items = list(_flatten(inputs))
    files = find_files(named_paths(items), settings.lon_range is not None)
    here = Path.cwd()
    entries = [Entry(name, str(here / name), time) for name, time in files]
    return entries + [Entry(item) for item in items if not isinstance(item, str | os.PathLike)]


def named_paths(inputs: object) -> list[PathLike]:
    """The files, folders, globs and lists among the inputs."""
    return [item for item in _flatten(inputs) if isinstance(item, str | os.PathLike)]


def without_empty_folders(inputs: Maps) -> list[Maps]:
    def is_empty(item: object) -> bool:
        return isinstance(item, str | os.PathLike) and Path(item).is_dir() and not any(Path(item).iterdir())

    return [item for item in _flatten(inputs) if not is_empty(item)]


def open_entries(entries: list[Entry], settings: ReadSettings) -> Opened:
    """Read the headers. An unreadable file raises, unless others come before it or it may be skipped."""
    opened = Opened()
    for entry in entries:
        try:
            sources = _open_entry(entry, settings)
        except InputError as error:
            if settings.skip_unreadable and entry.path:
                opened.skipped.append((str(entry.given), str(error).removeprefix(f"{entry.given}: ")))
            elif not (opened.sources and entry.path):
                raise
            elif opened.failure is None:
                opened.failure = error
                opened.sound_until = max(source.times.max() for source in opened.sources)
            continue
        for source in sources:
            if source.flaw and not settings.keep_flagged:
                opened.flagged.append(source)
                opened.skipped.append((source.name, f"its header marks it as bad ({source.flaw})."))
            else:
                opened.sources.append(source)
    return opened


def _open_entry(entry: Entry, settings: ReadSettings) -> list[Source]:
    """The maps in the extensions of one file get their times as those of a cube do."""
    if entry.path is None:
        return [timed(open_object(entry.given, settings), None, settings)]
    if entry.listed is not None:
        settings = settings.model_copy(update={"time": str(entry.listed)})
    sources = open_file(Path(entry.given), settings)
    own = np.concatenate([source.times for source in sources])
    if np.isnat(own).any() and not np.isnat(own).all():
        raise InputError(f"{sources[0].name}: only some of its extensions state a time. Give each DATE-OBS.")
    times = np.split(timed(replace(sources[0], times=own), entry.listed, settings).times, len(sources))
    return [replace(source, times=part) for source, part in zip(sources, times, strict=True)]


def _flatten(inputs: Any) -> Iterator[Any]:
    if is_a(inputs, "sunpy.map", "MapSequence"):
        yield from inputs.maps
    elif isinstance(inputs, Iterable) and not (isinstance(inputs, str | bytes) or reader_of(inputs)):
        for item in inputs:
            yield from _flatten(item)
    else:
        yield inputs


def timed(source: Source, listed: np.datetime64 | None, settings: ReadSettings) -> Source:
    """A listed time replaces the file's own; the `time` setting only stands in for a missing one."""
    count, untimed = len(source.times), np.isnat(source.times[0])
    if listed is None and not untimed:
        return source
    if listed is None and settings.time is None:
        raise InputError(f"{source.name}: {STATE_A_TIME}")
    if count > 1 and not untimed:
        raise InputError(f"{source.name}: it has {count} times of its own. Leave its time in the list empty.")
    if count > 1 and settings.cadence_hours is None:
        raise InputError(
            f"{source.name}: it holds {count} maps, but only the first has a time. "
            "Give the step between them with --cadence-hours (cadence_hours=...)."
        )
    steps_ms = np.round(np.arange(count) * (settings.cadence_hours or 0) * _MS_PER_HOUR)
    if steps_ms[-1] > _MOST_YEARS * 365 * 24 * _MS_PER_HOUR:
        raise InputError(f"{source.name}: its maps would span over {_MOST_YEARS} years. Check cadence_hours.")
    start = parse_time(str(settings.time)) if listed is None else listed
    return replace(source, times=start + steps_ms.astype("timedelta64[ms]"))
