"""The published model: the network of Fernex, Noack and Semaan, carried between values as CNMc does."""

from bisect import bisect
from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.curves import STRAIGHT, spline_through
from keeptrack.sweep.network.visits import visits_of
from keeptrack.sweep.tracking.interpolation import Bracket, unbroken_around
from keeptrack.sweep.types import Floats, Indices

DEFAULT_ORDER = 1
OVERSHOOT = 0.5  # How far a spline may leave the box round the centroids, as a share of its longest side.
SPARE_VISITS = 3  # Walked beyond the last sample, so that it is not on the spline's loose end.
ROUNDING = 1e-9  # A rebuilt probability, or time in samples, that is no more than this is 0.

History = tuple[int, ...]
Network = dict[tuple[History, int], tuple[float, float]]
"""Q and T, in samples, for each history and successor that occur, in the order of the record."""


def published_trajectory(fit: Fit, place: Bracket, samples: int, seed: int, order: int | None) -> Floats:
    """(samples, axes), in the coordinates in which the sweep was clustered."""
    order = order or DEFAULT_ORDER
    trained = place.low == place.high
    if trained:
        centroids = fit.reduced(fit.centroids[place.low])
        network = count_network(fit.label_runs(place.low), order)
    else:
        centroids, network = _regressed(fit, place, order)
    if not network:
        raise InputError(
            f"The motion at {at(fit.parameters[place.nearer])} has too few visits for a model of order "
            f"{order}. Give a longer run, lower the order, or raise k."
        )
    first_cluster = int(fit.label_runs(place.nearer)[0][0])
    times, clusters = propagate(network, centroids, first_cluster, samples, seed)
    states = spline_through(times, centroids[clusters], np.arange(samples))
    if not trained and _overshoots(states, centroids):
        return spline_through(times, centroids[clusters], np.arange(samples), STRAIGHT)
    return states


def count_network(runs: list[Indices], order: int) -> Network:
    """The network of the label sequences at one parameter value."""
    durations: dict[tuple[History, int], list[float]] = defaultdict(list)
    totals: dict[History, int] = defaultdict(int)
    for labels in runs:
        visits = visits_of(labels)
        clusters, stays = visits.clusters.tolist(), visits.stays.tolist()
        for following in range(order, len(clusters) - 1):  # The last visit is cut short.
            history = tuple(clusters[following - order : following])
            durations[history, clusters[following]].append((stays[following - 1] + stays[following]) / 2)
            totals[history] += 1
    return {
        (history, successor): (len(times) / totals[history], sum(times) / len(times))
        for (history, successor), times in durations.items()
    }


def propagate(
    network: Network, centroids: Floats, first_cluster: int, samples: int, seed: int
) -> tuple[list[float], list[int]]:
    """The time and the cluster of each visit, for as long as `samples` need."""
    successors: dict[History, list[int]] = defaultdict(list)
    for history, successor in network:
        successors[history].append(successor)
    thresholds = {}
    first_ending_in: dict[int, History] = {}
    for history, options in successors.items():
        running = np.cumsum([network[history, successor][0] for successor in options])
        thresholds[history] = (running[:-1] / running[-1]).tolist()
        first_ending_in.setdefault(history[-1], history)
    stand_ins = _stand_ins(first_ending_in, centroids)

    random = np.random.default_rng(seed)
    history = first_ending_in.get(first_cluster, stand_ins[first_cluster])
    times, clusters = [0.0], [history[-1]]
    while len(times) <= SPARE_VISITS or times[-SPARE_VISITS] < samples:
        if history not in thresholds:
            history = stand_ins[history[-1]]
        successor = successors[history][bisect(thresholds[history], random.random())]
        times.append(times[-1] + network[history, successor][1])
        clusters.append(successor)
        history = (*history[1:], successor)
    return times, clusters


def _stand_ins(first_ending_in: dict[int, History], centroids: Floats) -> list[History]:
    """For a dead end in each cluster: the first history that ends in the nearest other centroid."""
    ends = list(first_ending_in)
    distances = cdist(centroids, centroids[ends])
    distances[ends, np.arange(len(ends))] = np.inf
    return [first_ending_in[ends[nearest]] for nearest in distances.argmin(axis=1)]


def _regressed(fit: Fit, place: Bracket, order: int) -> tuple[Floats, Network]:
    """The centroids and the network at an unseen value, from all values that no break parts from it."""
    from keeptrack.sweep.network.regression import regress_stack, regress_tracks

    known = unbroken_around(place.nearer, len(fit.parameters), fit.breaks)
    parameters = fit.parameters[known]
    centroids = regress_tracks(parameters, fit.reduced(fit.centroids[known]), place.beta)
    networks = [count_network(fit.label_runs(index), order) for index in known]
    transitions = list(dict.fromkeys(transition for network in networks for transition in network))
    if not transitions:
        return centroids, {}
    stacks = np.array([[network.get(each, (0, 0)) for each in transitions] for network in networks])
    probabilities = np.clip(regress_stack(parameters, stacks[..., 0], place.beta), 0, 1)
    times = regress_stack(parameters, stacks[..., 1], place.beta)
    possible = np.flatnonzero((probabilities > ROUNDING) & (times > ROUNDING))
    return centroids, {transitions[index]: (probabilities[index], times[index]) for index in possible}


def _overshoots(states: Floats, centroids: Floats) -> bool:
    low, high = centroids.min(axis=0), centroids.max(axis=0)
    room = OVERSHOOT * (high - low).max()
    return bool((states < low - room).any() or (states > high + room).any())
