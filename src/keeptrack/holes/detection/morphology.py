"""Growing and closing sets of pixels, with longitude periodic."""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.detection.smoothing import lon_reaches
from keeptrack.holes.sphere.grid import Grid

_SAME_DEG = 1e-4


def grow(seeds: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Number from 1 the connected areas of allowed pixels that hold a seed. Diagonal neighbours connect."""
    regions = np.negative(allowed, dtype=np.int32, order="C")
    _flood(regions, np.flatnonzero(seeds & allowed), np.empty((np.count_nonzero(allowed), 2), np.int32))
    return np.maximum(regions, np.int32(0), out=regions)


@kernel
def _flood(regions: np.ndarray, seeds: np.ndarray, stack: np.ndarray) -> None:
    """Number the areas of −1 that hold one of the flat indices, a stretch of a row at a time."""
    rows, columns = regions.shape
    count = 0
    for index in range(len(seeds)):
        row, column = seeds[index] // columns, seeds[index] % columns
        if regions[row, column] >= 0:
            continue
        count += 1
        regions[row, column] = count
        stack[0, 0], stack[0, 1], waiting = row, column, 1
        while waiting:
            waiting -= 1
            row, first = stack[waiting, 0], stack[waiting, 1]
            last = first
            # Negative columns count back from the end, which takes a stretch across the seam.
            while regions[row, first - 1] < 0:
                first -= 1
                regions[row, first] = count
            while regions[row, last + 1 - columns] < 0:
                last += 1
                regions[row, last - columns] = count
            for near_row in (row - 1, row + 1):
                if not 0 <= near_row < rows:
                    continue
                was_open = False
                for place in range(first - 1, last + 2):
                    column = place - columns if place >= columns else place
                    is_open = regions[near_row, column] < 0
                    if is_open and not was_open:
                        regions[near_row, column] = count
                        stack[waiting, 0], stack[waiting, 1] = near_row, column % columns
                        waiting += 1
                    was_open = is_open


def close(sets: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    """Fill bright points and narrow inlets: widen the sets, then shrink them by as much.

    Each bit of the bytes in `sets` is a set of its own. The window is the one that `smooth` has.
    """
    if reach_deg == 0:
        return sets
    reaches = lon_reaches(grid, reach_deg) - _SAME_DEG
    ends = np.add.outer(grid.lat, (_SAME_DEG - reach_deg, reach_deg - _SAME_DEG))
    end_rows = np.searchsorted(grid.lat_edges[1:-1], ends)

    def widened(bits: np.ndarray) -> np.ndarray:
        wider = np.zeros(grid.shape, np.uint8)
        _widen(wider, bits.copy(), bits, grid.lon, grid.lon_edges, reaches, end_rows)
        return wider

    return sets | ~widened(~widened(np.ascontiguousarray(sets)))


@kernel
def _widen(
    wider: np.ndarray,
    along_rows: np.ndarray,
    bits: np.ndarray,
    lon: np.ndarray,
    edges: np.ndarray,
    reaches: np.ndarray,
    end_rows: np.ndarray,
) -> None:
    """Spread bits both ways from wherever they change along a row, and then over the neighbouring rows."""
    rows, columns = bits.shape
    for row in range(rows):
        before = bits[row, columns - 1]
        for column in range(columns):
            after = bits[row, column]
            if after == before:
                continue
            for step in (1, -1):
                near, turns = column + (step - 1) // 2, 0
                while True:
                    if near < 0 or near == columns:
                        near, turns = near - step * columns, turns + step
                    if step * (lon[near] + 360 * turns - edges[column]) >= reaches[row]:
                        break
                    along_rows[row, near] |= before | after
                    near += step
            before = after
    for row in range(rows):
        for near_row in range(end_rows[row, 0], end_rows[row, 1] + 1):
            for column in range(columns):
                wider[row, column] |= along_rows[near_row, column]
