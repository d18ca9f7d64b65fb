"""The 2° cells on which holes are remembered. A map of cells is flat, row by row from the south."""

import math

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.regions.priors import CAP_LAT_DEG
from keeptrack.holes.sphere.grid import Grid

CELL_DEG = 2.0
ROWS, COLUMNS = 90, 180
CELLS = ROWS * COLUMNS

_EDGE_SINES = np.sin(np.radians(np.linspace(-90, 90, ROWS + 1)))
_EDGE_DECIMALS = 4  # A pixel's edge that meets a cell's to single precision must leave no sliver.

ROW_LAT = CELL_DEG * (np.arange(ROWS) + 0.5) - 90
COLUMN_LON = CELL_DEG * (np.arange(COLUMNS) + 0.5)
LAT = ROW_LAT.repeat(COLUMNS)
AREA_SR = np.radians(CELL_DEG) * np.diff(_EDGE_SINES).repeat(COLUMNS)
EVERYWHERE = np.ones(CELLS)
"""The weight of a look at the whole Sun."""


def direction(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Unit vectors, with x, y and z along the first axis."""
    lat, lon = np.radians(lat), np.radians(lon)
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


DIRECTION = direction(LAT, np.tile(COLUMN_LON, ROWS))


def centroids(labels: np.ndarray, cells: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each label below `size`, the latitude and longitude of the weighted centre of its cells."""
    x, y, z = (weighted_sums(labels, cells, weights, axis, size) for axis in DIRECTION)
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T


@kernel
def weighted_sums(
    labels: np.ndarray, cells: np.ndarray, weights: np.ndarray, values: np.ndarray, size: int
) -> np.ndarray:
    """For each label below `size`, the weighted sum of a map's `values` over the cells listed for it."""
    sums, total = np.zeros(size), 0.0
    for entry in range(len(cells)):
        total += weights[entry] * values[np.uint64(cells[entry])]
        if entry + 1 == len(cells) or labels[entry + 1] != labels[entry]:  # A stretch at a time is faster.
            sums[labels[entry]] += total
            total = 0.0
    return sums


def radius_deg(area_sr: float) -> float:
    """That of a disc with this area."""
    return math.degrees(math.sqrt(area_sr / math.pi))


def greatest(labels: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """For each label below `size`, the greatest of its values, or 0."""
    found = np.zeros(size, values.dtype)
    np.maximum.at(found, labels, values)
    return found


class Cells:
    """How the pixels of one grid lie on the cells."""

    def __init__(self, grid: Grid) -> None:
        sines = np.sin(np.radians(grid.lat_edges.round(_EDGE_DECIMALS)))
        shared = np.minimum(sines[1:, None], _EDGE_SINES[1:]) - np.maximum(sines[:-1, None], _EDGE_SINES[:-1])
        self._row_shares = np.maximum(shared, 0) / np.diff(_EDGE_SINES)
        self._first_rows = (self._row_shares > 0).argmax(axis=1)
        self._edges = (grid.lon_edges / CELL_DEG).round(_EDGE_DECIMALS)
        self._on_the_map = self._row_shares.sum(axis=0).round(_EDGE_DECIMALS).repeat(COLUMNS)
        if self._on_the_map.min() == 1:
            self._on_the_map = EVERYWHERE
        self._row_starts = np.minimum((grid.lat + 90) // CELL_DEG, ROWS - 1).astype(np.int64) * COLUMNS
        self.row_is_polar = np.abs(grid.lat) > CAP_LAT_DEG
        self._columns = (grid.lon // CELL_DEG).astype(np.int64) % COLUMNS

    def cover(self, runs: np.ndarray) -> np.ndarray:
        """The share of each cell that the runs cover."""
        return _coarsen(runs, self._first_rows, self._row_shares, self._edges)

    def under(self, runs: np.ndarray) -> np.ndarray:
        """The cells that the runs touch."""
        return np.flatnonzero(self.cover(runs) > 0)

    def weight(self, unseen: np.ndarray, viewpoints: np.ndarray) -> np.ndarray:
        """The weight of a look at each cell, for a map with these unobserved runs."""
        weight = self._on_the_map
        if len(unseen):
            weight = (weight - self.cover(unseen)).round(_EDGE_DECIMALS - 1)
        if len(viewpoints):
            weight = weight * look_weight(viewpoints, ROW_LAT[:, None], COLUMN_LON).ravel()
        return weight

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """The cell under the centre of each of these pixels of a flattened map."""
        rows, columns = np.divmod(pixels, len(self._columns))
        return self._row_starts[rows] + self._columns[columns]

    def cut(self, runs: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut runs where the owner of the cells under them changes.

        Returns the shorter runs, the place in `runs` that each came from, and the owner of each.
        """
        return _cut(runs, owners, self._row_starts, self._columns)


@kernel
def _coarsen(
    runs: np.ndarray, first_rows: np.ndarray, row_shares: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    cover = np.zeros(CELLS)
    for run in range(len(runs)):
        pixel_row, east, west = runs[run, 0], edges[runs[run, 1]], edges[runs[run, 2]]
        row = first_rows[pixel_row]
        while row < ROWS and row_shares[pixel_row, row] > 0:
            for column in range(int(np.floor(east)), int(np.ceil(west))):
                width = min(west, column + 1.0) - max(east, column + 0.0)
                cover[row * COLUMNS + column % COLUMNS] += width * row_shares[pixel_row, row]
            row += 1
    return cover


@kernel
def _cut(
    runs: np.ndarray, owners: np.ndarray, row_starts: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 0
    for run in range(len(runs)):
        most += min(runs[run, 2] - runs[run, 1], COLUMNS + 1)
    parts = np.empty((most, 3), np.int16)
    sources, part_owners = np.empty(most, np.int64), np.empty(most, np.int64)
    count = 0
    for run in range(len(runs)):
        row, column, stop = runs[run, 0], np.int64(runs[run, 1]), runs[run, 2]
        while column < stop:
            start, owner = column, owners[row_starts[row] + columns[column]]
            while column < stop and owners[row_starts[row] + columns[column]] == owner:
                column += 1
            parts[count, 0], parts[count, 1], parts[count, 2] = row, start, column
            sources[count], part_owners[count] = run, owner
            count += 1
    return parts[:count], sources[:count], part_owners[:count]
