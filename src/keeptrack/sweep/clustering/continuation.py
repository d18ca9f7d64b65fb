"""Clustering one trajectory: afresh, or by carrying on from a neighbouring parameter value."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.clustering.kmeans import lloyd, spread_seeds
from keeptrack.sweep.parallel import on_all_cores
from keeptrack.sweep.types import Floats, Indices

TOLERANCE = 1e-4  # Of the mean variance, as in scikit-learn.
ROUGH_TOLERANCE = 0.1  # Usually one iteration: enough to take the means, but not to slide.
INERTIA_JUMP = 2.0  # The factor in normalised inertia, from one value to the next, that is a break.
SIZE_JUMP = 30.0  # The same for the size of the attractor, as when it collapses to a point.
INERTIA_DRIFT = 1.25  # The factor, since the last fresh clustering, that calls for another as a check.
INERTIA_EXCESS = 1.05  # How much worse than that check the continued clusters may be.
STEADYING_ALLOWANCE = 1.01  # How much inertia may be given up for steadier tracks.
STEADYING_REACH = 2  # The number of values on each side that show where a track runs.


@dataclass(frozen=True, eq=False)
class Clusters:
    centroids: Floats
    labels: Indices
    inertia: float
    mean: Floats
    spread: Floats
    """The trajectory's standard deviation along each axis."""

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.spread))

    @property
    def normalised_inertia(self) -> float:
        """The share of the variance that the centroids leave unexplained, and no less than rounding."""
        return max(self.inertia / (len(self.labels) * self.size**2), 1e-12) if self.size else 1.0

    @property
    def has_empty(self) -> bool:
        return not np.bincount(self.labels, minlength=len(self.centroids)).all()


class Cloud:
    """The samples at one parameter value, centred so that running sums keep their precision."""

    def __init__(self, trajectory: Floats, parameter: float) -> None:
        self._parameter = parameter
        self._mean = np.einsum("ij->j", trajectory) / len(trajectory)
        self._points = np.subtract(trajectory, self._mean, order="C")
        self._spread = np.sqrt(np.einsum("ij,ij->j", self._points, self._points) / len(trajectory))

    def afresh(self, k: int, starts: int, seed: int) -> Clusters:
        """The best of many k-means++ starts."""

        def attempt(draws: Floats) -> tuple[float, Floats]:
            seeds = self._points[spread_seeds(self._points, draws)]
            if len(seeds) < k:
                return np.inf, seeds
            clusters = self._refine(seeds)
            return np.inf if clusters.has_empty else clusters.inertia, seeds

        draws = np.random.default_rng(seed).random((starts, k, 2 + int(np.log(k))))
        inertia, seeds = min(on_all_cores(attempt, draws), key=lambda result: result[0])
        if inertia == np.inf:
            raise InputError(
                f"The trajectory at {at(self._parameter)} has fewer distinct points than k = {k}, as at a "
                "fixed point. Lower k, or leave that parameter value out."
            )
        return self._refine(seeds)

    def carry(self, neighbour: Clusters) -> Floats:
        """A neighbour's centroids, moved and stretched as the samples' mean and deviation have been."""
        varied = neighbour.spread > 1e-9 * neighbour.size
        stretch = np.divide(self._spread, neighbour.spread, out=np.ones_like(self._spread), where=varied)
        return (neighbour.centroids - neighbour.mean) * stretch + self._mean

    def settle(self, centroids: Floats) -> Clusters:
        return self._refine(centroids - self._mean)

    def approach(self, centroids: Floats, settled: Clusters) -> Clusters:
        """Clusters as near to these centroids as they can be and still fit almost like the settled ones."""
        for share in (0, 0.25, 0.5, 0.75):
            seeds = (1 - share) * centroids + share * settled.centroids
            clusters = self._refine(seeds - self._mean, ROUGH_TOLERANCE)
            if clusters.inertia <= STEADYING_ALLOWANCE * settled.inertia and not clusters.has_empty:
                return clusters
        return settled

    def _refine(self, seeds: Floats, tolerance: float = TOLERANCE) -> Clusters:
        centroids, labels, inertia = lloyd(self._points, seeds, tolerance * np.mean(self._spread**2))
        return Clusters(centroids + self._mean, labels, inertia, self._mean, self._spread)


def continue_from(
    first: Clusters, trajectories: list[Floats], parameters: Floats, starts: int, seed: int
) -> list[tuple[Clusters, str | None]]:
    """Clusters for each trajectory in turn, and the reason for a break if one comes before it."""
    results = []
    previous = checked = first
    for trajectory, parameter in zip(trajectories, parameters, strict=True):
        cloud = Cloud(trajectory, parameter)
        carried = cloud.carry(previous)
        clusters = cloud.settle(carried)
        reason = _sign_of_bifurcation(previous, carried, clusters)
        if reason or _factor(clusters.normalised_inertia, checked.normalised_inertia) > INERTIA_DRIFT:
            fresh = cloud.afresh(len(carried), starts, seed)
            if not reason and clusters.normalised_inertia > INERTIA_EXCESS * fresh.normalised_inertia:
                reason = "fresh clusters fit better"
            checked = clusters = fresh if reason else clusters
        results.append((clusters, reason))
        previous = clusters
    return results


def steadied(run: list[Clusters], trajectories: list[Floats], parameters: Floats) -> list[Clusters]:
    """Cluster an unbroken run again, starting each value from a straight line through its tracks nearby.

    Inertia hardly changes as centroids slide along an attractor, so where they settle is partly the chance of
    one finite trajectory. The line averages that chance out.
    """
    tracks = np.stack([clusters.centroids for clusters in run])
    width = min(2 * STEADYING_REACH + 1, len(run))

    def steady(index: int) -> Clusters:
        start = min(max(index - STEADYING_REACH, 0), len(run) - width)
        near = parameters[start : start + width]
        offsets = near - near.mean()
        weights = 1 / width + offsets * offsets[index - start] / (offsets**2).sum()
        line = np.einsum("i,ijk->jk", weights, tracks[start : start + width])
        return Cloud(trajectories[index], parameters[index]).approach(line, run[index])

    return on_all_cores(steady, range(len(run))) if len(run) > 2 else run


def _sign_of_bifurcation(previous: Clusters, carried: Floats, clusters: Clusters) -> str | None:
    if clusters.has_empty:
        return "a cluster emptied"
    if _factor(clusters.size, previous.size) > SIZE_JUMP:
        return "the size of the attractor jumped"
    if _factor(clusters.normalised_inertia, previous.normalised_inertia) > INERTIA_JUMP:
        return "the normalised inertia jumped"
    gaps = cdist(clusters.centroids, clusters.centroids)
    np.fill_diagonal(gaps, np.inf)
    moves = np.linalg.norm(clusters.centroids - carried, axis=1)
    if np.median(moves - gaps.min(axis=1) / 2) > 0:
        return "most centroids moved over half way to a neighbour"
    return None


def _factor(first: float, second: float) -> float:
    """How many times the larger is the smaller."""
    low, high = sorted((first, second))
    return high / low if low else (np.inf if high else 1.0)
