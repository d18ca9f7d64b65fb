"""What flows from measuring to matching to the catalogue: the regions of consecutive maps, in flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keeptrack.holes.records import REGION
from keeptrack.holes.sphere import sun


class Shapes(NamedTuple):
    """The pixels of regions, before they are measured. Each region has at least one run, in sorted order."""

    runs: np.ndarray
    run_starts: np.ndarray  # By region, into `runs`.
    region_starts: np.ndarray  # By map, into the regions.


class Regions(NamedTuple):
    """Each `…_starts` array has one entry more than its owners, so that owner i has [i] to [i + 1]."""

    times_ns: np.ndarray
    days: np.ndarray
    region_starts: np.ndarray  # By map, into `table`.
    table: np.ndarray  # A REGION record each.
    run_starts: np.ndarray  # By region, into `runs`.
    runs: np.ndarray
    unseen_starts: np.ndarray  # By map, into `unseen`.
    unseen: np.ndarray

    @classmethod
    def none(cls) -> "Regions":
        nothing, start, runs = np.zeros(0, np.int64), np.zeros(1, np.int64), np.zeros((0, 3), np.int16)
        return cls(nothing, np.zeros(0), start, np.zeros(0, REGION), start, runs, start, runs)

    @property
    def times(self) -> np.ndarray:
        return sun.from_ns(self.times_ns)

    def between(self, start: int, stop: int) -> "Regions":
        """The maps from `start` up to `stop`, sharing memory with these."""
        region_starts, unseen_starts = (
            self.region_starts[start : stop + 1],
            self.unseen_starts[start : stop + 1],
        )
        run_starts = self.run_starts[region_starts[0] : region_starts[-1] + 1]
        return Regions(
            self.times_ns[start:stop],
            self.days[start:stop],
            region_starts - region_starts[0],
            self.table[region_starts[0] : region_starts[-1]],
            run_starts - run_starts[0],
            self.runs[run_starts[0] : run_starts[-1]],
            unseen_starts - unseen_starts[0],
            self.unseen[unseen_starts[0] : unseen_starts[-1]],
        )


def concatenate(parts: Sequence[Regions]) -> Regions:
    def join(name: str, arrays: tuple[np.ndarray, ...]) -> np.ndarray:
        if name.endswith("_starts"):
            return starts_of(np.concatenate([np.diff(starts) for starts in arrays]))
        return np.concatenate(arrays)

    return Regions(*map(join, Regions._fields, zip(*parts, strict=True)))


def starts_of(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
