"""The part of a map that is observed. One image shows under half of the Sun, and the rest needs no work."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.sphere.grid import Grid


class Window(NamedTuple):
    """Some rows and columns of a map, with a grid of their own in which one unobserved column is the rest."""

    rows: slice
    columns: np.ndarray
    grid: Grid
    map_shape: tuple[int, int]

    @classmethod
    def around(cls, observed: np.ndarray, grid: Grid) -> "Window":
        """The least one that holds every observed pixel, of which there must be one."""
        seen_rows, seen_columns = np.flatnonzero(observed.any(axis=1)), np.flatnonzero(observed.any(axis=0))
        south, north, width = seen_rows[0], seen_rows[-1] + 1, len(grid.lon)
        steps = seen_columns - np.append(seen_columns[-1] - width, seen_columns[:-1])
        after_gap = steps.argmax()
        count = min(width, width - steps[after_gap] + 2)
        turns, columns = np.divmod(seen_columns[after_gap] + np.arange(count), width)
        lon, edges = grid.lon[columns] + 360 * turns, grid.lon_edges[columns] + 360 * turns
        if count < width:
            lon[-1] = (edges[-1] + edges[0] + 360) / 2
        own = Grid(
            grid.lat[south:north], lon, grid.lat_edges[south : north + 1], np.append(edges, edges[0] + 360)
        )
        return cls(slice(south, north), columns, own, grid.shape)

    def cut(self, values: np.ndarray) -> np.ndarray:
        return values[self.rows].take(self.columns, axis=1)

    def paste(self, values: np.ndarray, around: float) -> np.ndarray:
        """The whole map, with this value outside the window."""
        whole = np.full(self.map_shape, around, values.dtype)
        first = self.columns[0]
        to_seam = min(len(self.columns), self.map_shape[1] - first)
        whole[self.rows, first : first + to_seam] = values[:, :to_seam]
        whole[self.rows, : len(self.columns) - to_seam] = values[:, to_seam:]
        return whole
