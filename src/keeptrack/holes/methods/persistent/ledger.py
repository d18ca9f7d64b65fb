"""The regions, links and candidates of some maps, collected map by map and then made into tables."""

from collections import Counter

import numpy as np

from keeptrack.holes.methods.contract import Solution
from keeptrack.holes.methods.persistent.chronicle import Chronicle
from keeptrack.holes.methods.persistent.hole import Candidate, Hole
from keeptrack.holes.methods.persistent.links import Painted, overlapping
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.records import CANDIDATE, EVENT, LINK, STATE, Reason
from keeptrack.holes.regions.frames import Shapes, starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import gather
from keeptrack.holes.regions.measure import measure
from keeptrack.holes.regions.observations import Observations


class Ledger:
    def __init__(
        self, first_frame: int, first_region: int, geometry: Geometry, link_threshold: float
    ) -> None:
        self._first_frame, self._first_region = first_frame, first_region
        self._geometry, self._link_threshold = geometry, link_threshold
        self.next_region = first_region
        self._runs: list[np.ndarray] = [np.zeros((0, 3), np.int16)]
        self._region_of_run: list[np.ndarray] = [np.zeros(0, np.int64)]
        self._counts: list[int] = []
        self._regions: list[tuple[int, int, int, float]] = []
        self._links: list[tuple[int, int, float]] = []
        self._candidates: list[tuple[int, *Candidate]] = []

    def add(
        self,
        painting: Painting,
        holes: list[Hole],
        visible: dict[int, float],
        before: Painted,
        after: Painted,
    ) -> None:
        """Enter a map, while the `holes` are still as the map before left them."""
        first, patches = self.next_region, painting.patches
        self._runs.append(painting.runs)
        self._region_of_run.append(painting.patch_of_run + (first - self._first_region))
        self._counts.append(len(patches))
        self.next_region += len(patches)

        is_continued = self._link(before, after, first)
        sharers = Counter(patch.group for patch in patches)
        contacts = {group: number for number, group in enumerate(sharers)}
        for region, patch in enumerate(patches, first):
            hole = holes[patch.hole]
            reason = hole.reason
            if reason == Reason.TERRITORY and sharers[patch.group] > 1:
                reason = Reason.BORDER
            self._regions.append((hole.id, reason, contacts[patch.group], visible[patch.hole]))
            self._candidates += [(region, *candidate) for candidate in hole.candidates]
            if hole.sightings and region not in is_continued:
                self._links.append((region, hole.last_region, hole.overlap))

    def solution(self, observations: Observations, chronicle: Chronicle) -> Solution:
        count = self.next_region - self._first_region
        runs, run_starts = gather(np.concatenate(self._runs), np.concatenate(self._region_of_run), count)
        shapes = Shapes(runs, run_starts, starts_of(np.array(self._counts)))
        regions = measure(observations, shapes, self._geometry, self._first_frame, self._first_region)
        columns = np.array(self._regions, float).reshape(count, 4).T
        for name, column in zip(("id", "reason", "contact", "visible_fraction"), columns, strict=True):
            regions.table[name] = column
        return Solution(
            regions,
            np.array(sorted(self._links), LINK),
            np.array(chronicle.events, EVENT),
            np.array(self._candidates, CANDIDATE),
            np.array(chronicle.states, STATE),
        )

    def _link(self, before: Painted, after: Painted, first: int) -> set[int]:
        """Link the regions that overlap well or share an ID. Returns those linked to their own ID."""
        earlier_ids, later_ids = before.ids.tolist(), after.ids.tolist()
        is_continued = set()
        for later, earlier, overlap in overlapping(before, after, self._geometry):
            is_same_hole = later_ids[later] == earlier_ids[earlier]
            if is_same_hole:
                is_continued.add(first + later)
            if is_same_hole or overlap > self._link_threshold:
                self._links.append((first + later, first - len(earlier_ids) + earlier, overlap))
        return is_continued
