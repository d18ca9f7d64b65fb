"""One POD basis for all the snapshots of a sweep, so that clustering works on few coordinates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keeptrack.sweep.recording import split_runs
from keeptrack.sweep.types import Floats, Snapshots

MAX_DIRECT_DIMENSIONS = 500  # Samples with more are clustered in a basis.
MODES_PER_VALUE = 20
MODE_LIMITS = (100, 400)  # The cap on modes follows the number of values, between these.
OVERSAMPLING = 2  # Rows in the sketch for each mode that may be kept.
MIN_MIXTURES = 8  # Of each value's snapshots.
NEGLIGIBLE_VARIANCE = 1e-9  # As a share of one value's. Modes that hold less are dropped.
FAINTEST_MOTION = 1e-3  # As a share of the sweep's scale. Anything fainter is not magnified further.
MAX_UNMIXED_DIMENSIONS, MIXED_DIMENSIONS = 64, 16
_BLOCK_NUMBERS, _MIN_BLOCK_COLUMNS = 200_000, 128


class Reduced(NamedTuple):
    runs: list[Floats]
    """As coefficients of the modes."""
    variance: float
    """Of the snapshots, summed over the user's coordinates."""
    outside_variance: float
    """Their mean squared distance from the basis."""


@dataclass(frozen=True, eq=False)
class Basis:
    origin: Floats
    """(d,)"""
    modes: Floats
    """(r, d), orthonormal."""

    def project(self, points: Floats) -> Floats:
        """Coefficients of the modes, from the user's coordinates."""
        return (points - self.origin) @ self.modes.T

    def lift(self, coefficients: Floats) -> Floats:
        """The user's coordinates, from coefficients of the modes."""
        points = coefficients @ self.modes
        points += self.origin
        return points

    def reduce(self, runs: list[Snapshots]) -> Reduced:
        """The runs at one parameter value."""
        samples = sum(map(len, runs))
        coefficients = [np.zeros((len(run), len(self.modes))) for run in runs]
        sums, squares = np.zeros_like(self.origin), 0.0
        for run, reduced in zip(runs, coefficients, strict=True):
            for columns in _blocks(run):
                centred = run[:, columns] - self.origin[columns]
                reduced += centred @ self.modes[:, columns].T
                sums[columns] += centred.sum(axis=0)
                squares += np.einsum("ij,ij", centred, centred)
        inside = sum(np.square(reduced).sum() for reduced in coefficients)
        variance = (squares - sums @ sums / samples) / samples
        return Reduced(coefficients, float(variance), max(float(squares - inside), 0.0) / samples)


def shared_basis(runs_by_value: list[list[Snapshots]]) -> Basis:
    """The leading modes of a sketch: a few random mixtures of each value's snapshots, and its mean.

    Every value counts alike, so that the small oscillation just after an onset keeps its modes.
    """
    count = len(runs_by_value)
    most_modes = int(np.clip(MODES_PER_VALUE * count, *MODE_LIMITS))
    sketch_rows = OVERSAMPLING * most_modes
    mixtures_each = max(sketch_rows // count - 1, MIN_MIXTURES)
    random = np.random.default_rng(0)
    summaries = [_mean_and_mixtures(runs, mixtures_each, random) for runs in runs_by_value]

    origin = np.mean([summary[0] for summary in summaries], axis=0)
    sizes = np.array([np.linalg.norm(summary[1:]) for summary in summaries])
    farthest_mean = max(np.linalg.norm(summary[0] - origin) for summary in summaries)
    scale = max(sizes.max(), FAINTEST_MOTION * farthest_mean) or 1.0
    for summary, size in zip(summaries, sizes, strict=True):
        summary[0] = (summary[0] - origin) / scale
        summary[1:] /= max(size, FAINTEST_MOTION * scale)
    return Basis(origin, _leading_modes(_folded(summaries, sketch_rows), most_modes))


def mixed_down(runs: Sequence[Snapshots]) -> list[Floats]:
    """The runs themselves or, if they have many coordinates, a few random mixtures of those."""
    dimensions = runs[0].shape[1]
    if dimensions <= MAX_UNMIXED_DIMENSIONS:
        return [np.asarray(run, float) for run in runs]
    weights = np.random.default_rng(0).normal(size=(dimensions, MIXED_DIMENSIONS))
    return [np.sum([run[:, part] @ weights[part] for part in _blocks(run)], axis=0) for run in runs]


def _mean_and_mixtures(runs: list[Snapshots], mixtures: int, random: np.random.Generator) -> Floats:
    """The mean snapshot, then mixtures whose summed squares are about the variance. One pass gives both."""
    lengths = np.array([len(run) for run in runs])
    samples = int(lengths.sum())
    mixtures = min(mixtures, OVERSAMPLING * samples)
    weights = random.normal(0, 1 / np.sqrt(samples * mixtures), (1 + mixtures, samples))
    weights -= weights.mean(axis=1, keepdims=True)
    weights[0] = 1 / samples
    summary = np.zeros((len(weights), runs[0].shape[1]))
    for run, own_weights in zip(runs, split_runs(weights.T, lengths), strict=True):
        for columns in _blocks(run):
            summary[:, columns] += own_weights.T @ run[:, columns]
    return summary


def _folded(summaries: list[Floats], rows: int) -> Floats:
    """All rows, added on to each other where there are too many. Sums of mixtures are mixtures too."""
    sketch = np.zeros((rows, summaries[0].shape[1]))
    every_row = (row for summary in summaries for row in summary)
    for index, row in enumerate(every_row):
        sketch[index % rows] += row
    return sketch


def _leading_modes(sketch: Floats, most: int) -> Floats:
    """By the method of snapshots, with a second pass to make the weakest modes orthonormal too."""
    variances, vectors = np.linalg.eigh(sketch @ sketch.T)
    kept = np.flatnonzero(variances > NEGLIGIBLE_VARIANCE * max(variances[-1], 1))[::-1][:most]
    if not kept.size:
        return np.eye(1, sketch.shape[1])
    modes = (vectors[:, kept] / np.sqrt(variances[kept])).T @ sketch
    return np.linalg.inv(np.linalg.cholesky(modes @ modes.T)) @ modes


def _blocks(run: Snapshots) -> Iterator[slice]:
    """A few coordinates at a time, so that the input is never copied whole and each block stays in cache."""
    step = max(_MIN_BLOCK_COLUMNS, _BLOCK_NUMBERS // len(run))
    return (slice(start, start + step) for start in range(0, run.shape[1], step))
