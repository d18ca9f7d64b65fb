"""Which places some maps showed, which tells a hole that was gone from one that was out of sight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Grid

_MARGIN_DEG = 10.0  # A hole that is centred nearer to the limb than this may well be missed.


class Coverage(NamedTuple):
    grid: Grid
    days: np.ndarray
    """The maps' times, ascending."""
    bounds: np.ndarray
    """Where unobserved runs start and stop in turn, with the pixels of all the maps counted in a row."""

    @classmethod
    def of(cls, maps: Regions, grid: Grid) -> "Coverage":
        rows, columns = grid.shape
        place = np.arange(len(maps.days)).repeat(np.diff(maps.unseen_starts))
        row_starts = (place * rows + maps.unseen[:, 0]) * columns
        return cls(grid, maps.days, (row_starts[:, None] + maps.unseen[:, 1:]).ravel())

    @classmethod
    def join(cls, parts: Sequence["Coverage"]) -> "Coverage":
        """One after the other."""
        grid = parts[0].grid
        pixels = np.cumsum([0, *(len(part.days) for part in parts)]) * np.prod(grid.shape)
        bounds = [part.bounds + before for part, before in zip(parts, pixels, strict=False)]
        return cls(grid, np.concatenate([part.days for part in parts]), np.concatenate(bounds))

    def observed(self, maps: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Whether these pixels were observed. `maps` are places in `days`. The arguments broadcast."""
        height, width = self.grid.shape
        return np.searchsorted(self.bounds, (maps * height + rows) * width + columns, side="right") % 2 == 0

    def shows(self, maps: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Whether the maps would have shown a hole that is centred there."""
        rows, edges = np.searchsorted(self.grid.lat_edges[1:-1], lat), self.grid.lon_edges
        shown = []
        for offset in (-_MARGIN_DEG, 0, _MARGIN_DEG):
            columns = np.searchsorted(edges[1:-1], (lon + offset - edges[0]) % 360 + edges[0])
            shown.append(self.observed(maps, rows, columns))
        return np.all(shown, axis=0)
