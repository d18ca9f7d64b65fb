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

    def shows(self, maps: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Whether the maps, by their place in `days`, would have shown a hole there. Arguments broadcast."""
        rows, columns = self.grid.shape
        row_starts = (maps * rows + np.searchsorted(self.grid.lat_edges[1:-1], lat)) * columns
        first_edge = self.grid.lon_edges[0]
        shown = np.True_
        for offset in (-_MARGIN_DEG, 0, _MARGIN_DEG):
            column = np.searchsorted(
                self.grid.lon_edges[1:-1], (lon + offset - first_edge) % 360 + first_edge
            )
            shown = shown & (np.searchsorted(self.bounds, row_starts + column, side="right") % 2 == 0)
        return np.asarray(shown)
