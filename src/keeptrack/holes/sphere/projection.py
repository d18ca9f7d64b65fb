"""Where a point on the Sun lies in a full-disk image."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.limb import Circle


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
    of half a million points would cost more than all the rest of a run.
    """

    observer: Observer
    lens: np.ndarray
    """2 × 3: from a point of the tangent plane, (west, north, 1) in radians, to its column and row."""
    instrument: str

    @classmethod
    def through(
        cls, observer: Observer, sky_deg: np.ndarray, pixels: np.ndarray, instrument: str
    ) -> "Camera":
        """The camera that puts points of the sky, west and north of the Sun, in these columns and rows."""
        west, north = np.radians(sky_deg)
        tangents = np.column_stack([np.tan(west), np.tan(north) / np.cos(west), np.ones_like(west)])
        return cls(observer, np.linalg.lstsq(tangents, pixels.T)[0].T, instrument)

    @property
    def limb(self) -> Circle:
        radius = np.sqrt(abs(np.linalg.det(self.lens[:, :2]))) * np.radians(self.observer.radius_deg)
        return Circle(self.lens[1, 2], self.lens[0, 2], float(radius))

    def pixels_in_a_cell(self, layout: Layout) -> float:
        """How many pixels wide a cell is at disk centre."""
        return float(np.radians(np.median(np.diff(layout.grid.lon_edges))) * self.limb.radius)

    def thinned(self, rows: range, columns: range) -> "Camera":
        """The camera of an image that has only these rows and columns."""
        moved = self.lens - [[0, 0, columns.start], [0, 0, rows.start]]
        return replace(self, lens=moved / [[columns.step], [rows.step]])

    def pixels_at(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column, as reals, for each of these latitudes and each of these longitudes."""
        sin, cos = np.sin(np.radians(self.observer.lat)), np.cos(np.radians(self.observer.lat))
        # From (towards the observer's meridian, west, north, 1) to how far west, north and away a point is.
        view = np.array([[0, 1, 0, 0], [-sin, 0, cos, 0], [-cos, 0, -sin, self.observer.distance_radii]])
        matrix = np.vstack([self.lens @ view, view[2]])
        lat, lon = np.radians(lat), np.radians(lon - self.observer.lon)
        of_lat = np.column_stack([np.cos(lat), np.sin(lat), np.ones_like(lat)]).astype(np.float32)
        of_lon = np.empty((3, 3, len(lon)), np.float32)
        of_lon[:, 0] = matrix[:, :2] @ [np.cos(lon), np.sin(lon)]
        of_lon[:, 1:] = matrix[:, 2:, None]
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


def sample(
    image: np.ndarray, camera: Camera, layout: Layout, margin_deg: float, points: np.ndarray
) -> Samples:
    """Look up the pixels under each cell of the layout. `points` are offsets from its centre, in cells."""
    grid, (rows, columns) = layout.grid, image.shape
    mu = camera.observer.mu(layout.lat[:, None], layout.lon)
    shown = mu > np.sin(np.radians(margin_deg))
    heights = np.diff(grid.lat_edges)[np.argsort(layout.rows)]
    width = float(np.median(np.diff(grid.lon_edges)))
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
