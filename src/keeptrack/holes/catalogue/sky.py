"""Holes in SunPy's terms: outlines as coordinates, and IDs on the pixels of any map."""

from typing import TYPE_CHECKING

import astropy.units as u
import numpy as np
from astropy.coordinates import SkyCoord
from astropy.time import Time
from sunpy.coordinates import HeliographicCarrington, Helioprojective

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.rasters import paint_labels, runs_where, sampled
from keeptrack.holes.readers import ReadSettings
from keeptrack.holes.readers.formats.fits import as_image
from keeptrack.holes.readers.instruments import geometry_of, repairs
from keeptrack.holes.readers.instruments.heliographic import is_stonyhurst
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.tracing import rings_of
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid, Layout, unevenness
from keeptrack.holes.sphere.projection import Camera

if TYPE_CHECKING:
    from sunpy.map import GenericMap

_PIXELS_AT_ONCE = 500_000
_NAMES = ("obsrvtry", "telescop", "instrume", "detector", "wavelnth", "waveunit")
_ABOUT_VALUES = ("bunit", "pixlunit", "bscale", "bzero", "blank")


def outline(one_map: Regions, id: int, grid: Grid) -> list[SkyCoord]:
    frame = HeliographicCarrington(obstime=Time(one_map.times[0], format="datetime64"), observer="earth")
    rings = rings_of(runs_where(one_map, one_map.table["id"] == id), grid)
    return [SkyCoord(*(ring.T * u.deg), sun.RADIUS_KM * u.km, frame=frame) for ring in rings]


def repaired(image: "GenericMap") -> "GenericMap":
    """The same pixels under standard keywords, placed and dated as the readers would.

    A map that they refuse, such as one in an oblique projection, keeps SunPy's own reading.
    """
    from sunpy.map import GenericMap

    try:
        mended = repairs.repaired(as_image(image))
        time = mended.header.time()
        geometry = geometry_of(mended, time, ReadSettings.load(), cut_out=True)
    except InputError:
        return image
    if np.isnat(time):
        time = image.date.utc.datetime64
    if isinstance(geometry, Camera):
        header = _disk_header(geometry)
    else:
        header = _chart_header(geometry, time, is_stonyhurst(mended.header))
    header |= {"cunit1": "deg", "cunit2": "deg", "rsun_ref": sun.RADIUS_M, "date-obs": show_time(time)}
    header |= {key: image.meta[key] for key in _NAMES if key in image.meta}
    result = GenericMap(image.data, header, mask=image.mask)
    result.plot_settings.update(image.plot_settings)
    return result


def _disk_header(camera: Camera) -> dict[str, object]:
    lon, lat, distance_radii = camera.observer
    header: dict[str, object] = {"crln_obs": lon, "crlt_obs": lat, "dsun_obs": distance_radii * sun.RADIUS_M}
    steps_deg = np.degrees(np.linalg.inv(camera.lens[:, :2]))
    for axis, kind, steps, centre in zip("12", ("HPLN", "HPLT"), steps_deg, camera.lens[:, 2], strict=True):
        size = np.hypot(*steps)
        header |= {f"ctype{axis}": f"{kind}-TAN", f"crpix{axis}": centre + 1, f"crval{axis}": 0.0}
        header |= {f"cdelt{axis}": size, f"pc{axis}_1": steps[0] / size, f"pc{axis}_2": steps[1] / size}
    return header


def _chart_header(layout: Layout, time: np.datetime64, stonyhurst: bool) -> dict[str, object]:
    lon, heights, projection = np.unwrap(layout.lon, period=360), layout.lat, "CAR"
    sines_deg = np.degrees(np.sin(np.radians(layout.lat)))
    if unevenness(np.sort(sines_deg)) < unevenness(np.sort(heights)):
        heights, projection = sines_deg, "CEA"
    lon_step, lat_step = np.diff(lon).mean(), np.diff(heights).mean()
    frame, days = "HG" if stonyhurst else "CR", sun.to_days(np.asarray(time))
    return {
        **{"ctype1": f"{frame}LN-{projection}", "ctype2": f"{frame}LT-{projection}"},
        **{"crpix1": (len(lon) + 1) / 2, "crval1": lon.mean() % 360, "cdelt1": lon_step},
        **{"crpix2": 1 - heights[0] / lat_step, "crval2": 0.0, "cdelt2": lat_step},
        **{"hgln_obs": 0.0, "hglt_obs": float(sun.earth_lat(days))},
        "dsun_obs": float(sun.earth_distance_m(days)),
    }


def labels_on(image: "GenericMap", one_map: Regions, layout: Layout) -> "GenericMap":
    """One map's IDs at the pixel centres of a SunPy map. They keep its header, so that they overlay it."""
    from sunpy.map import GenericMap

    placed = repaired(image)
    labels = layout.from_grid(paint_labels(one_map, layout.grid))[0]
    ids = np.zeros(image.data.size, labels.dtype)
    for start in range(0, ids.size, _PIXELS_AT_ONCE):
        pixels = np.arange(start, min(start + _PIXELS_AT_ONCE, ids.size))
        on_sun, lat, lon = _carrington(placed, *np.unravel_index(pixels, image.data.shape))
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
