"""Stage 4: give each cell to the peak that it climbs to, and find the passes between the hills."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import CELLS, COLUMNS, NOBODY, ROWS
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.presence import Landscape


class Hills(NamedTuple):
    of_cell: np.ndarray
    """The hill of each cell, or NOBODY on flat ground."""
    peaks: np.ndarray
    """The highest cell of each hill."""
    passes: list[tuple[int, int, float]]
    """Two neighbouring hills and the height of the best way between them, the highest first."""


def find_hills(landscape: Landscape) -> Hills:
    of_cell, peaks = _climb(landscape.height, landscape.side)
    one, other, heights = _borders(of_cell, landscape.height, landscape.side)
    neighbours = Pairs.of(one, other)
    highest = np.zeros(len(neighbours.first), np.int64)
    np.maximum.at(highest, neighbours.number, heights)
    return Hills(of_cell, peaks, sorted(neighbours.rows(highest), key=lambda way: -way[2]))


@kernel
def _climb(height: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell steps to the highest of its eight neighbours, and on a tie to the later one."""
    uphill, hill, peaks = np.empty(CELLS, np.int64), np.empty(CELLS, np.int64), np.empty(CELLS, np.int64)
    count = 0
    for row in range(ROWS):
        for column in range(COLUMNS):
            cell = best = row * COLUMNS + column
            hill[cell] = NOBODY
            if height[cell] <= 0:
                continue
            best_rank = height[cell] * CELLS + cell
            for near_row in range(max(row - 1, 0), min(row + 2, ROWS)):
                for near_column in ((column - 1) % COLUMNS, column, (column + 1) % COLUMNS):
                    near = near_row * COLUMNS + near_column
                    if side[near] * side[cell] >= 0:
                        best_rank = max(best_rank, height[near] * CELLS + near)
            uphill[cell] = best = best_rank % CELLS
            if best == cell:
                hill[cell], peaks[count] = count, cell
                count += 1
    for cell in range(CELLS):
        if height[cell] > 0:
            above = cell
            while hill[above] == NOBODY:
                above = uphill[above]
            hill[cell] = hill[above]
    return hill, peaks[:count]


@kernel
def _borders(
    hill: np.ndarray, height: np.ndarray, side: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each step between neighbouring cells of two hills: the two hills in order, and the lower height."""
    one, other = np.empty(4 * CELLS, np.int64), np.empty(4 * CELLS, np.int64)
    heights = np.empty(4 * CELLS, np.int64)
    count = 0
    for row in range(ROWS):
        for column in range(COLUMNS):
            cell = row * COLUMNS + column
            if hill[cell] == NOBODY:
                continue
            east, west = cell - column + (column - 1) % COLUMNS, cell - column + (column + 1) % COLUMNS
            for near in (west, east + COLUMNS, cell + COLUMNS, west + COLUMNS):
                if near >= CELLS or hill[near] == hill[cell] or hill[near] == NOBODY:
                    continue
                if side[near] * side[cell] >= 0:
                    one[count], other[count] = min(hill[cell], hill[near]), max(hill[cell], hill[near])
                    heights[count] = min(height[cell], height[near])
                    count += 1
    return one[:count], other[:count], heights[:count]
