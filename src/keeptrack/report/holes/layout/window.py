"""A catalogue's maps as pictures of one size, even in latitude and longitude whatever the grid."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Layout
from keeptrack.report.holes.layout.strips import UNOBSERVED, Strips

COLUMNS, ROWS = 720, 360

_GRID_PIXELS_AT_ONCE = 8_000_000
_MAPS_AT_ONCE = 64
_NUDGE_DEG = 1e-6  # Settles centres that fall on an edge the same way everywhere.


class Batch(NamedTuple):
    """A few of a catalogue's maps."""

    indices: np.ndarray
    """Their places in the catalogue."""
    strips: Strips
    viewpoints: list[np.ndarray]


class Window:
    """The part of the Sun that a catalogue covers, in square pixels with north at the top."""

    def __init__(self, catalogue: Catalogue) -> None:
        check_has_maps(catalogue)
        self.catalogue = catalogue
        self.extent = _extent(catalogue.layout)
        """The least and greatest longitude, then latitude. Across the seam, longitude runs on past 360°."""
        first_lon, last_lon, south, north = self.extent
        pixel_deg = max((last_lon - first_lon) / COLUMNS, (north - south) / ROWS)
        self.layout = Layout(_centres(north, south, pixel_deg), _centres(first_lon, last_lon, pixel_deg))
        self.shape = len(self.layout.lat), len(self.layout.lon)

        grid = catalogue.layout.grid
        self._row_at_edge = np.searchsorted(-self.layout.lat - _NUDGE_DEG, -grid.lat_edges)
        turns = [
            np.searchsorted(self.layout.lon + _NUDGE_DEG, grid.lon_edges + turn) for turn in (-360, 0, 360)
        ]
        self._column_at_edge = [columns for columns in turns if columns[0] < columns[-1]]

    @property
    def coarser_than_grid(self) -> bool:
        layout = self.catalogue.layout
        columns = int(np.count_nonzero(layout.columns >= 0))
        return self.shape[0] < len(layout.lat) or self.shape[1] < columns

    def strips(self, indices: np.ndarray) -> Strips:
        """The catalogue's maps at these ascending places."""
        return self._strips(self.catalogue.shapes_of(self.catalogue.span.start + indices))

    def batches(self, indices: np.ndarray) -> Iterator[Batch]:
        """Like `strips`, a few maps at a time."""
        rows, columns = self.catalogue.layout.grid.shape
        size = int(np.clip(_GRID_PIXELS_AT_ONCE // (rows * columns), 1, _MAPS_AT_ONCE))
        for start in range(0, len(indices), size):
            some = indices[start : start + size]
            frames = self.catalogue.span.start + some
            shapes = self.catalogue.shapes_of(frames)
            yield Batch(some, self._strips(shapes), self.catalogue.viewpoints(frames, shapes))

    def _strips(self, shapes: Regions) -> Strips:
        maps = np.arange(len(shapes.days))
        regions = np.arange(len(shapes.table)).repeat(np.diff(shapes.run_starts))
        map_of_region = maps.repeat(np.diff(shapes.region_starts))
        unseen = len(shapes.unseen)

        pictures = np.concatenate([map_of_region[regions], maps.repeat(np.diff(shapes.unseen_starts))])
        ids = np.concatenate([shapes.table["id"][regions], np.full(unseen, UNOBSERVED)])
        pieces = np.concatenate([regions, np.zeros(unseen, int)])
        run, starts, stops = self._drawn(np.concatenate([shapes.runs, shapes.unseen]), pictures)
        return Strips((len(maps), *self.shape), starts, stops, ids[run], pieces[run])

    def _drawn(self, runs: np.ndarray, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The run, start and stop of every strip. A run gives one in each row of pixels that it covers."""
        top, bottom = self._row_at_edge[runs[:, 0] + 1], self._row_at_edge[runs[:, 0]]
        heights = bottom - top
        run = np.arange(len(runs)).repeat(heights)
        rows_above = np.arange(len(run)) - (heights.cumsum() - heights)[run]
        row_starts = (pictures[run] * self.shape[0] + top[run] + rows_above) * self.shape[1]

        first, last = runs[run, 1], runs[run, 2]
        starts = np.concatenate([row_starts + columns[first] for columns in self._column_at_edge])
        stops = np.concatenate([row_starts + columns[last] for columns in self._column_at_edge])
        drawn = np.flatnonzero(starts < stops)
        drawn = drawn[np.argsort(starts[drawn], kind="stable")]
        return np.tile(run, len(self._column_at_edge))[drawn], starts[drawn], stops[drawn]


def _extent(layout: Layout) -> tuple[float, float, float, float]:
    grid = layout.grid
    first_lon, width = 0.0, 360.0
    for gap in np.flatnonzero(layout.columns < 0):
        gap_start, gap_end = grid.lon_edges[gap : gap + 2]
        first_lon = (gap_end + _NUDGE_DEG) % 360 - _NUDGE_DEG
        width = 360 - (gap_end - gap_start)
    return float(first_lon), float(first_lon + width), float(grid.lat_edges[0]), float(grid.lat_edges[-1])


def _centres(first: float, last: float, pixel_deg: float) -> np.ndarray:
    count = max(2, round(abs(last - first) / pixel_deg))
    return first + (np.arange(count) + 0.5) * (last - first) / count


def check_has_maps(catalogue: Catalogue) -> None:
    if not len(catalogue):
        raise InputError(f"{name_of(catalogue)} holds no map yet. Track some maps into it first.")


def name_of(catalogue: Catalogue) -> str:
    """What to call a catalogue in a message."""
    return str(catalogue.path or "the catalogue in memory")
