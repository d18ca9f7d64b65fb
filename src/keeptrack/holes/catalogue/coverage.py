"""How well some maps showed each place, which tells a hole that was gone from one that was out of sight."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.map_range import MapRange, batches
from keeptrack.holes.catalogue.rasters import pixels_at
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.sphere.grid import Grid

GOOD_WEIGHT = 0.5
"""A look of this weight would show a hole, and roughly where it lies."""


class Coverage(NamedTuple):
    """In its methods, `maps` are places in `days`, and the arguments broadcast."""

    grid: Grid
    days: np.ndarray
    """The maps' times, ascending."""
    viewpoints: np.ndarray
    """As (viewpoint, latitude or longitude, map), and NaN where a map has fewer than others."""
    bounds: np.ndarray
    """Where unobserved runs start and stop in turn, with the pixels of all the maps counted in a row."""

    def weight(self, maps: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The weight of the look at each place, and 0 where it was not observed."""
        maps, lat, lon = np.broadcast_arrays(maps, lat, lon)
        observed = self.observed(maps, *pixels_at(self.grid, lat, lon))
        return look_weight(self.viewpoints[..., maps], lat, lon) * observed

    def shows(self, maps: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Whether the maps would have shown a hole that is centred there."""
        return self.weight(maps, lat, lon) >= GOOD_WEIGHT

    def observed(self, maps: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        height, width = self.grid.shape
        return np.searchsorted(self.bounds, (maps * height + rows) * width + columns, side="right") % 2 == 0


def coverage_of(maps: MapRange, frames: np.ndarray, known: np.ndarray | None = None) -> Coverage:
    """Of some of these maps' frames. The arguments are those of `MapRange.shapes_of`."""
    grid = maps.layout.grid
    height, width = grid.shape
    viewpoints: list[np.ndarray] = []
    bounds = []
    for some in batches(frames):
        shapes = maps.shapes_of(some, known)
        place = len(viewpoints) + np.arange(len(some)).repeat(np.diff(shapes.unseen_starts))
        row_starts = (place * height + shapes.unseen[:, 0]) * width
        bounds.append((row_starts[:, None] + shapes.unseen[:, 1:]).ravel())
        viewpoints += maps.viewpoints(some, shapes)
    return Coverage(grid, maps.days[frames - maps.span.start], stacked(viewpoints), np.concatenate(bounds))


def stacked(viewpoints: list[np.ndarray]) -> np.ndarray:
    """Each map's viewpoints in one array, as `Coverage` has them."""
    array = np.full((max([1, *map(len, viewpoints)]), 2, len(viewpoints)), np.nan)
    for place, own in enumerate(viewpoints):
        array[: len(own), :, place] = own
    return array
