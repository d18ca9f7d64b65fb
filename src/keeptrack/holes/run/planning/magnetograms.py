"""The magnetograms of one run, and the stored maps that they would complete."""

from pathlib import Path

import numpy as np

from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.sources import NO_TIME
from keeptrack.holes.readers.inputs import Entry, Maps, open_entries
from keeptrack.holes.readers.loading import load_field
from keeptrack.holes.readers.magnetograms import field_settings, magnetogram_timeline, nearest_in_time
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.run.map_times import shown
from keeptrack.holes.run.observing import field_digest
from keeptrack.holes.run.planning.files import MAGNETOGRAMS, Inputs, times_of
from keeptrack.holes.run.planning.stored import StoredMaps
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere import sun


def magnetogram_name(time_ns: int) -> str:
    return f"the magnetogram of {shown(time_ns)}"


class Magnetograms:
    def __init__(self, br: Maps, settings: Settings, database: Database | None) -> None:
        """`br` may be an empty list."""
        self._settings = field_settings(settings)
        self.inputs = Inputs(br, self._settings, MAGNETOGRAMS, database)
        if self.inputs.fresh.failure:
            raise self.inputs.fresh.failure
        self._fresh = self.inputs.fresh.sources
        self._from_earlier_runs: list[Source] = []
        self._available_ns = np.union1d(self.inputs.known_ns, times_of(self._fresh))
        self._contest = self.timeline_with(times_of(self._fresh))
        """The fresh ones, and the unchanged ones of the same times."""

    def nearest(self, times_ns: np.ndarray) -> np.ndarray:
        """For each time, that of the magnetogram which it would get, or NO_TIME."""
        if not len(self._available_ns):
            return np.full(len(times_ns), NO_TIME)
        available = sun.from_ns(self._available_ns)
        places = nearest_in_time(sun.from_ns(times_ns), available, self._settings.br_max_hours)
        return np.where(places >= 0, self._available_ns[places], NO_TIME)

    def timeline_with(self, times_ns: np.ndarray) -> Timeline | None:
        """The open magnetograms, among them all those of these times."""
        unchanged = self.inputs.open_unchanged(times_ns)
        return magnetogram_timeline(self._fresh + self._from_earlier_runs + unchanged)

    def outranked(self) -> list[tuple[Source, str]]:
        """Each fresh source that shares a time with one which comes before it, and so is not used then."""
        if self._contest is None:
            return []
        contest, fresh = self._contest, set(map(id, self._fresh))
        losers: dict[int, tuple[Source, str]] = {}
        for index in (np.flatnonzero(contest.times[1:] == contest.times[:-1]) + 1).tolist():
            time = contest.times[index]
            (loser,), (winner,) = (
                contest.views_at(index),
                contest.views_at(int(contest.times.searchsorted(time))),
            )
            if id(loser) in fresh:
                reason = (
                    f"unused for {show_time(time)}, for which {winner.name} counts. Leave that out to use it."
                )
                losers.setdefault(id(loser), (loser, reason))
        return list(losers.values())

    def improving(self, stored: StoredMaps, to_compare: np.ndarray) -> set[int]:
        """The places of the stored maps that would now get a nearer magnetogram, or a revised one.

        Only the maps for which `to_compare` is true are checked for a revised one.
        """
        own_ns = stored.maps["magnetogram_time_ns"]
        improves = _is_nearer(self.nearest(stored.times_ns), own_ns, stored.times_ns)
        digests, layout = {}, stored.database.header.layout
        for place in np.flatnonzero(np.isin(own_ns, times_of(self._fresh)) & to_compare & ~stored.is_sealed):
            assert self._contest
            index = self._contest.times.searchsorted(sun.from_ns(own_ns[place]))
            if index not in digests:
                (source,) = self._contest.take(np.array([index]))
                digests[index] = field_digest(load_field(source, layout, self._settings))
            improves[place] |= digests[index] != stored.maps["field_digest"][place]
        return set(np.flatnonzero(improves).tolist())

    def can_serve(self, stored: StoredMaps, place: int) -> bool:
        """Whether a stored map can get as near a magnetogram as it has. If need be, its own is opened."""
        time_ns, own_ns = stored.times_ns[[place]], stored.maps["magnetogram_time_ns"][[place]]
        if not _is_nearer(own_ns, self.nearest(time_ns), time_ns).item():
            return True
        path = sources.origin_of(stored.database, time_ns.item()).magnetogram
        if path is None or not Path(path).is_file():
            return False
        lenient = self._settings.model_copy(update={"skip_unreadable": True})
        found = open_entries([Entry(path, path)], lenient).sources
        if own_ns.item() not in times_of(found):
            return False
        self._from_earlier_runs += found
        self._available_ns = np.union1d(self._available_ns, times_of(found))
        return True


def _is_nearer(one_ns: np.ndarray, other_ns: np.ndarray, times_ns: np.ndarray) -> np.ndarray:
    """The earlier wins a tie, and any magnetogram is nearer than none."""
    one_gap, other_gap = np.abs(one_ns - times_ns), np.abs(other_ns - times_ns)
    wins = (one_gap < other_gap) | ((one_gap == other_gap) & (one_ns < other_ns))
    return (one_ns != NO_TIME) & ((other_ns == NO_TIME) | wins)
