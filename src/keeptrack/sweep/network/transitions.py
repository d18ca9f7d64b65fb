"""How a trajectory moves between clusters: what a cluster-based network model consumes."""

from typing import NamedTuple

import numpy as np

from keeptrack.sweep.network.visits import Visits, visits_of
from keeptrack.sweep.types import Floats, Indices


class Transitions(NamedTuple):
    """Two (K, K) matrices, from the row's track to the column's."""

    probabilities: Floats
    """Where the trajectory goes on leaving a cluster. Rows sum to 1; a cluster never left leads to itself."""
    times: Floats
    """The mean time from the middle of one visit to the middle of the next. NaN where there is none."""


def count_transitions(runs: list[Indices], k: int, dt: float) -> Transitions:
    """The transitions within each of the label sequences at one parameter value."""
    counts, times, whole_counts, whole_times = np.zeros((4, k, k))
    for labels in runs:
        visits = visits_of(labels)
        _tally(visits, counts, times)
        _tally(visits.part(slice(1, -1)), whole_counts, whole_times)
    # The recording cuts the first and last visits short, so they time a transition only if nothing else does.
    mean_times = np.where(whole_counts > 0, _ratio(whole_times, whole_counts), _ratio(times, counts))
    return Transitions(_normalised(counts), dt * mean_times)


def _tally(visits: Visits, counts: Floats, times: Floats) -> None:
    pairs = (visits.clusters[:-1], visits.clusters[1:])
    np.add.at(counts, pairs, 1)
    np.add.at(times, pairs, (visits.stays[:-1] + visits.stays[1:]) / 2)


def blend(low: Transitions, high: Transitions, share: float) -> Transitions:
    """The transitions `share` of the way from `low` to `high`. Beyond either end, that end's are held."""
    share = min(max(share, 0.0), 1.0)
    flows = np.array([(1 - share) * low.probabilities, share * high.probabilities])
    times = np.array([low.times, high.times])
    # A side that never left a cluster knows nothing about where it leads.
    flows[np.isnan(times)] = 0
    weights = (flows > 0) * np.array([1 - share, share])[:, None, None]
    mean_times = _ratio(np.nansum(weights * times, axis=0), weights.sum(axis=0))
    return Transitions(_normalised(flows.sum(axis=0)), mean_times)


def _normalised(flows: Floats) -> Floats:
    flows = flows + np.diag(flows.sum(axis=1) == 0)
    return flows / flows.sum(axis=1, keepdims=True)


def _ratio(totals: Floats, counts: Floats) -> Floats:
    return np.divide(totals, counts, out=np.full(totals.shape, np.nan), where=counts > 0)
