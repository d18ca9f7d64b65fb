"""From centroids in any order to tracks."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from keeptrack.sweep import checks, ordering
from keeptrack.sweep.flexible import propose
from keeptrack.sweep.matching.assignment import Floats, Indices, assign, margins, matched
from keeptrack.sweep.matching.tree import Link, choose_reference, complete_links
from keeptrack.sweep.metric import Distances
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.smooth import Chain
from keeptrack.sweep.view import view_of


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
