"""How much of the Sun two sets of holes have in common, map by map."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.observations import areas_of
from keeptrack.holes.sphere.grid import Grid


class Patches(NamedTuple):
    """Runs that share no pixel, each with the time of its map and a label."""

    times_ns: np.ndarray
    runs: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, regions: Regions, labels: np.ndarray) -> Self:
        """`labels` has one for each region."""
        times_ns, counts = (
            regions.times_ns.repeat(np.diff(regions.region_starts)),
            np.diff(regions.run_starts),
        )
        return cls(times_ns.repeat(counts), regions.runs, labels.repeat(counts))

    def areas_sr(self, grid: Grid) -> pd.Series:
        """By label."""
        return pd.Series(areas_of(self.runs, grid)).groupby(self.labels).sum()


def overlaps(one: Patches, other: Patches, grid: Grid) -> pd.DataFrame:
    """A row for each two labels that overlap: `one`, `other`, and the `area_sr` that they share."""
    times_ns = np.union1d(one.times_ns, other.times_ns)
    (starts, stops), (other_starts, other_stops) = (_in_a_line(some, times_ns, grid) for some in (one, other))
    order = np.argsort(other_starts)
    first = np.searchsorted(other_stops[order], starts, side="right")
    counts = np.searchsorted(other_starts[order], stops) - first
    mine = np.arange(len(starts)).repeat(counts)
    theirs = order[first[mine] + np.arange(len(mine)) - (np.cumsum(counts) - counts)[mine]]

    shared = one.runs[mine]
    shared[:, 1] = np.maximum(shared[:, 1], other.runs[theirs, 1])
    shared[:, 2] = np.minimum(shared[:, 2], other.runs[theirs, 2])
    pairs = {"one": one.labels[mine], "other": other.labels[theirs], "area_sr": areas_of(shared, grid)}
    return pd.DataFrame(pairs).groupby(["one", "other"], as_index=False).sum()


def _in_a_line(patches: Patches, times_ns: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Where each run starts and stops, if all the rows of all the maps are laid end to end."""
    rows, columns = grid.shape
    row_starts = (np.searchsorted(times_ns, patches.times_ns) * rows + patches.runs[:, 0]) * columns
    return row_starts + patches.runs[:, 1], row_starts + patches.runs[:, 2]
