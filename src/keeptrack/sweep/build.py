"""From trajectories to tracked centroids."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep import checks
from keeptrack.sweep.clustering.continuation import Cloud, Clusters, continue_from, steadied
from keeptrack.sweep.parallel import on_all_cores
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.tracking import ordering
from keeptrack.sweep.tracking.assignment import assign, margins, matched
from keeptrack.sweep.tracking.flexible import propose
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.tracking.smooth import Chain
from keeptrack.sweep.tracking.tree import Link, choose_reference, complete_links
from keeptrack.sweep.types import Floats, Indices
from keeptrack.sweep.view import view_of, with_paths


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


def track_sweep(
    centroids: Any,
    parameters: Any,
    labels: Any = None,
    method: str = "smooth",
    metric: str | Callable[..., float] = "euclidean",
    *,
    dt: float | None = None,
    **metric_options: Any,
) -> Sweep:
    """Relabel centroids so that each label names the same centroid at every parameter value.

    Args:
        centroids: A (K, d) array for each parameter value.
        parameters: The parameter values, in any order.
        labels: For each parameter value, the index of the centroid at each sample of its trajectory.
        method: "smooth" follows where each track is heading. "flexible" and "rigid" are those of CNMc.
        metric: A metric of `scipy.spatial.distance.cdist`.
        dt: The time between the samples in `labels`, which is the unit of transition times.
        metric_options: Keywords for the metric, such as `p=3`.
    """
    settings = SweepSettings.load(method=method, metric=metric, metric_options=metric_options, dt=dt)
    return match(centroids, parameters, labels, settings)


def match(centroids: Any, parameters: Any, labels: Any, settings: SweepSettings) -> Sweep:
    """`track_sweep`, with its choices in a settings object."""
    values, order = checks.sorted_parameters(parameters)
    given = checks.clean_centroids(checks.in_order(centroids, order, "centroids"), values)
    if labels is not None:
        labels = checks.clean_labels(checks.in_order(labels, order, "labels"), values, given.shape[1])
    return track(given, values, labels, settings.method or "smooth", settings, breaks={})


def track(
    given: Floats,
    values: Floats,
    labels: list[Indices] | None,
    method: str,
    settings: SweepSettings,
    breaks: Mapping[int, str],
) -> Sweep:
    """Track clean, sorted input. The method "continuation" trusts the given labels, except at breaks."""
    count, k, _ = given.shape
    orderings = np.tile(np.arange(k), (count, 1))
    if labels is not None:
        orderings = np.array([ordering.by_first_visit(sequence, k) for sequence in labels])
        _relabel(given, labels, orderings)

    # All matching is done on centroids sorted by position. `names` leads back to the input's labels.
    names = ordering.by_position(given)
    places = np.argsort(names, axis=1)
    points = ordering.permuted(given, names)
    distances = Distances(points, values, names, settings.metric, settings.metric_options)

    reference, proposal = 0, None
    links = [(index, index + 1) for index in range(count - 1)]
    steps, rigid_lengths = _shortest_steps(distances, links)
    if method == "flexible":
        proposal = propose(distances)
        reference = choose_reference(proposal.cost_matrix)
        links = complete_links(proposal.cost_matrix, proposal.links, reference)
        steps, _ = _shortest_steps(distances, links)
    elif method == "continuation":
        steps = [step if i in breaks else places[i + 1][names[i]] for i, step in enumerate(steps)]
    chain = Chain(distances, steps, breaks)
    if method == "smooth":
        chain.straighten()

    tracks = np.empty((count, k), np.intp)
    tracks[reference] = places[reference][orderings[reference]]
    lengths, gaps, own_costs = np.empty((3, count - 1, k))
    for index, ((known, new), step) in enumerate(zip(links, chain.steps, strict=True)):
        rows = tracks[known]
        tracks[new] = step[rows]
        length = distances.between(known, new)
        costs = length if method in ("flexible", "rigid") else chain.step_costs(index)
        lengths[index], own_costs[index] = matched(length, step)[rows], matched(costs, step)[rows]
        gaps[index] = margins(costs, step)[rows]

    permutations = np.take_along_axis(names, tracks, axis=1)
    return Sweep(
        parameters=values,
        centroids=ordering.permuted(given, permutations),
        permutations=permutations,
        orderings=orderings,
        labels=None if labels is None else _relabel(given, labels, permutations),
        method=method,
        metric=settings.metric if isinstance(settings.metric, str) else "custom",
        metric_options=settings.metric_options if isinstance(settings.metric, str) else {},
        reference=reference,
        links=links,
        distances=lengths,
        margins=gaps,
        doubtful=gaps <= own_costs,
        rigid_cost=math.fsum(np.ravel(rigid_lengths)),
        proposal=proposal,
        breaks=dict(breaks),
        dt=settings.dt,
        view=view_of(points),
    )


def _shortest_steps(distances: Distances, links: list[Link]) -> tuple[list[Indices], list[Floats]]:
    """The assignment of least total distance along each link, and the length of each match."""
    steps, lengths = [], []
    for link in links:
        costs = distances.between(*link)
        steps.append(assign(costs))
        lengths.append(matched(costs, steps[-1]))
    return steps, lengths


def _relabel(given: Floats, labels: list[Indices], permutations: Indices) -> list[Indices]:
    """The label sequences for the permuted centroids, checked to trace the same paths."""
    sequences = []
    for centroids, old, permutation in zip(given, labels, permutations, strict=True):
        sequences.append(ordering.relabelled(old, permutation))
        ordering.check_same_path(centroids, old, centroids[permutation], sequences[-1])
    return sequences
