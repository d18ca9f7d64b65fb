"""The coarse grid on which holes are remembered. A map of cells is flat, row by row from the south."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel, leaf
from keeptrack.holes.sphere.grid import Grid

CELL_DEG = 2.0
ROWS, COLUMNS = 90, 180
CELLS = ROWS * COLUMNS
NOBODY = -1
"""In a map of owners, the cells that belong to no hole."""

_EDGE_SINES = np.sin(np.radians(np.linspace(-90, 90, ROWS + 1)))
_EDGE_DECIMALS = 4  # A pixel's edge that meets a cell's to single precision must leave no sliver.

ROW_LAT = CELL_DEG * (np.arange(ROWS) + 0.5) - 90
LAT = ROW_LAT.repeat(COLUMNS)
COLUMN = np.tile(np.arange(COLUMNS), ROWS)
LON = CELL_DEG * (COLUMN + 0.5)
AREA_SR = np.radians(CELL_DEG) * np.diff(_EDGE_SINES).repeat(COLUMNS)
WHOLE_SUN = np.ones(CELLS)
"""What a complete map shows of each cell."""


def direction(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Unit vectors, with x, y and z along the first axis."""
    lat, lon = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


DIRECTION = direction(LAT, LON)


def cells_within(lat: float, lon: float, radius_deg: float) -> np.ndarray:
    """The cells whose centres lie within this distance of a point."""
    first, last = ROW_LAT.searchsorted([lat - radius_deg, lat + radius_deg]) * COLUMNS
    cosines = (DIRECTION[:, first:last] * direction(np.array([lat]), np.array([lon]))).sum(axis=0)
    return first + np.flatnonzero(cosines > np.cos(np.radians(radius_deg)))


def shifted(cells: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The cells that lie `steps` columns further west."""
    columns = COLUMN[cells]
    return cells - columns + COLUMN[columns + steps % COLUMNS]


@kernel
def sum_by_owner(
    owners: np.ndarray, cells: np.ndarray, weights: np.ndarray, values: np.ndarray, count: int
) -> np.ndarray:
    """For each of `count` owners, the weighted sum of a map's `values` over the cells listed for it."""
    sums = np.zeros(count)
    entry = 0
    while entry < len(cells):
        owner, total = owners[entry], 0.0
        while entry < len(cells) and owners[entry] == owner:  # Summing a stretch at a time is much faster.
            total += weights[entry] * values[np.uint64(cells[entry])]
            entry += 1
        sums[owner] += total
    return sums


@kernel
def _sum_directions(
    owners: np.ndarray, cells: np.ndarray, weights: np.ndarray, directions: np.ndarray, count: int
) -> np.ndarray:
    """`sum_by_owner` for three maps in one pass."""
    sums, entry = np.zeros((3, count)), 0
    while entry < len(cells):
        owner, x, y, z = owners[entry], 0.0, 0.0, 0.0
        while entry < len(cells) and owners[entry] == owner:
            cell, weight = np.uint64(cells[entry]), weights[entry]
            x += weight * directions[0, cell]
            y += weight * directions[1, cell]
            z += weight * directions[2, cell]
            entry += 1
        sums[0, owner] += x
        sums[1, owner] += y
        sums[2, owner] += z
    return sums


def centroids(
    owners: np.ndarray, cells: np.ndarray, weights: np.ndarray, count: int
) -> tuple[list[float], list[float]]:
    """The latitude and longitude of the weighted centre of each owner's cells."""
    x, y, z = _sum_directions(owners, cells, weights, DIRECTION, count)
    return np.degrees(np.arctan2(z, np.hypot(x, y))).tolist(), np.degrees(np.arctan2(y, x)).tolist()


class View(NamedTuple):
    """One map on the cells."""

    cover: np.ndarray
    """The share of each cell that is hole."""
    seen: np.ndarray
    """The share of each cell that is observed."""
    sign: np.ndarray | None = None
    """The polarity of each cell's hole where that is clear, and otherwise 0. None without a field."""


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
            self._on_the_map = WHOLE_SUN
        self._row_starts = np.minimum((grid.lat + 90) // CELL_DEG, ROWS - 1).astype(np.int64) * COLUMNS
        self._columns = (grid.lon // CELL_DEG).astype(np.int64) % COLUMNS

    def cover(self, runs: np.ndarray) -> np.ndarray:
        """The share of each cell that the runs cover."""
        return _coarsen(runs, self._first_rows, self._row_shares, self._edges)

    def seen(self, unseen: np.ndarray) -> np.ndarray:
        """The share of each cell that a map with these unobserved runs shows."""
        if not len(unseen):
            return self._on_the_map
        return (self._on_the_map - self.cover(unseen)).round(_EDGE_DECIMALS - 1)

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """The cell under the centre of each of these pixels of a flattened map."""
        rows, columns = np.divmod(pixels, len(self._columns))
        return self._row_starts[rows] + self._columns[columns]

    def cut(self, runs: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut runs where the owner of the cells under them changes.

        Returns the shorter runs, the place in `runs` that each came from, and the owner of each.
        """
        return _cut(runs, owners, self._row_starts, self._columns)


@leaf
def _wrapped(column: int) -> int:
    """Dividing is slow, and only the columns at the seam need it."""
    return column if 0 <= column < COLUMNS else column % COLUMNS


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
                cover[row * COLUMNS + _wrapped(column)] += width * row_shares[pixel_row, row]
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
