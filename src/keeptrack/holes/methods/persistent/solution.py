"""The rows that the catalogue stores, collected map by map: regions, their links and their candidates."""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.contract import Solution
from keeptrack.holes.methods.persistent.events import EventLog
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.sightings import Sighting
from keeptrack.holes.methods.persistent.state import TrackerState
from keeptrack.holes.records import CANDIDATE, EVENT, LINK, STATE, Reason
from keeptrack.holes.regions.frames import Shapes, starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import gather
from keeptrack.holes.regions.measure import measure
from keeptrack.holes.regions.observations import Observations


class Rows:
    def __init__(
        self, first_region: int, last: Painting, geometry: Geometry, settings: PersistentSettings
    ) -> None:
        """`last` is the map before the first."""
        self._first_region = self._next_region = first_region
        self._geometry, self._settings = geometry, settings
        self._paintings = [last]
        self._regions: list[tuple[int, int, int, float]] = []
        self._links: list[tuple[int, int, float]] = []
        self._candidates: list[tuple[int | float, ...]] = []

    def add(self, state: TrackerState, painting: Painting, sightings: dict[int, Sighting]) -> None:
        first, groups = self._next_region, painting.groups.tolist()
        continued = self._link(painting, state.clock.step_days <= self._settings.longest_absence_days)
        contacts: dict[int, list[int]] = {}
        for place, group in enumerate(groups):
            contacts.setdefault(group, []).append(place)
        for place, id in enumerate(painting.ids.tolist()):
            hole, contact = state.holes[id], contacts[groups[place]]
            reason = Reason.BORDER if hole.reason == Reason.TERRITORY and len(contact) > 1 else hole.reason
            self._regions.append((id, int(reason), contact[0], sightings[id].visible_fraction))
            self._candidates += [(first + place, *candidate) for candidate in hole.candidates]
            if place not in continued and hole.region is not None:
                self._links.append((first + place, hole.region, hole.overlap))
        for id, sighting in sightings.items():
            state.holes[id].region, state.holes[id].reason = first + sighting.largest, Reason.TERRITORY
        self._paintings.append(painting)
        self._next_region += len(groups)

    def solution(self, observations: Observations, first_frame: int, log: EventLog) -> Solution:
        paintings = self._paintings[1:]
        starts = starts_of(np.array([len(painting.ids) for painting in paintings]))
        runs = np.concatenate([painting.runs for painting in paintings])
        region_of_run = np.concatenate(
            [painting.region_of_run + start for painting, start in zip(paintings, starts, strict=False)]
        )
        shapes = Shapes(*gather(runs, region_of_run, starts[-1]), starts)
        regions = measure(observations, shapes, self._geometry, first_frame, self._first_region)
        regions.table[["id", "reason", "contact", "visible_fraction"]] = self._regions
        links, candidates = np.array(sorted(self._links), LINK), np.array(self._candidates, CANDIDATE)
        return Solution(regions, links, np.array(log.events, EVENT), candidates, np.array(log.states, STATE))

    def _link(self, painting: Painting, follows_on: bool) -> set[int]:
        """Link regions to those of the last map that they overlap well, or at all if they share an ID.

        Returns the places of the regions that continue one of their own ID.
        """
        last, first = self._paintings[-1], self._next_region
        earlier, later, areas_sr = _intersect(
            last.runs, painting.runs, self._geometry.lon_edges, self._geometry.sr_per_deg
        )
        pairs = Pairs.of(painting.region_of_run[later], last.region_of_run[earlier])
        overlaps = (
            pairs.sums(areas_sr) * (1 / painting.areas_sr[pairs.first] + 1 / last.areas_sr[pairs.second]) / 2
        )
        is_same = painting.ids[pairs.first] == last.ids[pairs.second]
        is_linked = is_same | (follows_on & (overlaps > self._settings.link_threshold))
        ends = first + pairs.first, first - len(last.ids) + pairs.second, np.minimum(overlaps, 1)
        self._links += zip(*(column[is_linked].tolist() for column in ends), strict=True)
        return set(pairs.first[is_same].tolist())


@kernel
def _intersect(
    old_runs: np.ndarray, new_runs: np.ndarray, lon_edges: np.ndarray, sr_per_deg: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each stretch of pixels that two maps share: the run of each that holds it, and its area."""
    most = len(old_runs) + len(new_runs)
    earlier, later, areas_sr = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most)
    old = new = count = 0
    while old < len(old_runs) and new < len(new_runs):
        old_row, new_row = old_runs[old, 0], new_runs[new, 0]
        start, stop = max(old_runs[old, 1], new_runs[new, 1]), min(old_runs[old, 2], new_runs[new, 2])
        if old_row == new_row and start < stop:
            earlier[count], later[count] = old, new
            areas_sr[count] = sr_per_deg[new_row] * (lon_edges[stop] - lon_edges[start])
            count += 1
        if old_row < new_row or (old_row == new_row and old_runs[old, 2] < new_runs[new, 2]):
            old += 1
        else:
            new += 1
    return earlier[:count], later[:count], areas_sr[:count]
