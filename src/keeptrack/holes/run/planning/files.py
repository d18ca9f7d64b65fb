"""The inputs of one run, set against the files that the catalogue knows. Unchanged ones stay shut."""

import json
import os
from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.sources import KnownFile
from keeptrack.holes.readers.inputs import Entry, Maps, list_inputs, open_entries
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.settings import DESCRIBING
from keeptrack.holes.sphere import sun

MAPS, MAGNETOGRAMS = "maps", "magnetograms"


class FreshFile(NamedTuple):
    """What the catalogue notes of a file, once it is done with it."""

    role: str
    path: str
    stamp: str
    times_ns: np.ndarray

    @property
    def done_at_ns(self) -> float:
        """The time of the last map that needs it. Any map may need a magnetogram."""
        return int(self.times_ns.max(initial=sources.NO_TIME)) if self.role == MAPS else np.inf

    def note(self, database: Database) -> None:
        file = KnownFile(self.stamp, self.times_ns.tobytes())
        sources.note_file(database, self.role, _key(self.path), file)


class Inputs:
    """The maps or the magnetograms of a run. Objects, and files that are new or have changed, are fresh."""

    def __init__(self, given: Maps, settings: ReadSettings, role: str, database: Database | None) -> None:
        self._settings, self._role = settings, role
        self.entries = list_inputs(given, settings)
        known = sources.known_files(database, role) if database else {}
        reading = json.dumps(described(settings))
        self._stamps = {
            entry.path: _stamp(entry.path, entry, reading) for entry in self.entries if entry.path
        }
        self._unchanged: list[Entry] = []
        fresh, known_times = [], []
        for entry in self.entries:
            file = known.get(_key(entry.path)) if entry.path else None
            if entry.path and file and file.stamp == self._stamps[entry.path]:
                self._unchanged.append(entry)
                known_times.append(file.times)
            else:
                fresh.append(entry)
        self.known_ns = np.frombuffer(b"".join(known_times), np.int64)
        """The times of the maps in unchanged files."""
        counts = [len(times) // self.known_ns.itemsize for times in known_times]
        self._owners = np.arange(len(counts)).repeat(counts)
        self.fresh = open_entries(fresh, settings)
        if not self._unchanged and (self.entries or role == MAPS):  # The first magnetogram may be to come.
            self.fresh.check_usable()

    def open_unchanged(self, times_ns: np.ndarray) -> list[Source]:
        """Read the headers of the unchanged files that hold a map for one of these times."""
        owners = np.unique(self._owners[np.isin(self.known_ns, times_ns)])
        opened = open_entries([self._unchanged[owner] for owner in owners], self._settings)
        if opened.failure:
            raise opened.failure
        return opened.sources

    def fresh_files(self) -> list[FreshFile]:
        by_path: dict[str, list[Source]] = {source.path: [] for source in self.fresh.flagged if source.path}
        for source in self.fresh.sources:
            if source.path:
                by_path.setdefault(source.path, []).append(source)
        stamped = {path: stamp for path in by_path if (stamp := self._stamps.get(path))}
        return [
            FreshFile(self._role, path, stamp, times_of(by_path[path])) for path, stamp in stamped.items()
        ]


def described(settings: ReadSettings) -> dict[str, object]:
    """What the settings say of the files."""
    return settings.model_dump(mode="json", include=set(DESCRIBING), exclude_defaults=True)


def times_of(some: list[Source]) -> np.ndarray:
    """The times of all their maps, in nanoseconds."""
    return np.concatenate([np.zeros(0, np.int64), *(sun.to_ns(source.times) for source in some)])


def _key(path: str) -> str:
    """SQLite holds only valid text, which a file's name need not be."""
    return path.encode(errors="backslashreplace").decode()


def _stamp(path: str, entry: Entry, reading: str) -> str | None:
    """It changes if the file, or the way to read it, does."""
    try:
        state = os.stat(path)  # noqa: PTH116 (a Path costs more than the call, for each of many files)
    except OSError:
        return None
    return f"{state.st_size} {state.st_mtime_ns} {entry.listed} {reading}"
