"""Where a point on the Sun lies in a full-disk image."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keeptrack.holes.sphere.grid import Layout


def cosine_between(lat0: float, lon0: float, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The cosine of the angle, at the Sun's centre, between one point and many."""
    sin0, cos0, lat = np.sin(np.radians(lat0)), np.cos(np.radians(lat0)), np.radians(lat)
    cosine = np.cos(lat) * cos0 * np.cos(np.radians(lon - lon0))
    cosine += np.sin(lat) * sin0  # In place: a second array of a map's size costs more than the sum.
    return cosine


class Observer(NamedTuple):
    lon: float
    """Carrington degrees."""
    lat: float
    distance_radii: float

    def mu(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The cosine of the angle between the vertical and the line of sight: 0 at the limb."""
        cosine, distance = cosine_between(self.lat, self.lon, lat, lon), self.distance_radii
        return (distance * cosine - 1) / np.sqrt(distance**2 + 1 - 2 * distance * cosine)

    @property
    def radius_deg(self) -> float:
        return float(np.degrees(np.arcsin(1 / self.distance_radii)))


@dataclass(frozen=True, eq=False)
class Camera:
    """An observer's pinhole camera.

    Across a degree of sky any imager is one, so it is fitted to the image's WCS. Asking the WCS for each
    of half a million points would slow a run by over a quarter: see `benchmarks/readers.py`.
    """

    observer: Observer
    shape: tuple[int, int]
    matrix: np.ndarray
    """From (towards the observer's meridian, west, north, 1) in radii to (x, y, 1) times the depth."""
    radius_pixels: float
    instrument: str
    channel: float | None

    @classmethod
    def through(
        cls,
        observer: Observer,
        shape: tuple[int, int],
        sky: tuple[np.ndarray, np.ndarray],
        pixels: tuple[np.ndarray, np.ndarray],
        instrument: str,
        channel: float | None,
    ) -> "Camera":
        """The camera that puts points of the `sky`, west and north in disk radii, on these x and y."""
        west, north = np.radians(np.array(sky) * observer.radius_deg)
        tangents = np.column_stack([np.tan(west), np.tan(north) / np.cos(west), np.ones_like(west)])
        lens = np.linalg.lstsq(tangents, np.column_stack(pixels))[0].T
        sin, cos = np.sin(np.radians(observer.lat)), np.cos(np.radians(observer.lat))
        # Its rows give how far a point lies to the west, to the north and away.
        view = np.array([[0, 1, 0, 0], [-sin, 0, cos, 0], [-cos, 0, -sin, observer.distance_radii]])
        radius_pixels = np.sqrt(abs(np.linalg.det(lens[:, :2]))) * np.radians(observer.radius_deg)
        matrix = np.vstack([lens @ view, view[2]])
        return cls(observer, shape, matrix, float(radius_pixels), instrument, channel)

    def pixels_at(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column, as reals, for each of these latitudes and each of these longitudes."""
        lat, lon = np.radians(lat), np.radians(lon - self.observer.lon)
        of_lat = np.column_stack([np.cos(lat), np.sin(lat), np.ones_like(lat)]).astype(np.float32)
        of_lon = np.empty((3, 3, len(lon)), np.float32)
        of_lon[:, 0] = self.matrix[:, :2] @ [np.cos(lon), np.sin(lon)]
        of_lon[:, 1:] = self.matrix[:, 2:, None]
        x, y, away = of_lat @ of_lon
        return np.rint(y / away), np.rint(x / away)


class Samples(NamedTuple):
    mu: np.ndarray
    """On the layout; NaN where the image does not show the cell."""
    values: np.ndarray
    """(points in a cell, cells that are shown)"""


CENTRE = np.zeros((1, 2))
QUINCUNX = np.array([(0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]) / 3
LATTICE = (np.indices((4, 4)).reshape(2, -1).T - 1.5) / 4
_PIXELS_IN_A_LARGE_CELL = 1.5


def sample(
    image: np.ndarray, camera: Camera, layout: Layout, margin_deg: float, points: np.ndarray
) -> Samples:
    """Look up the pixels under each cell of the layout. The rest of the image is never touched.

    `points` are offsets from a cell's centre, in cells. They matter only if pixels are smaller than cells.
    """
    grid, (rows, columns) = layout.grid, camera.shape
    mu = camera.observer.mu(layout.lat[:, None], layout.lon)
    shown = mu > np.sin(np.radians(margin_deg))
    heights = np.diff(grid.lat_edges)[np.argsort(layout.rows)]
    width = float(np.median(np.diff(grid.lon_edges)))
    if np.radians(width) * camera.radius_pixels < _PIXELS_IN_A_LARGE_CELL:
        points = CENTRE
    flat = image.ravel()
    values = np.empty((len(points), np.count_nonzero(shown)), image.dtype)
    inside = np.ones(values.shape[1], bool)
    for taken, (up, across) in zip(values, points, strict=True):
        every_y, every_x = camera.pixels_at(layout.lat + up * heights, layout.lon + across * width)
        y, x = every_y[shown].astype(np.int32), every_x[shown].astype(np.int32)
        inside &= (y >= 0) & (y < rows) & (x >= 0) & (x < columns)
        flat.take(y * columns + x, mode="clip", out=taken)
    shown[shown] = inside
    return Samples(np.where(shown, mu, np.nan), values.compress(inside, axis=1))
