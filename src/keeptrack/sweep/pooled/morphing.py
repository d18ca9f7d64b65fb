"""Bending the runs of two parameter values on to one attractor between them.

Each moment is paired with its analogue, the likest moment of the other side. How the two differ is fitted as
a smooth function of place, and each side goes its share of the way: first in shape, and then in speed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack.sweep.pooled.delays import Run, Trace, analogues, delayed
from keeptrack.sweep.types import Floats

SHAPE_ROUNDS = 2  # Once the sides are nearer, their analogues are truer.
REACH_TURNS = 0.05  # Delays this short tell the direction of the motion, and little of its speed.
CHORD_TURNS = 0.01  # A speed is measured over this time before and after, and at least over one sample.
SLOWEST = 0.1  # As a share of the median. A ratio of slower speeds, as at a turning point, means little.
PAIRS = 500  # From each half of each side.
BUMPS = 50
BUMP_WIDTH = 0.5  # As a share of the attractor's RMS radius.
RIDGE = 1e-4
_BLOCK_SAMPLES = 5_000

Sides = list[list[Run]]


class _Field(NamedTuple):
    """A sum of Gaussian bumps in delay coordinates."""

    centres: Floats
    heights: Floats

    def __call__(self, places: Floats) -> Floats:
        blocks = np.array_split(places, 1 + len(places) // _BLOCK_SAMPLES)
        return np.concatenate([_bumps(block, self.centres) @ self.heights for block in blocks])


def morphed(sides: Sides, share: float, axis_shares: Floats, turn: float) -> Sides:
    """The lower and the upper side, both `share` of the way up. Each axis's shape has its own share."""
    reach, chord = REACH_TURNS * turn, max(1, round(CHORD_TURNS * turn))
    for _ in range(SHAPE_ROUNDS):
        gaps = _differences(sides, reach, lambda run: run.states, np.subtract)
        sides = [
            [Run(run.times, run.states + (axis_shares - end) * gap) for run, gap in zip(*side, strict=True)]
            for end, side in enumerate(zip(sides, gaps, strict=True))
        ]
    gains = _differences(sides, reach, lambda run: _speeds(run, chord), _relative_gain)
    return [
        [_hastened(run, (share - end) * gain[:, 0]).inner(reach) for run, gain in zip(*side, strict=True)]
        for end, side in enumerate(zip(sides, gains, strict=True))
    ]


def _differences(
    sides: Sides, reach: float, figure: Callable[[Run], Floats], compare: Callable[[Floats, Floats], Floats]
) -> list[list[Floats]]:
    """At each sample of each run: how the upper side's figure compares with the lower's at that place."""
    every = delayed([*sides[0], *sides[1]], reach)
    places = every[: len(sides[0])], every[len(sides[0]) :]
    halves = [_halves(runs, own, figure, reach) for runs, own in zip(sides, places, strict=True)]
    middles, differences = [], []
    for (low_places, low_figures), (high_places, high_figures) in zip(*halves, strict=True):
        pairs = analogues(low_places, high_places, PAIRS)
        middles.append(np.mean(pairs.met(low_places, high_places), axis=0))
        low, high = pairs.met(low_figures, high_figures)
        differences.append(compare(high, low))
    field = _fitted(middles, differences)
    return [[field(run.values) for run in own] for own in places]


def _halves(
    runs: list[Run], places: list[Trace], figure: Callable[[Run], Floats], reach: float
) -> list[list[Trace]]:
    """The places and the figures of the earlier half of a side's samples, and of the later."""
    figures = [Trace.along(run, figure(run)) for run in runs]
    joined = [Trace(*map(np.concatenate, zip(*traces, strict=True))) for traces in (places, figures)]
    inner = np.flatnonzero(np.concatenate([run.is_inner(reach) for run in runs]))
    return [[trace.part(rows) for trace in joined] for rows in np.array_split(inner, 2)]


def _fitted(places: list[Floats], differences: list[Floats]) -> _Field:
    """The mean of the fits to two halves, shrunk as far as they disagree. In turbulence little is left."""
    everywhere = np.concatenate(places)
    centres = _spread_over(everywhere)
    fits = []
    for where, difference in zip(places, differences, strict=True):
        bumps = _bumps(where, centres)
        normal = bumps.T @ bumps + RIDGE * len(where) * np.eye(len(centres))
        fits.append(np.linalg.solve(normal, bumps.T @ difference))
    mean, error = (fits[0] + fits[1]) / 2, (fits[0] - fits[1]) / 2
    bumps = _bumps(everywhere, centres)
    return _Field(centres, mean * trust(*(np.square(bumps @ each).sum(axis=0) for each in (mean, error))))


def _spread_over(places: Floats) -> Floats:
    """Centres, each the farthest from those before, so that a fast arc gets as many as a slow one."""
    rows, distances = [0], np.full(len(places), np.inf)
    for _ in range(BUMPS - 1):
        distances = np.minimum(distances, cdist(places[rows[-1], None], places)[0])
        rows.append(int(distances.argmax()))
    return places[rows]


def trust(power: Floats, noise: Floats) -> Floats:
    """From 0 to 1: the share of a measured change's square that is not noise."""
    return 1 - np.divide(noise, power, out=np.ones_like(power), where=power > noise)


def _bumps(places: Floats, centres: Floats) -> Floats:
    return np.exp(cdist(places, centres, "sqeuclidean") / (-2 * BUMP_WIDTH**2))


def _speeds(run: Run, chord: int) -> Floats:
    rows = np.arange(len(run.times))
    before, after = np.maximum(rows - chord, 0), np.minimum(rows + chord, rows[-1])
    travel = np.linalg.norm(run.states[after] - run.states[before], axis=1)
    return (travel / (run.times[after] - run.times[before]))[:, None]


def _relative_gain(high: Floats, low: Floats) -> Floats:
    """Much as the logarithm of their ratio, but bounded."""
    mean = (np.abs(high) + np.abs(low)) / 2
    mean = np.maximum(mean, SLOWEST * np.median(mean))
    return np.divide(high - low, mean, out=np.zeros_like(mean), where=mean > 0)


def _hastened(run: Run, gains: Floats) -> Run:
    """The run with each sample's speed times e^gain, but no shorter in all: the spectra have set its pace."""
    steps = np.diff(run.times) * np.exp(-(gains[1:] + gains[:-1]) / 2)
    return Run(np.cumulative_sum(steps, include_initial=True) * (run.duration / steps.sum()), run.states)
