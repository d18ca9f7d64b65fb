"""One-to-one assignment, and how much each of its matches can be trusted."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from keeptrack._util.jit import helper, kernel
from keeptrack.sweep.types import Floats, Indices

ROUNDING = 1e-14  # Of the costliest match.


def assign(costs: Floats) -> Indices:
    """The column of each row in the cheapest assignment of a square matrix."""
    return linear_sum_assignment(costs)[1]


def matched(costs: Floats, columns: Indices) -> Floats:
    """The cost of each row's match."""
    return costs[np.arange(len(columns)), columns]


def margins(costs: Floats, columns: Indices) -> Floats:
    """For each row, how much more the best assignment without its match costs than the best of all.

    It is 0 where an equally good assignment does without the match, and infinite for a single row.
    """
    best = assign(costs)
    exchange = np.ascontiguousarray(costs[:, best] - matched(costs, best))
    rounding = ROUNDING * np.abs(matched(costs, best)).max()
    return np.where(best == columns, _cheapest_cycles(exchange, rounding), 0.0)


@kernel
def _cheapest_cycles(exchange: Floats, rounding: float) -> Floats:
    """The cheapest cycle through each row, where `exchange[i, j]` is the cost of i taking j's column.

    Any other assignment differs from the best by such cycles, so one search replaces one solution.
    """
    size = len(exchange)
    potential = _potentials(exchange, rounding)
    cycles = np.full(size, np.inf)
    for start in range(size):
        distance = np.full(size, np.inf)
        settled = np.zeros(size, np.bool_)
        row, reached = start, 0.0
        while reached < cycles[start]:  # Dijkstra's search, until no shorter way back can exist.
            settled[row] = True
            nearest, least = start, np.inf
            for other in range(size):
                length = reached + max(exchange[row, other] + potential[row] - potential[other], 0.0)
                if other == start and row != start:
                    cycles[start] = min(cycles[start], length)
                elif not settled[other]:
                    distance[other] = min(distance[other], length)
                    if distance[other] < least:
                        nearest, least = other, distance[other]
            row, reached = nearest, least
    return cycles


@helper
def _potentials(exchange: Floats, rounding: float) -> Floats:
    """Bellman-Ford offsets that make every edge non-negative and leave each cycle's length as it is."""
    size = len(exchange)
    potential = np.zeros(size)
    for _ in range(size):
        lowered = False
        for row in range(size):
            for other in range(size):
                if potential[row] + exchange[row, other] < potential[other] - rounding:
                    potential[other], lowered = potential[row] + exchange[row, other], True
        if not lowered:
            break
    return potential
