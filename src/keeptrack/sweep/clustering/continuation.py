"""Clustering each parameter value from its neighbour's centroids, so that they keep their identity."""

from itertools import pairwise

import numpy as np

from keeptrack.sweep.clustering.breaks import Noise, better_of, change_between, log_factor, reason_for_break
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.parallel import on_all_cores

INERTIA_DRIFT = 1.25  # The factor, since the last fresh clustering, that calls for another as a check.
STEADYING_REACH = 2  # The number of values on each side that show where a track runs.

Step = tuple[Clusters, str | None]
"""A value's clusters, and the reason for a break if one comes before it."""


def by_continuation(
    clouds: list[Cloud], k: int, starts: int, seed: int
) -> tuple[list[Clusters], dict[int, str]]:
    """The clusters at each value, and the reason for each break by the index of the value below it.

    Starting in the middle halves how far any centroid is carried, and both ways can go at once.
    """
    middle = len(clouds) // 2
    first = clouds[middle].afresh(k, starts, seed)
    sides = [clouds[middle::-1], clouds[middle:]]
    noise = Noise(clouds, k, seed)
    below, above = on_all_cores(lambda side: _continued(first, side, starts, seed, noise), sides)
    below.reverse()
    found = [clusters for clusters, _ in [*below, (first, None), *above]]
    reasons = {step: reason for step, (_, reason) in enumerate(below + above) if reason}
    for start, stop in pairwise([0, *(step + 1 for step in reasons), len(clouds)]):
        found[start:stop] = _steadied(found[start:stop], clouds[start:stop])
    return found, reasons


def _continued(first: Clusters, clouds: list[Cloud], starts: int, seed: int, noise: Noise) -> list[Step]:
    """A step for each cloud after the first, whose clusters are given."""
    k = len(first.centroids)
    steps = []
    previous = checked = first
    for behind, cloud in pairwise(clouds):
        carried = cloud.carry(previous)
        clusters = cloud.settle(carried)
        if log_factor(clusters.normalised_inertia, checked.normalised_inertia) > np.log(INERTIA_DRIFT):
            checked = cloud.afresh(k, starts, seed)
            clusters = better_of(clusters, checked, carried)
        change = change_between(behind, previous, cloud, clusters)
        reason = reason_for_break(change, behind, cloud, noise)
        if reason:
            checked = clusters = cloud.afresh(k, starts, seed)
        steps.append((clusters, reason))
        previous = clusters
    return steps


def _steadied(found: list[Clusters], clouds: list[Cloud]) -> list[Clusters]:
    """Cluster unbroken values again, starting each from a straight line through its tracks nearby.

    Inertia hardly changes as centroids slide along an attractor, so where they settle is partly the chance of
    one finite trajectory. The line averages that chance out.
    """
    if len(found) <= 2:
        return found
    tracks = np.stack([clusters.centroids for clusters in found])
    parameters = np.array([cloud.parameter for cloud in clouds])
    width = min(2 * STEADYING_REACH + 1, len(found))

    def steady(index: int) -> Clusters:
        start = min(max(index - STEADYING_REACH, 0), len(found) - width)
        near = parameters[start : start + width]
        offsets = near - near.mean()
        weights = 1 / width + offsets * offsets[index - start] / (offsets**2).sum()
        line = np.einsum("i,ijk->jk", weights, tracks[start : start + width])
        return clouds[index].approach(line, found[index])

    return on_all_cores(steady, range(len(found)))
