"""Whether the clusters of one parameter value carry on to the next, or the dynamics have changed."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.recording import halved
from keeptrack.sweep.types import Floats

SIZE_JUMP = 30.0  # The factor in the size of the attractor, from one value to the next, that is a break.
NOISE_MARGIN = 1.5  # How many times the sampling noise a change must be.
NOISE_STARTS = 2


class Change(NamedTuple):
    """How far clusters had to change to fit other samples. Every figure is 0 for no change."""

    inertia: float
    """The logarithm of the factor in normalised inertia."""
    movement: float
    """The median move of a centroid from where it was carried, over its distance from the nearest other."""
    misfit: float
    """The logarithm of their inertia over that of fresh clusters."""


LIMITS = Change(inertia=np.log(2), movement=0.5, misfit=np.log(1.05))
REASONS = (
    "the normalised inertia jumped",
    "most centroids moved over half way to a neighbour",
    "fresh clusters fit better",
)


def change_between(before: Clusters, carried: Floats, after: Clusters, fresh: Clusters | None) -> Change:
    """The change from `before`, by way of its `carried` centroids, to `after`."""
    gaps = cdist(after.centroids, after.centroids)
    np.fill_diagonal(gaps, np.inf)
    moves = np.linalg.norm(after.centroids - carried, axis=1)
    return Change(
        inertia=log_factor(after.normalised_inertia, before.normalised_inertia),
        movement=float(np.median(moves / gaps.min(axis=1))),
        misfit=np.log(after.normalised_inertia / (fresh or after).normalised_inertia),
    )


def sampling_noise(cloud: Cloud, k: int, seed: int) -> list[Change]:
    """The changes between two halves of one record, which differ by chance alone."""
    if len(cloud) < 2 * k:
        return []
    halves = [Cloud(runs, cloud.parameter) for runs in halved(cloud.runs)]
    changes = []
    try:
        for source, target in (halves, halves[::-1]):
            before, fresh = source.afresh(k, NOISE_STARTS, seed), target.afresh(k, NOISE_STARTS, seed)
            carried = target.carry(before)
            changes.append(change_between(before, carried, target.settle(carried), fresh))
    except InputError:  # A half has fewer distinct points than k.
        return []
    return changes


def beyond_noise(change: Change, noise: list[Change]) -> str | None:
    """The reason for a break, if some figure is over its limit and well over the sampling noise too."""
    thresholds = np.array(LIMITS)
    for by_chance in noise:
        thresholds = np.maximum(thresholds, NOISE_MARGIN * np.array(by_chance))
    for figure, threshold, reason in zip(change, thresholds, REASONS, strict=True):
        if figure > threshold:
            return reason
    return None


def size_jumped(before: Cloud, after: Cloud) -> bool:
    smaller, larger = sorted(float(np.linalg.norm(cloud.spread)) for cloud in (before, after))
    return larger > SIZE_JUMP * smaller


def log_factor(first: float, second: float) -> float:
    """The logarithm of how many times the larger is the smaller."""
    return abs(float(np.log(first / second)))
