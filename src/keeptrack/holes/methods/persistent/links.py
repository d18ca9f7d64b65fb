"""Links between the regions of consecutive maps."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas


class Painted(NamedTuple):
    """One map's regions, as far as the next map needs them."""

    runs: np.ndarray
    """In order of row and column."""
    region_of_run: np.ndarray
    """Counted from the map's first region."""
    areas_sr: np.ndarray
    ids: np.ndarray
    unseen: np.ndarray

    @classmethod
    def none(cls) -> "Painted":
        runs, numbers = np.zeros((0, 3), np.int16), np.zeros(0, np.int64)
        return cls(runs, numbers, np.zeros(0), numbers, runs)


def overlapping(before: Painted, after: Painted, geometry: Geometry) -> list[tuple[int, int, float]]:
    """Each region of `after` and region of `before` that share pixels, with their overlap."""
    shared, earlier, later = _intersect(before.runs, after.runs)
    pairs = Pairs.of(after.region_of_run[later], before.region_of_run[earlier])
    shared_sr = pairs.sums(run_areas(shared, geometry))
    overlaps = (shared_sr / after.areas_sr[pairs.first] + shared_sr / before.areas_sr[pairs.second]) / 2
    return pairs.rows(np.minimum(overlaps, 1))


@kernel
def _intersect(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The runs that two sorted lists share, and the place in each list that they come from."""
    most = len(first) + len(second)
    shared, firsts, seconds = (
        np.empty((most, 3), np.int16),
        np.empty(most, np.int64),
        np.empty(most, np.int64),
    )
    one = other = count = 0
    while one < len(first) and other < len(second):
        row, other_row = first[one, 0], second[other, 0]
        start, stop = max(first[one, 1], second[other, 1]), min(first[one, 2], second[other, 2])
        if row == other_row and start < stop:
            shared[count, 0], shared[count, 1], shared[count, 2] = row, start, stop
            firsts[count], seconds[count] = one, other
            count += 1
        if row < other_row or (row == other_row and first[one, 2] < second[other, 2]):
            one += 1
        else:
            other += 1
    return shared[:count], firsts[:count], seconds[:count]
