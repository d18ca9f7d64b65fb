"""Delay coordinates, in which two moments are near only if the motion round them is alike."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from keeptrack.sweep.types import Floats, Indices

LEADING_AXES = 6  # Of the state.
DIMENSIONS = 10


class Run(NamedTuple):
    """Recorded samples, on the clock of the prediction."""

    times: Floats
    """In predicted samples."""
    states: Floats

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    def is_inner(self, margin: float) -> NDArray[np.bool_]:
        """Whether each sample is at least `margin` from both ends."""
        return (self.times >= self.times[0] + margin) & (self.times <= self.times[-1] - margin)

    def inner(self, margin: float) -> "Run":
        kept = self.is_inner(margin)
        return Run(self.times[kept], self.states[kept])


class Trace(NamedTuple):
    """Figures with a row for each sample, and how fast they change."""

    values: Floats
    rates: Floats

    @classmethod
    def along(cls, run: Run, values: Floats) -> Self:
        return cls(values, np.gradient(values, axis=0) / np.gradient(run.times)[:, None])

    def part(self, rows: slice | Indices) -> "Trace":
        return Trace(self.values[rows], self.rates[rows])


class Analogues(NamedTuple):
    """Pairs of alike moments in two traces."""

    first: Indices
    second: Indices
    delays: Floats
    """How long after its sample the second passes the first's. It is less than a step."""

    def met(self, first: Trace, second: Trace) -> tuple[Floats, Floats]:
        """The figures of each pair, when both have gone half of the delay to meet."""
        one, other, half = first.part(self.first), second.part(self.second), self.delays[:, None] / 2
        return one.values - half * one.rates, other.values + half * other.rates


def delayed(runs: list[Run], reach: float) -> list[Trace]:
    """Each sample with the states `reach` before and after it, on shared axes with a total variance of 1.

    Beyond a run's ends its state is held, so the samples within `reach` of them are only roughly placed.
    """
    windows = []
    for run, leading in zip(runs, _principal([run.states for run in runs], LEADING_AXES), strict=True):
        lags = (-reach, 0, reach)
        windows.append(
            np.array([np.interp(run.times + lag, run.times, axis) for axis in leading.T for lag in lags]).T
        )
    return list(map(Trace.along, runs, _principal(windows, DIMENSIONS)))


def analogues(first: Trace, second: Trace, count: int) -> Analogues:
    """Up to `count` samples of each trace, with the nearest moment of the other.

    Pairing one way only would favour the middle of the other's cloud.
    """

    def nearest(source: Floats, target: Floats) -> tuple[Indices, Indices]:
        rows = np.random.default_rng(0).choice(len(source), min(count, len(source)), replace=False)
        return rows, KDTree(target, balanced_tree=False, compact_nodes=False).query(source[rows])[1]

    forth, back = nearest(first.values, second.values), nearest(second.values, first.values)
    in_first, in_second = np.hstack([forth, back[::-1]])
    one, other = first.part(in_first), second.part(in_second)
    heading = (one.rates + other.rates) / 2
    squared_speeds = np.maximum(np.vecdot(heading, heading), np.finfo(float).eps)
    delays = np.vecdot(one.values - other.values, heading) / squared_speeds
    return Analogues(in_first, in_second, np.clip(delays, -1, 1))


def _principal(series: list[Floats], count: int) -> list[Floats]:
    """The components along the leading principal axes of them all."""
    states = np.concatenate(series)
    states -= np.einsum("ij->j", states) / len(states)
    variances, axes = np.linalg.eigh(states.T @ states / len(states))
    components = states @ (axes[:, -count:] / np.sqrt(variances.sum()))
    return np.split(components, np.cumsum([len(each) for each in series[:-1]]))
