"""The samples that a sweep keeps of each parameter value."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from keeptrack.sweep.types import Floats, Indices

Number = TypeVar("Number", bound=np.generic)


@dataclass(frozen=True, eq=False)
class Recording:
    """The runs at one parameter value, end to end, in the coordinates in which they were clustered."""

    standard: NDArray[np.float32]
    """(samples, axes): less the mean and over the spread, so single precision serves in any unit."""
    mean: Floats
    spread: Floats
    """The standard deviation along each axis."""
    run_lengths: Indices
    outside_variance: float
    """The mean squared distance of the samples from the POD basis, if there is one."""

    @classmethod
    def of(cls, runs: list[Floats], outside_variance: float = 0.0) -> Self:
        states = np.concatenate(runs)
        mean, spread = states.mean(axis=0), states.std(axis=0)
        standard = ((states - mean) / np.where(spread > 0, spread, 1)).astype(np.float32)
        return cls(standard, mean, spread, np.array([len(run) for run in runs]), outside_variance)

    @property
    def states(self) -> Floats:
        return self.standard * self.spread + self.mean

    @property
    def runs(self) -> list[Floats]:
        return split_runs(self.states, self.run_lengths)


def split_runs(series: NDArray[Number], run_lengths: Indices) -> list[NDArray[Number]]:
    """Cut anything that has a row for each sample into its runs."""
    return np.split(series, np.cumsum(run_lengths)[:-1])


def halved(runs: list[Floats]) -> tuple[list[Floats], list[Floats]]:
    """Two records of one system: half of the runs each or, of a single run, its halves."""
    if len(runs) == 1:
        runs = np.array_split(runs[0], 2)
    middle = len(runs) // 2
    return runs[:middle], runs[middle:]
