"""Joining each parameter value's centroids to those of another, by any of the methods."""

import math
from collections.abc import Mapping

import numpy as np

from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.tracking import ordering
from keeptrack.sweep.tracking.assignment import assign, margins, matched
from keeptrack.sweep.tracking.flexible import propose
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.tracking.smooth import Chain, straightened
from keeptrack.sweep.tracking.tracks import Tracks
from keeptrack.sweep.tracking.tree import Link, choose_reference, complete_links
from keeptrack.sweep.types import Floats, Indices


def track(
    given: Floats,
    values: Floats,
    labels: list[Indices] | None,
    method: str,
    settings: SweepSettings,
    breaks: Mapping[int, str],
) -> Tracks:
    """Track clean, sorted input. The method "continuation" trusts the given labels, except at breaks."""
    count, k, _ = given.shape
    orderings = np.tile(np.arange(k), (count, 1))
    if labels is not None:
        orderings = np.array([ordering.by_first_visit(sequence, k) for sequence in labels])
        _relabel(given, labels, orderings)

    # All matching is done on centroids sorted by position. `names` leads back to the input's labels.
    names = ordering.by_position(given)
    places = np.argsort(names, axis=1)
    distances = Distances(
        ordering.permuted(given, names), values, names, settings.metric, settings.metric_options
    )

    reference, proposal, chain = 0, None, None
    links = [(index, index + 1) for index in range(count - 1)]
    steps, rigid_lengths = _shortest_steps(distances, links)
    if method == "flexible":
        proposal = propose(distances)
        reference = choose_reference(proposal.cost_matrix)
        links = complete_links(proposal.cost_matrix, proposal.links, reference)
        steps, _ = _shortest_steps(distances, links)
    elif method == "continuation":
        for index in set(range(count - 1)) - set(breaks):
            steps[index] = places[index + 1][names[index]]
        chain = Chain(distances, steps, breaks)
    elif method == "smooth":
        chain = straightened(distances, steps, breaks)
    if chain is not None:
        steps = chain.steps

    tracks = np.empty((count, k), np.intp)
    tracks[reference] = places[reference][orderings[reference]]
    lengths, gaps, own_costs = np.empty((3, count - 1, k))
    for index, ((known, new), step) in enumerate(zip(links, steps, strict=True)):
        rows = tracks[known]
        tracks[new] = step[rows]
        costs = distances.between(known, new)
        lengths[index] = matched(costs, step)[rows]
        if chain is not None:
            costs = chain.step_costs(index)
        own_costs[index] = matched(costs, step)[rows]
        gaps[index] = margins(costs, step)[rows]

    permutations = np.take_along_axis(names, tracks, axis=1)
    if labels is not None:
        labels = _relabel(given, labels, permutations)
    metric, metric_options = settings.storable_metric
    return Tracks(
        parameters=values,
        centroids=ordering.permuted(given, permutations),
        permutations=permutations,
        orderings=orderings,
        labels=labels,
        method=method,
        metric=metric,
        metric_options=metric_options,
        reference=reference,
        links=links,
        distances=lengths,
        margins=gaps,
        doubtful=gaps <= own_costs,
        rigid_cost=math.fsum(np.ravel(rigid_lengths)),
        proposal=proposal,
        breaks=dict(breaks),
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
