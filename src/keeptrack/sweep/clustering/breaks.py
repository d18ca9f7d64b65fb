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
    shape: float
    """The RMS distance by which carried centroids miss the other attractor, over its size."""


LIMITS = Change(inertia=np.log(2), shape=0.2)
REASONS = ("the normalised inertia jumped", "the attractor changed its shape")


def change_between(first: Cloud, before: Clusters, second: Cloud, after: Clusters) -> Change:
    """The change from the clusters of one cloud to those of the other."""
    # A period of a whole number of samples leaves only a few points on an orbit, which fit too well.
    blur = min(first.sampling_variance, second.sampling_variance)
    # Stretching a faint axis magnifies its changes, so a change of shape must show both ways.
    return Change(
        inertia=log_factor(after.normalised_inertia + blur, before.normalised_inertia + blur),
        shape=min(_miss(before, second, after), _miss(after, first, before)),
    )


def _miss(source: Clusters, cloud: Cloud, own: Clusters) -> float:
    """By the excess inertia, which neither K nor sliding along the attractor changes much."""
    excess = cloud.inertia_about(cloud.carry(source)) - own.inertia
    return float(np.sqrt(max(excess, 0) / len(cloud)) / (own.size or 1))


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
            changes.append(change_between(halves[source], fresh[source], halves[target], after))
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
