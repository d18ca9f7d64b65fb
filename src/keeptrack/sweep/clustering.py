"""From trajectories to tracked centroids."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep import checks
from keeptrack.sweep.continuation import Cloud, Clusters, continue_from, steadied
from keeptrack.sweep.matching.assignment import Floats
from keeptrack.sweep.parallel import on_all_cores
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.tracking import track
from keeptrack.sweep.view import with_paths


def cluster_sweep(
    trajectories: Any,
    parameters: Any,
    k: int,
    dt: float | None = None,
    seed: int = 0,
    *,
    clustering: str = "continuation",
    starts: int = 20,
    method: str | None = None,
    metric: str | Callable[..., float] = "euclidean",
    **metric_options: Any,
) -> Sweep:
    """Cluster each trajectory into `k` centroids that keep their identity through the sweep.

    Args:
        trajectories: A (samples, d) array for each parameter value. Their lengths may differ.
        parameters: The parameter values, in any order.
        k: The number of clusters.
        dt: The time between samples, which is the unit of transition times.
        seed: The seed of the k-means starts.
        clustering: "continuation" starts each value from its neighbour's centroids, and records a break
            where that fails. "independent" clusters each value afresh.
        starts: The number of k-means starts wherever clustering begins afresh.
        method: Match the centroids with this method of `track_sweep`. By default continuation keeps its
            own tracks, and independent clusters are matched by "smooth".
        metric, metric_options: As in `track_sweep`. They affect matching; k-means is always Euclidean.
    """
    settings = SweepSettings.load(
        {"k": k, "dt": dt, "seed": seed, "clustering": clustering, "starts": starts},
        method=method,
        metric=metric,
        metric_options=metric_options,
    )
    return cluster(trajectories, parameters, settings)


def cluster(trajectories: Any, parameters: Any, settings: SweepSettings) -> Sweep:
    """`cluster_sweep`, with its choices in a settings object."""
    if settings.k is None:
        raise InputError("Trajectories must be clustered first. Give the number of clusters, as in -k 10.")
    checks.check_centroid_count(settings.k)
    values, order = checks.sorted_parameters(parameters)
    samples = checks.clean_trajectories(checks.in_order(trajectories, order, "trajectories"), values)
    continued = settings.clustering == "continuation"
    if continued:
        found, breaks = _by_continuation(samples, values, settings.k, settings.starts, settings.seed)
    else:
        clouds = map(Cloud, samples, values)
        found, breaks = [cloud.afresh(settings.k, settings.starts, settings.seed) for cloud in clouds], {}

    labels = [clusters.labels for clusters in found]
    centroids = np.stack([clusters.centroids for clusters in found])
    method = settings.method or ("continuation" if continued else "smooth")
    sweep = track(centroids, values, labels, method, settings, breaks)
    inertia = np.array([clusters.inertia for clusters in found])
    return replace(sweep, inertia=inertia, view=with_paths(sweep.view, samples, labels))


def _by_continuation(
    samples: list[Floats], values: Floats, k: int, starts: int, seed: int
) -> tuple[list[Clusters], dict[int, str]]:
    """Start in the middle, which halves how far any centroid is carried, and go both ways at once."""
    middle = len(values) // 2
    first = Cloud(samples[middle], values[middle]).afresh(k, starts, seed)
    below, above = on_all_cores(
        lambda side: continue_from(first, samples[side][1:], values[side][1:], starts, seed),
        [slice(middle, None, -1), slice(middle, None)],
    )
    below.reverse()
    found = [clusters for clusters, _ in [*below, (first, None), *above]]
    breaks = {step: reason for step, (_, reason) in enumerate(below + above) if reason}
    for start, stop in pairwise([0, *(step + 1 for step in breaks), len(values)]):
        found[start:stop] = steadied(found[start:stop], samples[start:stop], values[start:stop])
    return found, breaks
