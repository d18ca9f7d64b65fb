"""Holes in SunPy's terms: outlines as coordinates, and IDs on the pixels of any map."""

from typing import TYPE_CHECKING

import astropy.units as u
import numpy as np
from astropy.coordinates import SkyCoord
from astropy.time import Time
from sunpy.coordinates import HeliographicCarrington, Helioprojective

from keeptrack.holes.catalogue.rasters import paint_labels, runs_where, sampled
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.tracing import rings_of
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid, Layout

if TYPE_CHECKING:
    from sunpy.map import GenericMap

_PIXELS_AT_ONCE = 500_000
_ABOUT_VALUES = ("bunit", "pixlunit", "bscale", "bzero", "blank")


def outline(one_map: Regions, id: int, grid: Grid) -> list[SkyCoord]:
    frame = HeliographicCarrington(obstime=Time(one_map.times[0], format="datetime64"), observer="earth")
    rings = rings_of(runs_where(one_map, one_map.table["id"] == id), grid)
    return [SkyCoord(*(ring.T * u.deg), sun.RADIUS_KM * u.km, frame=frame) for ring in rings]


def labels_on(image: "GenericMap", one_map: Regions, layout: Layout) -> "GenericMap":
    """The IDs of one map at the pixel centres of a SunPy map."""
    from sunpy.map import GenericMap

    labels = layout.from_grid(paint_labels(one_map, layout.grid))[0]
    ids = np.zeros(image.data.size, labels.dtype)
    for start in range(0, ids.size, _PIXELS_AT_ONCE):
        pixels = np.arange(start, min(start + _PIXELS_AT_ONCE, ids.size))
        on_sun, lat, lon = _carrington(image, *np.unravel_index(pixels, image.data.shape))
        ids[pixels[on_sun]] = sampled(labels, layout, lat, lon)
    # The class of an instrument mends its header as it reads it, so the same class must read it again.
    meta = image.meta.copy()
    for key in _ABOUT_VALUES:
        meta.pop(key, None)
    style = {"cmap": "nipy_spectral", "norm": None, "interpolation": "nearest", "title": "Coronal hole IDs"}
    kind: type[GenericMap] = type(image)
    result = kind(ids.reshape(image.data.shape), meta)
    result.plot_settings.update(style)
    return result


def _carrington(image: "GenericMap", rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...]:
    """The places of those pixels that lie on the Sun, and their latitudes and longitudes."""
    points = image.wcs.pixel_to_world(columns, rows)
    if isinstance(points.frame, Helioprojective):
        on_sun = np.flatnonzero(np.cos(points.Tx) * np.cos(points.Ty) > np.cos(points.angular_radius))
    else:
        on_sun = np.flatnonzero(np.isfinite(points.data.lat))
    if len(on_sun) == 0:
        return on_sun, np.zeros(0), np.zeros(0)
    points = points[on_sun]
    if not isinstance(points.frame, HeliographicCarrington):
        observer = getattr(points.frame, "observer", None)
        if observer is None:
            observer = "earth"
        points = points.transform_to(HeliographicCarrington(obstime=points.obstime, observer=observer))
    return on_sun, points.lat.deg, points.lon.deg
