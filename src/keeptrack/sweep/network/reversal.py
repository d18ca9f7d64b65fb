"""Motion that runs through the same clusters the other way, as after a mode's change of sign."""

import numpy as np

from keeptrack.sweep.network.visits import visits_of
from keeptrack.sweep.types import Indices

ALIGNED = 0.5  # The cosine between two net flows above which they agree, and below minus which they oppose.
ONE_WAY = 0.8  # The share of transitions, not undone by one the other way, that is a direction by itself.
SIGNIFICANT = 4.0  # In standard deviations.

Flow = dict[tuple[int, int], int]
"""The net number of passages from the lower to the higher of two clusters."""


def is_reversal(before: list[Indices], after: list[Indices]) -> bool:
    """Whether the label sequences at two values each have a direction, and the two are opposed."""
    if _cosine(_net_flow(before), _net_flow(after)) > -ALIGNED:
        return False
    return _has_direction(before) and _has_direction(after)


def _has_direction(runs: list[Indices]) -> bool:
    """A net flow that is only chance is small, or differs between the halves of a record."""
    transitions = sum(np.count_nonzero(np.diff(labels)) for labels in runs)
    passages = np.array(list(_net_flow(runs).values()))
    if np.abs(passages).sum() > ONE_WAY * transitions:
        return True
    # A random walk round a ring of that many links gets about √transitions links from its start.
    if len(passages) * (passages @ passages) < SIGNIFICANT**2 * transitions:
        return False
    earlier = _net_flow([labels[: len(labels) // 2] for labels in runs])
    later = _net_flow([labels[len(labels) // 2 :] for labels in runs])
    return _cosine(earlier, later) > ALIGNED


def _net_flow(runs: list[Indices]) -> Flow:
    flow: Flow = {}
    for labels in runs:
        visited = visits_of(labels).clusters
        base = visited.max(initial=0) + 1
        codes, counts = np.unique(visited[:-1] * base + visited[1:], return_counts=True)
        for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
            source, target = divmod(code, int(base))
            pair = (min(source, target), max(source, target))
            flow[pair] = flow.get(pair, 0) + (count if source < target else -count)
    return flow


def _cosine(first: Flow, second: Flow) -> float:
    product = sum(count * second.get(pair, 0) for pair, count in first.items())
    if not product:
        return 0.0
    return float(product / np.linalg.norm(list(first.values())) / np.linalg.norm(list(second.values())))
