"""Whether the clusters of one parameter value carry on to the next, or the dynamics have changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.recording import halved
from keeptrack.sweep.tracking.assignment import assign
from keeptrack.sweep.tracking.ordering import relabelled
from keeptrack.sweep.types import Floats

SIZE_JUMP = 30.0  # The factor in the size of the attractor, from one value to the next, that is a break.
INERTIA_EXCESS = 1.05  # How much worse than fresh clusters the continued ones may be.
NOISE_MARGIN = 1.5  # How many times the sampling noise a change must be.
NOISE_RECORDS = 8  # The number of parameter values round a step at which the noise is measured.
NOISE_STARTS = 2


class Change(NamedTuple):
    """How far clusters had to change to fit other samples. Every figure is 0 for no change."""

    inertia: float
    """The logarithm of the factor in normalised inertia."""
    movement: float
    """The median move of a centroid from where it was carried, over its distance from the nearest other."""


LIMITS = Change(inertia=np.log(2), movement=0.5)
REASONS = ("the normalised inertia jumped", "most centroids moved over half way to a neighbour")


def change_between(before: Clusters, carried: Floats, after: Clusters) -> Change:
    """The change from `before`, by way of its `carried` centroids, to `after`."""
    gaps = cdist(after.centroids, after.centroids)
    np.fill_diagonal(gaps, np.inf)
    moves = np.linalg.norm(after.centroids - carried, axis=1)
    return Change(
        inertia=log_factor(after.normalised_inertia, before.normalised_inertia),
        movement=float(np.median(moves / gaps.min(axis=1))),
    )


def better_of(settled: Clusters, fresh: Clusters, carried: Floats) -> Clusters:
    """The settled clusters, unless they are stuck in a poor optimum: then the fresh, numbered alike."""
    if settled.normalised_inertia <= INERTIA_EXCESS * fresh.normalised_inertia:
        return settled
    order = assign(cdist(carried, fresh.centroids, "sqeuclidean"))
    return replace(fresh, centroids=fresh.centroids[order], labels=relabelled(fresh.labels, order))


class Noise:
    """The sampling noise of a sweep: the changes between two halves of a record, which differ by chance."""

    def __init__(self, clouds: list[Cloud], k: int, seed: int) -> None:
        self._clouds, self._k, self._seed = clouds, k, seed
        self._places = {cloud: index for index, cloud in enumerate(clouds)}
        self._measured: dict[Cloud, list[Change]] = {}

    def near(self, before: Cloud, after: Cloud) -> Iterator[Change]:
        """From the records round a step, the nearest first. Each is measured only once it is asked for."""
        low = min(self._places[before], self._places[after])
        window = self._clouds[max(low - NOISE_RECORDS, 0) : low + 1 + NOISE_RECORDS]
        window.sort(key=lambda cloud: abs(self._places[cloud] - low - 0.5))
        for cloud in window[:NOISE_RECORDS]:
            if cloud not in self._measured:
                self._measured[cloud] = self._between_halves(cloud)
            yield from self._measured[cloud]

    def _between_halves(self, cloud: Cloud) -> list[Change]:
        if len(cloud) < 2 * self._k:
            return []
        halves = [Cloud(runs, cloud.parameter) for runs in halved(cloud.runs)]
        try:
            fresh = [half.afresh(self._k, NOISE_STARTS, self._seed) for half in halves]
        except InputError:  # A half has fewer distinct points than k.
            return []
        changes = []
        for source, target in ((0, 1), (1, 0)):
            carried = halves[target].carry(fresh[source])
            after = better_of(halves[target].settle(carried), fresh[target], carried)
            changes.append(change_between(fresh[source], carried, after))
        return changes


def reason_for_break(change: Change, before: Cloud, after: Cloud, noise: Noise) -> str | None:
    """Why a step is a break, if some figure is over its limit and well over the sampling noise too."""
    smaller, larger = sorted(float(np.linalg.norm(cloud.spread)) for cloud in (before, after))
    if larger > SIZE_JUMP * smaller:
        return "the size of the attractor jumped"
    exceeds = np.greater(change, LIMITS)
    if not exceeds.any():
        return None
    for by_chance in noise.near(before, after):
        exceeds &= np.greater(change, NOISE_MARGIN * np.array(by_chance))
        if not exceeds.any():
            return None
    return REASONS[exceeds.argmax()]


def log_factor(first: float, second: float) -> float:
    """The logarithm of how many times the larger is the smaller."""
    return abs(float(np.log(first / second)))
