"""Where a point on the Sun lies in a full-disk image."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keeptrack.holes.sphere.grid import Layout


def cosine_between(lat0: float, lon0: float, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The cosine of the angle, at the Sun's centre, between one point and many."""
    sin0, cos0, lat = np.sin(np.radians(lat0)), np.cos(np.radians(lat0)), np.radians(lat)
    return np.sin(lat) * sin0 + np.cos(lat) * cos0 * np.cos(np.radians(lon - lon0))


class Observer(NamedTuple):
    lon: float
    """Carrington degrees."""
    lat: float
    distance_radii: float

    def mu(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The cosine of the angle between the vertical and the line of sight: 0 at the limb."""
        cosine, distance = cosine_between(self.lat, self.lon, lat, lon), self.distance_radii
        return (distance * cosine - 1) / np.sqrt(distance**2 + 1 - 2 * distance * cosine)

    def sky_angles(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Helioprojective longitude and latitude in degrees."""
        lat, lat0, from_meridian = np.radians(lat), np.radians(self.lat), np.radians(lon - self.lon)
        outwards = np.cos(lat) * np.cos(from_meridian)
        west = np.cos(lat) * np.sin(from_meridian)
        north = np.sin(lat) * np.cos(lat0) - outwards * np.sin(lat0)
        away = self.distance_radii - np.sin(lat) * np.sin(lat0) - outwards * np.cos(lat0)
        return np.degrees(np.arctan2(west, away)), np.degrees(np.arctan2(north, np.hypot(west, away)))

    @property
    def radius_deg(self) -> float:
        return float(np.degrees(np.arcsin(1 / self.distance_radii)))


@dataclass(frozen=True)
class Camera:
    """An observer and the helioprojective WCS of an image. Angles are in degrees."""

    observer: Observer
    shape: tuple[int, int]
    projection: str
    reference_pixel: tuple[float, float]
    reference_angles: tuple[float, float]
    matrix: tuple[tuple[float, float], tuple[float, float]]
    """Degrees per pixel: the CD matrix of FITS."""
    instrument: str = ""
    channel: float | None = None

    @property
    def radius_pixels(self) -> float:
        return self.observer.radius_deg / float(np.sqrt(abs(np.linalg.det(self.matrix))))

    def pixels_at(self, west: np.ndarray, north: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row and column at these helioprojective angles, and whether that pixel exists."""
        from astropy.wcs import WCS

        wcs = WCS(naxis=2)
        wcs.wcs.ctype = f"HPLN-{self.projection}", f"HPLT-{self.projection}"
        wcs.wcs.crpix, wcs.wcs.crval, wcs.wcs.cd = self.reference_pixel, self.reference_angles, self.matrix
        x, y = (np.floor(place + 0.5) for place in wcs.wcs_world2pix(west, north, 0))
        inside = (x >= 0) & (x < self.shape[1]) & (y >= 0) & (y < self.shape[0])
        return np.where(inside, y, 0).astype(np.intp), np.where(inside, x, 0).astype(np.intp), inside

    def share_of_disk(self) -> float:
        """How much of the solar disk lies within the image."""
        west, north = np.meshgrid(*[np.linspace(-1, 1, 21)] * 2)
        on_disk, radius = np.hypot(west, north) <= 1, self.observer.radius_deg
        return float(self.pixels_at(west[on_disk] * radius, north[on_disk] * radius)[2].mean())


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
    """Look up the pixels under each cell of the layout. The rest of the image is never touched.

    `points` are offsets from a cell's centre, in cells. They matter only if pixels are smaller than cells.
    """
    observer, grid = camera.observer, layout.grid
    mu = observer.mu(layout.lat[:, None], layout.lon)
    rows, columns = np.nonzero(mu > np.sin(np.radians(margin_deg)))
    heights = np.diff(grid.lat_edges)[np.argsort(layout.rows)][rows]
    width = float(np.median(np.diff(grid.lon_edges)))
    if np.radians(width) * camera.radius_pixels < 1.5:
        points = CENTRE
    lat = layout.lat[rows] + points[:, :1] * heights
    lon = layout.lon[columns] + points[:, 1:] * width
    y, x, inside = camera.pixels_at(*observer.sky_angles(lat, lon))
    shown = inside.all(axis=0)
    seen = np.full(mu.shape, np.nan)
    seen[rows[shown], columns[shown]] = mu[rows[shown], columns[shown]]
    return Samples(seen, image[y[:, shown], x[:, shown]])
