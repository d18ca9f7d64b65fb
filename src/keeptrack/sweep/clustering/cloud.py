"""The samples at one parameter value, and the ways to cluster them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.clustering.kmeans import lloyd, spread_seeds
from keeptrack.sweep.parallel import on_all_cores
from keeptrack.sweep.recording import Recording, split_runs
from keeptrack.sweep.types import Floats, Indices, Snapshots

TOLERANCE = 1e-4  # Of the mean variance, as in scikit-learn.
ROUGH_TOLERANCE = 0.1  # Usually one iteration: enough to take the means, but not to slide.
STEADYING_ALLOWANCE = 1.01  # How much inertia may be given up for steadier tracks.
STEADYING_RETREATS = (0, 0.25, 0.5, 0.75)  # Shares of the way back to the settled centroids, tried in turn.
CONSTANT_AXIS = 1e-9  # An axis with this share of the whole spread holds only rounding error.
ROUNDING_VARIANCE = 1e-12
TYPICAL_STEPS = 2_000
_BLOCK_DISTANCES = 4_000_000


@dataclass(frozen=True, eq=False)
class Clusters:
    centroids: Floats
    labels: Indices
    inertia: float
    mean: Floats
    spread: Floats
    """The samples' standard deviation along each axis."""

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.spread))

    @property
    def normalised_inertia(self) -> float:
        """The share of the variance that the centroids leave unexplained, and no less than rounding."""
        if not self.size:
            return 1.0
        return max(self.inertia / (len(self.labels) * self.size**2), ROUNDING_VARIANCE)

    @property
    def empty(self) -> Indices:
        """The clusters that have no sample."""
        return np.flatnonzero(np.bincount(self.labels, minlength=len(self.centroids)) == 0)


class Cloud:
    """The runs at one parameter value, centred so that running sums keep their precision."""

    def __init__(self, runs: Sequence[Snapshots], parameter: float, outside_variance: float = 0.0) -> None:
        self.parameter, self.outside_variance = parameter, outside_variance
        self.run_lengths = np.array([len(run) for run in runs])
        self._points = np.ascontiguousarray(np.concatenate(runs, dtype=float))
        self.mean = np.einsum("ij->j", self._points) / len(self)
        self._points -= self.mean
        self.spread = np.sqrt(np.einsum("ij,ij->j", self._points, self._points) / len(self))
        self._fresh: dict[tuple[int, int, int], Clusters] = {}

    def __len__(self) -> int:
        return len(self._points)

    @property
    def runs(self) -> list[Floats]:
        return split_runs(self._points + self.mean, self.run_lengths)

    @cached_property
    def recording(self) -> Recording:
        standard = self._points / np.where(self.spread > 0, self.spread, 1)
        return Recording(
            standard.astype(np.float32), self.mean, self.spread, self.run_lengths, self.outside_variance
        )

    @cached_property
    def sampling_variance(self) -> float:
        """That of a point along a typical step between samples, as a share of the cloud's."""
        steps = np.diff(self._points[:TYPICAL_STEPS], axis=0)
        if not steps.any():
            return 0.0
        return float(np.median(np.vecdot(steps, steps)) / 12 / (self.spread @ self.spread))

    def inertia_about(self, centroids: Floats) -> float:
        return lloyd(self._points, centroids - self.mean, np.inf)[2]

    def afresh(self, k: int, starts: int, seed: int) -> Clusters:
        """The best of many k-means++ starts. It is remembered, since validation asks again and again."""
        if (k, starts, seed) not in self._fresh:
            self._fresh[k, starts, seed] = self._best_of_starts(k, starts, seed)
        return self._fresh[k, starts, seed]

    def carry(self, neighbour: Clusters) -> Floats:
        """A neighbour's centroids, moved and stretched as the samples' mean and deviation have been."""
        varied = neighbour.spread > CONSTANT_AXIS * neighbour.size
        stretch = np.divide(self.spread, neighbour.spread, out=np.ones_like(self.spread), where=varied)
        return (neighbour.centroids - neighbour.mean) * stretch + self.mean

    def settle(self, centroids: Floats) -> Clusters:
        """k-means from these centroids. One that is left without samples moves to the worst fitted."""
        clusters = self._refine(centroids - self.mean)
        for _ in range(len(centroids)):
            if not clusters.empty.size:
                return clusters
            seeds = clusters.centroids - self.mean
            misfits = np.linalg.norm(self._points - seeds[clusters.labels], axis=1)
            seeds[clusters.empty[0]] = self._points[misfits.argmax()]
            clusters = self._refine(seeds)
        raise self._too_few_points(len(centroids))

    def approach(self, centroids: Floats, settled: Clusters) -> Clusters:
        """Clusters as near to these centroids as they can be and still fit almost like the settled ones."""
        for share in STEADYING_RETREATS:
            seeds = (1 - share) * centroids + share * settled.centroids
            clusters = self._refine(seeds - self.mean, ROUGH_TOLERANCE)
            if clusters.inertia <= STEADYING_ALLOWANCE * settled.inertia and not clusters.empty.size:
                return clusters
        return settled

    def at_rest(self, k: int) -> Clusters:
        """For runs that have settled: every centroid lies where a run ends, and no run leaves its own."""
        ends = self._points[np.cumsum(self.run_lengths) - 1]
        centroids = ends[np.arange(k) % len(ends)]
        labels = np.repeat(nearest(ends, centroids)[0], self.run_lengths)
        inertia = float(np.square(self._points - centroids[labels]).sum())
        return Clusters(centroids + self.mean, labels, inertia, self.mean, self.spread)

    def _best_of_starts(self, k: int, starts: int, seed: int) -> Clusters:
        def attempt(draws: Floats) -> tuple[float, Floats]:
            seeds = self._points[spread_seeds(self._points, draws)]
            if len(seeds) < k:
                raise self._too_few_points(k)
            return self._refine(seeds).inertia, seeds

        trials = 2 + int(np.log(k))  # For each seed, as in scikit-learn.
        draws = np.random.default_rng(seed).random((starts, k, trials))
        _, seeds = min(on_all_cores(attempt, draws), key=lambda result: result[0])
        return self.settle(seeds + self.mean)

    def _refine(self, seeds: Floats, tolerance: float = TOLERANCE) -> Clusters:
        centroids, labels, inertia = lloyd(self._points, seeds, tolerance * np.mean(self.spread**2))
        return Clusters(centroids + self.mean, labels, inertia, self.mean, self.spread)

    def _too_few_points(self, k: int) -> InputError:
        return InputError(
            f"The trajectory at {at(self.parameter)} has fewer distinct points than k = {k}. "
            "Lower k, or leave that parameter value out."
        )


def nearest(states: Floats, centroids: Floats) -> tuple[Indices, Floats]:
    """Each state's nearest centroid, and its squared distance from it."""
    labels, least = np.empty(len(states), np.intp), np.empty(len(states))
    step = max(1, _BLOCK_DISTANCES // len(centroids))
    for start in range(0, len(states), step):
        rows = slice(start, start + step)
        squares = cdist(states[rows], centroids, "sqeuclidean")
        labels[rows], least[rows] = squares.argmin(axis=1), squares.min(axis=1)
    return labels, least
