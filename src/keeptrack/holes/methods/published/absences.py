"""The state of each hole under the published method: an ID lasts for as long as it is in the window."""

from itertools import pairwise

import numpy as np

from keeptrack.holes.records import STATE, State
from keeptrack.holes.regions.frames import Regions


class Absences:
    def __init__(self, window_ns: int) -> None:
        self._window_ns = window_ns
        self._last_time_ns = 0
        self._present: set[int] = set()
        self._cut: set[int] = set()
        self._missing_since: dict[int, int] = {}

    def follow(self, regions: Regions, first_frame: int) -> np.ndarray:
        """The STATE records of the next maps."""
        ids, is_cut = regions.table["id"].tolist(), regions.table["cut"].tolist()
        spans = pairwise(regions.region_starts.tolist())
        changes: list[tuple[int, int, State]] = []
        for frame, (time_ns, (start, stop)) in enumerate(
            zip(regions.times_ns.tolist(), spans, strict=True), first_frame
        ):
            present = set(ids[start:stop])
            changes += [(frame, id, state) for id, state in self._changes(time_ns, present).items()]
            self._present, self._last_time_ns = present, time_ns
            self._cut = {ids[region] for region in range(start, stop) if is_cut[region]}
        return np.array(changes, STATE)

    def _changes(self, time_ns: int, present: set[int]) -> dict[int, State]:
        changes = {}
        for id in self._present - present:
            self._missing_since[id] = self._last_time_ns
            if id not in self._cut:
                changes[id] = State.DOUBTFUL
        for id, last_seen_ns in list(self._missing_since.items()):
            if id in present:
                changes[id] = State.OPEN
            elif time_ns - last_seen_ns > self._window_ns:
                changes[id] = State.ENDED
            else:
                continue
            del self._missing_since[id]
        return changes
