"""How a trajectory moves between clusters: what a cluster-based network model consumes."""

from typing import NamedTuple

import numpy as np

from keeptrack.sweep.types import Floats, Indices


class Transitions(NamedTuple):
    """Two (K, K) matrices, from the row's track to the column's."""

    probabilities: Floats
    """Where the trajectory goes on leaving a cluster. Rows sum to 1; a cluster never left leads to itself."""
    times: Floats
    """The mean time from the middle of one visit to the middle of the next. NaN where there is none."""


def count_transitions(labels: Indices, k: int, dt: float) -> Transitions:
    entries = np.flatnonzero(np.diff(labels, prepend=-1))
    visited, stays = labels[entries], np.diff(entries, append=len(labels))
    pairs, durations = visited[:-1] * k + visited[1:], dt * (stays[:-1] + stays[1:]) / 2

    def tally(part: slice, weights: Floats) -> Floats:
        return np.bincount(pairs[part], weights[part], k * k).reshape(k, k).astype(float)

    # The recording cuts the first and last visits short, so they time a transition only if nothing else does.
    every, whole, ones = slice(None), slice(1, -1), np.ones(len(pairs))
    counts, whole_counts = tally(every, ones), tally(whole, ones)
    times = np.where(
        whole_counts > 0,
        _ratio(tally(whole, durations), whole_counts),
        _ratio(tally(every, durations), counts),
    )
    return Transitions(_normalised(counts), times)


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
