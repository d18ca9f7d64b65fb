"""The inputs of one run, set against the files that the catalogue knows. Unchanged ones stay shut."""

import json
import os

import numpy as np

from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.sources import KnownFile
from keeptrack.holes.readers.inputs import Entry, Maps, Opened, list_inputs, open_entries
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.settings import DESCRIBING

MAPS, MAGNETOGRAMS = "maps", "magnetograms"


def described(settings: ReadSettings) -> dict[str, object]:
    """What the settings say of the files."""
    return settings.model_dump(mode="json", include=set(DESCRIBING), exclude_defaults=True)


def times_of(some: list[Source]) -> np.ndarray:
    """The times of all their maps, in nanoseconds."""
    times = [source.times.astype("datetime64[ns]").view(np.int64) for source in some]
    return np.concatenate([np.zeros(0, np.int64), *times])


class Given:
    def __init__(self, inputs: Maps, settings: ReadSettings, role: str, database: Database | None) -> None:
        self._settings, self._role = settings, role
        self.entries = list_inputs(inputs, settings)
        known = sources.known_files(database, role) if database else {}
        reading = json.dumps(described(settings))
        self._stamps: dict[str, str] = {}
        self._fresh: list[Entry] = []
        self._unchanged: list[Entry] = []
        known_times = []
        for entry in self.entries:
            stamp = _stamp(entry, reading)
            file = known.get(_key(entry.path)) if entry.path else None
            if file and file.stamp == stamp:
                self._unchanged.append(entry)
                known_times.append(file.times)
            else:
                self._fresh.append(entry)
            if entry.path and stamp:
                self._stamps[entry.path] = stamp
        self.known_times = np.frombuffer(b"".join(known_times), np.int64)
        """Those of the maps in unchanged files."""
        counts = [len(times) // self.known_times.itemsize for times in known_times]
        self._known_owners = np.arange(len(counts)).repeat(counts)
        self._to_note: list[tuple[int, str, np.ndarray]] = []

    def open_fresh(self) -> Opened:
        """Read the headers of objects, and of the files that are new or have changed."""
        opened = open_entries(self._fresh, self._settings)
        if not self._unchanged:
            opened.check_usable()
        by_path: dict[str, list[Source]] = {source.path: [] for source in opened.flagged if source.path}
        for source in opened.sources:
            if source.path:
                by_path.setdefault(source.path, []).append(source)
        for path, of_file in by_path.items():
            times = times_of(of_file)
            self._to_note.append((int(times.max(initial=sources.NO_TIME)), path, times))
        self._to_note.sort(key=lambda file: -file[0])
        return opened

    def open_unchanged(self, times_ns: np.ndarray) -> list[Source]:
        """Read the headers of the unchanged files that hold a map for one of these times."""
        owners = np.unique(self._known_owners[np.isin(self.known_times, times_ns)])
        opened = open_entries([self._unchanged[owner] for owner in owners], self._settings)
        if opened.failure:
            raise opened.failure
        return opened.sources

    def retry(self, paths: tuple[str, ...]) -> None:
        """These files were not wholly used, so the next run must open them again."""
        for path in paths:
            self._stamps.pop(path, None)

    def note_done(self, database: Database, until_ns: float = np.inf) -> None:
        """Let later runs pass over the fresh files that hold no map after this time."""
        done = {}
        while self._to_note and self._to_note[-1][0] <= until_ns:
            _, path, times = self._to_note.pop()
            if path in self._stamps:
                done[_key(path)] = KnownFile(self._stamps[path], times.tobytes())
        sources.note_files(database, self._role, done)


def _key(path: str) -> str:
    """SQLite holds only valid text, which a file's name need not be."""
    return path.encode(errors="backslashreplace").decode()


def _stamp(entry: Entry, reading: str) -> str | None:
    """It changes if the file, or the way to read it, does."""
    if entry.path is None:
        return None
    try:
        state = os.stat(entry.path)  # noqa: PTH116 (a Path costs more than the call, for each of many files)
    except OSError:
        return None
    return f"{state.st_size} {state.st_mtime_ns} {entry.listed} {reading}"
