"""Grey-scale reconstruction and closing, with longitude periodic.

Both treat every level alike: the result above a level is what the same operation on sets gives.
"""

import numpy as np

from keeptrack._util.jit import inlined, kernel
from keeptrack.holes.detection.smoothing import lon_reaches
from keeptrack.holes.sphere.grid import SAME_DEG, Grid


def reconstruct(seeds: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Hysteresis at every level: the highest at which a path within `limits` joins each pixel to a seed.

    Diagonal neighbours connect. Both are integers of one type.
    """
    levels = np.minimum(seeds, limits, order="C")
    _spread(levels, np.ascontiguousarray(limits), np.ones(len(levels), bool), np.empty_like(levels[0]))
    return levels


def label(mask: np.ndarray) -> np.ndarray:
    """A number above 0 for each connected area."""
    numbers = np.cumsum(mask, dtype=np.int32).reshape(mask.shape)
    return reconstruct(numbers, mask * numbers.max())


@kernel
def _spread(levels: np.ndarray, limits: np.ndarray, stale: np.ndarray, reached: np.ndarray) -> None:
    """Sweep north and south in turn, over the rows that are stale because a neighbour rose."""
    rows, columns = levels.shape
    northwards = True
    while stale.any():
        for step in range(rows):
            row = step if northwards else rows - 1 - step
            if not stale[row]:
                continue
            south, north = max(row - 1, 0), min(row + 1, rows - 1)
            for column in range(columns):
                reached[column] = max(levels[south, column], levels[row, column], levels[north, column])
            if _spread_along(levels[row], limits[row], reached):
                stale[south] = stale[north] = True
            else:
                stale[row] = False
        northwards = not northwards


@inlined
def _spread_along(line: np.ndarray, limits: np.ndarray, reached: np.ndarray) -> bool:
    """Raise one row from what is `reached` beside it, eastwards and back. Tells whether it rose."""
    columns, rose = len(line), False
    carried = reached[columns - 1]
    for column in range(columns):
        level = min(max(carried, reached[column]), limits[column])
        rose |= level > line[column]
        line[column], carried = level, max(level, reached[column])
    carried = reached[0]
    for column in range(columns - 1, -1, -1):
        level = min(max(carried, line[column]), limits[column])
        rose |= level > line[column]
        line[column], carried = level, max(level, reached[column])
    return rose


def close(levels: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    """Fill bright points and narrow inlets: the greatest level in each window, and then the least of those.

    The window is the one that `smooth` has, and levels are bytes.
    """
    if reach_deg == 0:
        return levels
    reaches = (lon_reaches(grid, reach_deg) - SAME_DEG).astype(np.float32)
    ends = np.add.outer(grid.lat, (SAME_DEG - reach_deg, reach_deg - SAME_DEG))
    end_rows = np.searchsorted(grid.lat_edges[1:-1], ends)
    lon = np.concatenate([grid.lon, grid.lon + 360], dtype=np.float32)
    edges = np.concatenate([grid.lon_edges[:-1], grid.lon_edges + 360], dtype=np.float32)

    def dilated(values: np.ndarray) -> np.ndarray:
        result, along_rows = np.zeros_like(values), np.tile(values, 2)
        _dilate(result, along_rows, along_rows.copy(), lon, edges, reaches, end_rows)
        return result

    return np.maximum(levels, ~dilated(~dilated(levels)))


@kernel
def _dilate(
    result: np.ndarray,
    along_rows: np.ndarray,
    values: np.ndarray,
    lon: np.ndarray,
    edges: np.ndarray,
    reaches: np.ndarray,
    end_rows: np.ndarray,
) -> None:
    """Along the rows, and then over neighbouring rows. All but `result` span two turns."""
    rows, columns = result.shape
    for row in range(rows):
        for step in range(1, columns):
            ahead, behind = slice(step, step + columns), slice(columns - step, 2 * columns - step)
            line, reach = along_rows[row, :columns], reaches[row]
            east = _take_greater(line, values[row, ahead], edges[ahead], lon[:columns], reach)
            next_edges = edges[columns - step + 1 :]
            west = _take_greater(line, values[row, behind], lon[columns:], next_edges, reach)
            if not (east or west):
                break
    for row in range(rows):
        for near_row in range(end_rows[row, 0], end_rows[row, 1] + 1):
            for column in range(columns):
                result[row, column] = max(result[row, column], along_rows[near_row, column])


@inlined
def _take_greater(
    line: np.ndarray, others: np.ndarray, east: np.ndarray, west: np.ndarray, reach: float
) -> bool:
    """Raise `line` to `others` wherever `east` lies within reach of `west`. Tells if it does anywhere."""
    any_within = False
    for column in range(len(line)):
        within = east[column] - west[column] < reach
        line[column] = max(line[column], np.uint8(others[column] * within))
        any_within |= within
    return any_within
