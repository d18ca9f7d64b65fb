"""Links between the regions of consecutive maps."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.records import LINK
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas


class Painted(NamedTuple):
    """The regions of consecutive maps, as far as links need them."""

    starts: np.ndarray
    """Map i has the runs from [i] to [i + 1]."""
    runs: np.ndarray
    """Within a map, in order of row and column."""
    region_of_run: np.ndarray
    """Counted from the first region of the first map."""
    areas_sr: np.ndarray
    ids: np.ndarray

    @classmethod
    def blank(cls) -> "Painted":
        """One map without holes."""
        nothing = np.zeros(0, np.int64)
        return cls(np.zeros(2, np.int64), np.zeros((0, 3), np.int16), nothing, np.zeros(0), nothing)

    def followed_by(self, later: "Painted") -> "Painted":
        return Painted(
            np.concatenate([self.starts[:-1], later.starts + len(self.runs)]),
            np.concatenate([self.runs, later.runs]),
            np.concatenate([self.region_of_run, later.region_of_run + len(self.ids)]),
            np.concatenate([self.areas_sr, later.areas_sr]),
            np.concatenate([self.ids, later.ids]),
        )

    def last_map(self) -> "Painted":
        runs, regions = self.runs[self.starts[-2] :].copy(), self.region_of_run[self.starts[-2] :]
        first = regions.min(initial=len(self.ids))
        starts = np.array([0, len(runs)])
        return Painted(starts, runs, regions - first, self.areas_sr[first:].copy(), self.ids[first:].copy())


def overlapping(painted: Painted, geometry: Geometry) -> np.ndarray:
    """A LINK record for each two regions of consecutive maps that share pixels."""
    shared, earlier, later = _intersect(painted.runs, painted.starts)
    pairs = Pairs.of(painted.region_of_run.take(later), painted.region_of_run.take(earlier))
    shared_sr = pairs.sums(run_areas(shared, geometry))
    links = np.zeros(len(shared_sr), LINK)
    links["target"], links["source"] = pairs.first, pairs.second
    overlaps = (shared_sr / painted.areas_sr[pairs.first] + shared_sr / painted.areas_sr[pairs.second]) / 2
    links["overlap"] = np.minimum(overlaps, 1)
    return links


@kernel
def _intersect(runs: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The runs that each map shares with the next, and the earlier and later run that each comes from."""
    most = 2 * len(runs)
    shared = np.empty((most, 3), np.int16)
    earlier, later = np.empty(most, np.int64), np.empty(most, np.int64)
    count = 0
    for frame in range(1, len(starts) - 1):
        old, new = starts[frame - 1], starts[frame]
        while old < starts[frame] and new < starts[frame + 1]:
            old_row, new_row = runs[old, 0], runs[new, 0]
            start, stop = max(runs[old, 1], runs[new, 1]), min(runs[old, 2], runs[new, 2])
            if old_row == new_row and start < stop:
                shared[count, 0], shared[count, 1], shared[count, 2] = new_row, start, stop
                earlier[count], later[count] = old, new
                count += 1
            if old_row < new_row or (old_row == new_row and runs[old, 2] < runs[new, 2]):
                old += 1
            else:
                new += 1
    return shared[:count], earlier[:count], later[:count]
