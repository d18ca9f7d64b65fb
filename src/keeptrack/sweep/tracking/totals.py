"""The cost of the best assignment for a stack of matrices, in one call that leaves other threads free.

The method is Jonker and Volgenant's: column prices, then a shortest augmenting path for each unmatched row.
"""

import numpy as np

from keeptrack._util.jit import helper, inlined, kernel
from keeptrack.sweep.types import Floats, Indices


@kernel
def least_totals(stack: Floats) -> Floats:
    """The least total of a one-to-one assignment in each finite matrix of an (m, K, K) stack."""
    totals = np.zeros(len(stack))
    size = stack.shape[1]
    for index in range(len(stack)):
        costs = stack[index]
        prices, favourites = _column_minima(costs)
        row_of, column_of = np.full(size, -1), np.full(size, -1)
        for column, row in enumerate(favourites):
            if column_of[row] < 0:
                row_of[column], column_of[row] = row, column
        for row in range(size):
            if column_of[row] < 0:
                _augment(costs, row, prices, row_of, column_of)
        for row in range(size):
            totals[index] += costs[row, column_of[row]]
    return totals


@helper
def _column_minima(costs: Floats) -> tuple[Floats, Indices]:
    least, rows = np.full(len(costs), np.inf), np.zeros(len(costs), np.intp)
    free = np.zeros(len(costs))
    for row in range(len(costs)):
        _relax(costs, row, 0.0, free, least, rows)
    return least, rows


@helper
def _augment(costs: Floats, start: int, prices: Floats, row_of: Indices, column_of: Indices) -> None:
    """Match row `start` by Dijkstra's search for the nearest free column, and keep the prices optimal."""
    size = len(costs)
    distances, sources, settled = np.full(size, np.inf), np.empty(size, np.intp), np.full(size, np.inf)
    open_prices = prices.copy()  # A price of −∞ keeps a settled column out of the search without a branch.
    row, offset = start, 0.0
    while True:
        _relax(costs, row, offset, open_prices, distances, sources)
        column = _smallest(distances)
        reached = settled[column] = distances[column]
        distances[column], open_prices[column] = np.inf, -np.inf
        row = row_of[column]
        if row < 0:
            break
        offset = reached - (costs[row, column] - prices[column])
    for other in range(size):
        prices[other] += min(settled[other] - reached, 0.0)
    while column >= 0:
        row = row_of[column] = sources[column]
        column_of[row], column = column, column_of[row]


@inlined
def _relax(costs: Floats, row: int, offset: float, prices: Floats, least: Floats, sources: Indices) -> None:
    for column in range(len(least)):
        length = offset + (costs[row, column] - prices[column])
        shorter = length < least[column]
        sources[column] = row if shorter else sources[column]
        least[column] = length if shorter else least[column]


@inlined
def _smallest(distances: Floats) -> int:
    """`argmin`, several times faster: non-negative floats sort as their bits do, and integers vectorise."""
    bits = distances.view(np.int64)
    least = bits[0]
    for column in range(len(bits)):
        least = min(least, bits[column])
    found = 0
    for column in range(len(bits)):
        found = max(found, column if bits[column] == least else 0)
    return found
