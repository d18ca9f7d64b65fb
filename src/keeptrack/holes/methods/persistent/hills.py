"""Stage 5: give each cell to the peak that it climbs to, and find the passes between the hills."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import CELLS, COLUMNS, NOBODY, ROWS
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.terrain import Landscape

_CELL_BITS = CELLS.bit_length()
_CELL_NUMBERS = np.arange(CELLS, dtype=np.int32)


class Hills(NamedTuple):
    of_cell: np.ndarray
    """The hill of each cell, or NOBODY on flat ground."""
    peaks: np.ndarray
    """The highest cell of each hill."""
    passes: list[tuple[int, int, float]]
    """Two neighbouring hills and the height of the best way between them, the highest first."""


def find_hills(landscape: Landscape) -> Hills:
    of_cell, peaks = _climb(_uphill(landscape))
    one, other, heights = steps_between(of_cell, landscape.height, landscape.side)
    neighbours = Pairs.of(one, other)
    highest = np.zeros(len(neighbours.first), np.int64)
    np.maximum.at(highest, neighbours.number, heights)
    return Hills(of_cell, peaks, sorted(neighbours.rows(highest), key=lambda way: -way[2]))


def _uphill(landscape: Landscape) -> np.ndarray:
    """For each cell the highest of it and its eight neighbours, the later on a tie. NOBODY on flat ground."""
    ranks = (landscape.height << _CELL_BITS) | _CELL_NUMBERS
    best = _greatest_around(ranks)
    if landscape.side.any():
        for side in (-1, 1):
            within_reach = ranks * (landscape.side != -side)
            np.copyto(best, _greatest_around(within_reach), where=landscape.side == side)
    return np.where(landscape.height > 0, best & (2**_CELL_BITS - 1), np.int32(NOBODY))


def _greatest_around(values: np.ndarray) -> np.ndarray:
    """The greatest in the 3 × 3 cells round each."""
    rows = values.reshape(ROWS, COLUMNS)
    wrapped = np.concatenate([rows[:, -1:], rows, rows[:, :1]], axis=1)
    along = np.maximum(np.maximum(wrapped[:, :-2], wrapped[:, 2:]), rows)
    stacked = np.concatenate([along[:1], along, along[-1:]])
    return np.maximum(np.maximum(stacked[:-2], stacked[2:]), along).ravel()


@kernel
def _climb(uphill: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the peaks, and follow each cell's way up until it meets a cell whose hill is known."""
    hill, peaks = np.empty(CELLS, np.int64), np.empty(CELLS, np.int64)
    count = 0
    for cell in range(CELLS):
        hill[cell] = NOBODY
        if uphill[cell] == cell:
            hill[cell], peaks[count] = count, cell
            count += 1
    for cell in range(CELLS):
        if uphill[cell] == NOBODY:
            continue
        known = below = cell
        while hill[known] == NOBODY:
            known = uphill[known]
        while below != known:
            hill[below] = hill[known]
            below = uphill[below]
    return hill, peaks[:count]


@kernel
def steps_between(
    hill: np.ndarray, height: np.ndarray, side: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each step between neighbouring cells of two hills: the hills in order, and the lower cell's height."""
    one, other = np.empty(4 * CELLS, np.int64), np.empty(4 * CELLS, np.int64)
    heights = np.empty(4 * CELLS, np.int64)
    count = 0
    for row in range(ROWS):
        for column in range(COLUMNS):
            cell = row * COLUMNS + column
            if hill[cell] == NOBODY:
                continue
            east = cell - 1 + COLUMNS * (column == 0)
            west = cell + 1 - COLUMNS * (column == COLUMNS - 1)
            if row < ROWS - 1:  # Most cells lie well inside their hill, and this is the quick way to tell.
                own, above = hill[cell], hill[cell + COLUMNS]
                if own == hill[west] and own == above == hill[east + COLUMNS] == hill[west + COLUMNS]:
                    continue
            for near in (west, east + COLUMNS, cell + COLUMNS, west + COLUMNS):
                if near >= CELLS or hill[near] == hill[cell] or hill[near] == NOBODY:
                    continue
                if side[near] * side[cell] >= 0:
                    one[count], other[count] = min(hill[cell], hill[near]), max(hill[cell], hill[near])
                    heights[count] = min(height[cell], height[near])
                    count += 1
    return one[:count], other[:count], heights[:count]
