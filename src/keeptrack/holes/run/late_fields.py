"""The magnetograms of one run, and the stored maps that they would complete."""

from pathlib import Path

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.sources import NO_TIME
from keeptrack.holes.readers.inputs import Entry, Maps, open_entries, without_empty_folders
from keeptrack.holes.readers.loading import load_field
from keeptrack.holes.readers.magnetograms import field_settings, magnetogram_timeline, nearest_in_time
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.run.given import MAGNETOGRAMS, Given, times_of
from keeptrack.holes.run.observing import field_digest
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Layout


class Magnetograms:
    def __init__(self, br: "Maps | None", settings: Settings, database: Database | None) -> None:
        self._settings = field_settings(settings)
        self.given: Given | None = None
        self.skipped: list[tuple[str, str]] = []
        self._sources: list[Source] = []
        self._available = np.zeros(0, np.int64)
        self.are_expected = br is not None
        if br is not None and (br := without_empty_folders(br)):  # The first may be still to come.
            self.given = Given(br, self._settings, MAGNETOGRAMS, database)
            opened = self.given.open_fresh()
            if opened.failure:
                raise opened.failure
            self._sources, self.skipped = opened.sources, opened.skipped
            self._available = np.union1d(self.given.known_times, times_of(self._sources))
        self._fresh = magnetogram_timeline(self._sources)

    def nearest(self, times_ns: np.ndarray) -> np.ndarray:
        """For each time, that of the magnetogram which it would get, or NO_TIME."""
        if not len(self._available):
            return np.full(len(times_ns), NO_TIME)
        times, available = times_ns.view("datetime64[ns]"), self._available.view("datetime64[ns]")
        places = nearest_in_time(times, available, self._settings.br_max_hours)
        return np.where(places >= 0, self._available[places], NO_TIME)

    def nearer_than_stored(self, maps: np.ndarray) -> np.ndarray:
        """Which of these MAP records would now get a magnetogram that is nearer than their own."""
        return _is_nearer(self.nearest(maps["time_ns"].copy()), maps["magnetogram_time_ns"], maps["time_ns"])

    def farther_than_stored(self, maps: np.ndarray) -> np.ndarray:
        return _is_nearer(maps["magnetogram_time_ns"], self.nearest(maps["time_ns"].copy()), maps["time_ns"])

    def revised(self, maps: np.ndarray, layout: Layout, given_again: np.ndarray) -> np.ndarray:
        """Which of these MAP records have a magnetogram that is now given with other content.

        Objects in memory have no stamp, so they are compared only for the maps that are `given_again`.
        """
        is_revised = np.zeros(len(maps), bool)
        if self._fresh is None:
            return is_revised
        fresh_ns = self._fresh.times.astype("datetime64[ns]").view(np.int64)
        own_ns, digests = maps["magnetogram_time_ns"], {}
        for place in np.flatnonzero(np.isin(own_ns, fresh_ns) & (maps["format"] > 1)):
            index = int(np.searchsorted(fresh_ns, own_ns[place]))
            if not (self._fresh.views_at(index)[0].path or given_again[place]):
                continue
            if index not in digests:
                (source,) = self._fresh.take(np.array([index]))
                digests[index] = field_digest(load_field(source, layout, self._settings))
            is_revised[place] = digests[index] != maps["field_digest"][place]
        return is_revised

    def add_stored(self, path: str | None, time_ns: int) -> bool:
        """Open a magnetogram that an earlier run was given. Returns whether it is still there."""
        if path is None or not Path(path).is_file():
            return False
        lenient = self._settings.model_copy(update={"skip_unreadable": True})
        found = open_entries([Entry(path, path)], lenient).sources
        if time_ns not in times_of(found):
            return False
        self._sources = self._sources + found
        self._available = np.union1d(self._available, times_of(found))
        return True

    def timeline_for(self, times_ns: np.ndarray) -> Timeline | None:
        """The magnetograms, with all those open that maps of these times get."""
        unchanged = self.given.open_unchanged(self.nearest(times_ns)) if self.given else []
        return magnetogram_timeline(self._sources + unchanged)


def _is_nearer(one_ns: np.ndarray, other_ns: np.ndarray, times_ns: np.ndarray) -> np.ndarray:
    """The earlier wins a tie, and any magnetogram is nearer than none."""
    one_gap, other_gap = np.abs(one_ns - times_ns), np.abs(other_ns - times_ns)
    wins = (one_gap < other_gap) | ((one_gap == other_gap) & (one_ns < other_ns))
    return (one_ns != NO_TIME) & ((other_ns == NO_TIME) | wins)
