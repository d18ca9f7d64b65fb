"""A catalogue's maps as pictures of one size, even in latitude and longitude whatever the grid."""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.rasters import paint_labels, paint_observed
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.readers import read_maps
from keeptrack.holes.readers.magnetograms import nearest_in_time
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import cells_under, nearest

COLUMNS, ROWS = 720, 360
MAX_LABELS = 60
EUV_MAX_HOURS = 24
UNOBSERVED = -1

_ROOM_FOR_LABEL = 9  # Pixels from the label to the nearest edge.


class Label(NamedTuple):
    id: int
    lon: float
    lat: float
    fits: bool
    """Whether the hole is large enough to be seen behind its label."""


class Window:
    """The part of the Sun that a catalogue covers, in square pixels with north at the top."""

    def __init__(self, catalogue: Catalogue) -> None:
        check_has_maps(catalogue)
        self.catalogue, grid = catalogue, catalogue.layout.grid
        west, east, south, north = 0.0, 360.0, grid.lat_edges[0], grid.lat_edges[-1]
        for gap in np.flatnonzero(catalogue.layout.columns < 0):
            west = (grid.lon_edges[gap + 1] + 1e-6) % 360 - 1e-6
            east = west + 360 - (grid.lon_edges[gap + 1] - grid.lon_edges[gap])
        self.extent = float(west), float(east), float(south), float(north)
        self.pixel_deg = max((east - west) / COLUMNS, (north - south) / ROWS)
        self.layout = Layout(self._centres(north, south), self._centres(west, east))

        rows, columns = cells_under(Layout(grid.lat, grid.lon), self.layout.lat, self.layout.lon)
        self._rows, self._row_of_pixel = np.unique(rows, return_inverse=True)
        self._columns, self._column_of_pixel = np.unique(columns, return_inverse=True)
        self._sampled = grid._replace(lat=grid.lat[self._rows], lon=grid.lon[self._columns])

    @property
    def coarser_than_grid(self) -> bool:
        layout = self.catalogue.layout
        return len(self._rows) < len(layout.lat) or len(self._columns) < int((layout.columns >= 0).sum())

    def picture(self, index: int) -> np.ndarray:
        """The IDs of the catalogue's map at this place, with 0 for no hole, or `UNOBSERVED`."""
        frame = self.catalogue.span[index]
        shapes = self.catalogue.shapes(frame, frame + 1)
        shapes = shapes._replace(runs=self._shrunk(shapes.runs), unseen=self._shrunk(shapes.unseen))
        ids = np.where(paint_observed(shapes, self._sampled), paint_labels(shapes, self._sampled), UNOBSERVED)
        return ids[0].take(self._row_of_pixel, axis=0).take(self._column_of_pixel, axis=1)

    def labels(self, picture: np.ndarray) -> list[Label]:
        """Where to write the IDs: deep inside each hole's main piece, and in its other roomy pieces."""
        ids, areas = np.unique(picture[picture > 0], return_counts=True)
        labels = []
        for id in ids[np.argsort(-areas, kind="stable")[:MAX_LABELS]].tolist():
            for rank, (depth, row, column) in enumerate(_deepest_points(picture == id)):
                if rank == 0 or depth >= _ROOM_FOR_LABEL / 3:
                    lon, lat = self.layout.lon[column], self.layout.lat[row]
                    labels.append(Label(id, round(lon, 2), round(lat, 2), depth >= _ROOM_FOR_LABEL))
        return labels

    def _centres(self, first: float, last: float) -> np.ndarray:
        count = max(2, round(abs(last - first) / self.pixel_deg))
        return first + (np.arange(count) + 0.5) * (last - first) / count

    def _shrunk(self, runs: np.ndarray) -> np.ndarray:
        """Runs on just the rows and columns that are drawn, so that a large grid is never painted."""
        shrunk = np.column_stack(
            [np.searchsorted(self._rows, runs[:, 0]), np.searchsorted(self._columns, runs[:, 1:])]
        )
        drawn = np.isin(runs[:, 0], self._rows) & (shrunk[:, 1] < shrunk[:, 2])
        return shrunk * drawn[:, None]


def _deepest_points(hole: np.ndarray) -> list[tuple[float, int, int]]:
    """The depth, row and column of the point furthest inside each of a hole's largest pieces."""
    rows, columns = (np.flatnonzero(hole.any(axis=axis)) for axis in (1, 0))
    pieces, _ = ndimage.label(hole[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], np.ones((3, 3)))
    boxes, points = ndimage.find_objects(pieces), []
    for piece in np.argsort(-np.bincount(pieces.ravel())[1:])[:4]:
        box = boxes[piece]
        depths = ndimage.distance_transform_edt(np.pad(pieces[box] == piece + 1, 1))[1:-1, 1:-1]
        deep = np.argwhere(depths >= 0.85 * depths.max())  # The middle of these moves little between maps.
        row, column = deep[np.abs(deep - deep.mean(axis=0)).sum(axis=1).argmin()]
        points.append((float(depths.max()), rows[0] + box[0].start + row, columns[0] + box[1].start + column))
    return points


class Backdrop:
    """EUV images to draw beneath a window's maps. `euv` is anything that `read_maps` takes."""

    def __init__(self, euv: Any, window: Window) -> None:
        self._maps, self._window = read_maps(euv, values="brightness"), window
        self._layout = Layout(self._maps["lat"].values, self._maps["lon"].values)
        self.times, wanted = self._maps["time"].values, window.catalogue.times
        self.image_of_map = nearest_in_time(wanted, self.times, EUV_MAX_HOURS)
        """For each map, the image nearest in time, or −1."""
        if self.image_of_map.max() < 0:
            raise InputError(
                f"The EUV images run from {show_time(self.times[0])} to {show_time(self.times[-1])}, and "
                f"none is within {EUV_MAX_HOURS} hours of a map of {window.catalogue.database.name} "
                f"({show_time(wanted[0])} to {show_time(wanted[-1])}). Give images of those dates."
            )

    def greys(self, image: int) -> np.ndarray:
        """Bytes, stretched between percentiles so that linear and logarithmic brightness look alike."""
        values = nearest(self._maps[image].values, self._layout, self._window.layout)
        known = np.isfinite(values)
        greys = np.full(values.shape, 128, np.uint8)
        if known.any():
            levels = np.percentile(values[known], [0.5, 10, 50, 90, 99.8])
            greys[known] = np.interp(values[known], levels, [10, 60, 120, 185, 255])
        return greys


def check_has_maps(catalogue: Catalogue) -> None:
    if not len(catalogue):
        raise InputError(f"{catalogue.database.name} holds no map yet. Track some maps into it first.")


def evenly_spread(total: int, most: int) -> np.ndarray:
    """At most so many of `total` places, from the first to the last."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)
