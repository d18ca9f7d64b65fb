"""A map's pixels gathered into cells of about 2°, on which whatever varies slowly is worked out."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.sphere.grid import SAME_DEG, Grid

CELL_DEG = 2.0


class Cells(NamedTuple):
    """Each cell is a block of whole pixels, so a map that is coarser already stays as it is."""

    grid: Grid
    pixels: Grid
    rows: np.ndarray
    """For each row of pixels, its row of cells."""
    columns: np.ndarray

    @classmethod
    def of(cls, pixels: Grid) -> "Cells":
        rows, lat, lat_edges = _gather(pixels.lat, pixels.lat_edges)
        columns, lon, lon_edges = _gather(pixels.lon, pixels.lon_edges)
        return cls(Grid(lat, lon, lat_edges, lon_edges), pixels, rows, columns)

    def average(self, values: np.ndarray) -> np.ndarray:
        """The mean of each cell's observed pixels; NaN without any."""
        sums, counts = np.zeros((2, *self.grid.shape), np.float32)
        _add_up(sums, counts, values, self.rows, self.columns)
        with np.errstate(invalid="ignore"):
            return sums / counts

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Bilinearly to the pixels, from the observed cells among the four around each."""
        lat, lon = self.grid.lat, self.grid.lon
        ring = np.concatenate([lon[-1:] - 360, lon, lon[:1] + 360])
        rows = np.interp(self.pixels.lat, lat, np.arange(len(lat)))
        columns = np.interp(self.pixels.lon, ring, np.arange(-1, len(lon) + 1))
        west = np.floor(columns).astype(np.intp)
        known = ~np.isnan(values)
        both = np.array([np.where(known, values, 0), known], np.float32)
        share = (columns - west).astype(np.float32)
        both = both.take(west, 2, mode="wrap") * (1 - share) + both.take(west + 1, 2, mode="wrap") * share
        result = np.empty(self.pixels.shape, np.float32)
        _between_rows(result, both[0], both[1], rows)
        return result


def _gather(centres: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Along one axis: the cell of each pixel, and the cells' centres and edges."""
    starts = np.diff((centres + SAME_DEG) // CELL_DEG, prepend=-np.inf) > 0
    cells = np.cumsum(starts) - 1
    return cells, np.bincount(cells, centres) / np.bincount(cells), edges[np.append(starts, True)]


@kernel
def _add_up(
    sums: np.ndarray, counts: np.ndarray, values: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            if not np.isnan(values[row, column]):
                sums[rows[row], columns[column]] += values[row, column]
                counts[rows[row], columns[column]] += 1


@kernel
def _between_rows(result: np.ndarray, sums: np.ndarray, weights: np.ndarray, places: np.ndarray) -> None:
    """Each row of the result is the ratio of `sums` to `weights` at a fractional row."""
    for row in range(len(result)):
        south = int(places[row])
        north = min(south + 1, len(sums) - 1)
        share = np.float32(places[row] - south)
        rest = np.float32(1) - share
        for column in range(result.shape[1]):
            total = rest * sums[south, column] + share * sums[north, column]
            result[row, column] = total / (rest * weights[south, column] + share * weights[north, column])
