"""Carrying the solution of maps without observations through a replay. Only its numbering changes."""

import numpy as np

from keeptrack.holes.catalogue.store.blobs import restored
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.methods.contract import Solution
from keeptrack.holes.records import CANDIDATE, EVENT, LINK, STATE, record

_GONE = -1


class HeldMaps:
    """The held maps among those that were set aside, from frame `start` on."""

    def __init__(self, database: Database, start: int, times_ns: np.ndarray, is_held: np.ndarray) -> None:
        """`times_ns` and `is_held` describe all the maps that the catalogue has now."""
        self._database, self._start = database, start
        query = "SELECT time_ns, first_region, regions FROM old_frames ORDER BY frame"
        self._old = database.array(record("time_ns first_region regions"), query)
        # What a removed map decided passes to the held map after it, or goes if there is none.
        held_frames = np.flatnonzero(is_held)
        heirs = np.searchsorted(times_ns[held_frames], self._old["time_ns"])
        self._new_frames = np.concatenate([np.arange(start), np.append(held_frames, len(times_ns))[heirs]])
        self._times_ns = times_ns
        self._first_old_key = database.first_region(start)
        self._new_keys = np.full(self._old["regions"].sum(), _GONE)

        is_kept = np.isin(self._old["time_ns"], times_ns[held_frames])
        seen = database.array(record("id"), "SELECT coalesce(own_id, id) FROM old_regions ORDER BY region")
        held_ids = np.unique(seen["id"][is_kept.repeat(self._old["regions"])])
        self.last_id = int(held_ids.max(initial=0))
        """The highest in the held maps that were set aside."""
        earlier = database.array(record("id"), "SELECT DISTINCT id FROM regions")["id"]
        self._surviving_ids = np.concatenate([[0], held_ids, earlier])

    def is_unbroken(self) -> np.ndarray:
        """For each frame from `start` on, whether it followed the frame before it when it was set aside."""
        old_frames = np.searchsorted(self._old["time_ns"], self._times_ns[self._start :])
        return np.diff(old_frames, prepend=-1) == 1

    def solution(self, start: int, stop: int) -> Solution:
        """These frames, which are all held and had no other between them, as the next of the catalogue."""
        database = self._database
        old_start = self._start + int(np.searchsorted(self._old["time_ns"], self._times_ns[start]))
        old_stop = old_start + stop - start
        regions = database.regions(old_start, old_stop, prefix="old_", corrected=False)
        old_keys = regions.table["region"].copy()
        regions.table["frame"] += start - old_start
        regions.table["region"] = database.first_region(start) + np.arange(len(old_keys))
        self._new_keys[old_keys - self._first_old_key] = regions.table["region"]

        query = "SELECT candidates FROM old_shapes WHERE frame >= ? AND frame < ? ORDER BY frame"
        with database.unpacking():
            stored = b"".join(restored(blob) for (blob,) in database.rows(query, old_start, old_stop))
        candidates = np.frombuffer(stored, CANDIDATE).copy()
        candidates["region"] = self._renumbered(candidates["region"])

        deciding = np.searchsorted(self._new_frames, [start, stop]).tolist()
        events = database.array(
            EVENT, "SELECT * FROM old_events WHERE decided >= ? AND decided < ?", *deciding
        )
        events["decided"] = self._new_frames[events["decided"]]
        query = "SELECT frame, id, state FROM old_states WHERE frame >= ? AND frame < ? ORDER BY frame"
        states = database.array(STATE, query, *deciding)
        states["frame"] = self._new_frames[states["frame"]]
        return Solution(regions, self._links(old_keys), self.redated(events), candidates, states)

    def redated(self, events: np.ndarray) -> np.ndarray:
        """Events in the new frames, without those whose map or hole is gone."""
        events["frame"] = self._new_frames[events["frame"]]
        is_kept = np.isin(events["id"], self._surviving_ids) & np.isin(
            events["other_id"], self._surviving_ids
        )
        return events[is_kept & (events["frame"] < len(self._times_ns))]

    def _links(self, old_keys: np.ndarray) -> np.ndarray:
        if not len(old_keys):
            return np.zeros(0, LINK)
        query = "SELECT * FROM old_links WHERE target BETWEEN ? AND ?"
        links = self._database.array(LINK, query, int(old_keys[0]), int(old_keys[-1]))
        links["source"], links["target"] = (
            self._renumbered(links["source"]),
            self._renumbered(links["target"]),
        )
        return links[links["source"] != _GONE]

    def _renumbered(self, keys: np.ndarray) -> np.ndarray:
        new_keys = keys.copy()
        was_set_aside = keys >= self._first_old_key
        new_keys[was_set_aside] = self._new_keys[keys[was_set_aside] - self._first_old_key]
        return new_keys
