"""Labels as FITS: a compressed Carrington map for each time, with unobserved pixels blank."""

import io
from pathlib import Path

import numpy as np
from astropy.io import fits

import keeptrack
from keeptrack.holes.catalogue.export.contract import Exportable
from keeptrack.holes.catalogue.rasters import paint_labels, paint_observed
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout, unevenness

_BLANK = -1
_EVEN = 0.01


def write_labels(catalogue: Exportable, path: Path) -> None:
    grid = catalogue.layout.grid
    lat, lon, axes = _even_axes(catalogue.layout)
    rows = np.searchsorted(grid.lat_edges[1:-1], lat)
    columns = np.searchsorted(grid.lon_edges[1:-1], (lon - grid.lon_edges[0]) % 360 + grid.lon_edges[0])
    primary = fits.PrimaryHDU()
    primary.header["ORIGIN"] = f"keeptrack {keeptrack.__version__}, {catalogue.method} method"
    with path.open("wb") as file:
        for frame, time in zip(catalogue.span, catalogue.times, strict=True):
            regions = catalogue.shapes(frame, frame + 1)
            labels = np.where(paint_observed(regions, grid), paint_labels(regions, grid), np.int32(_BLANK))[0]
            header = fits.Header({**axes, **_observer(time), "BLANK": _BLANK})
            image = fits.CompImageHDU(labels[np.ix_(rows, columns)], header, name="LABELS")
            image.ver = frame + 1
            # Written one by one, because an HDUList holds all its maps in memory.
            buffer = io.BytesIO()
            fits.HDUList([primary, image]).writeto(buffer)
            file.write(buffer.getvalue()[primary.filebytes() if file.tell() else 0 :])


def _even_axes(layout: Layout) -> tuple[np.ndarray, np.ndarray, dict[str, object]]:
    """Pixel centres that a WCS can describe, and its keywords. An uneven axis is resampled."""
    lat, lon = layout.grid.lat, np.sort(layout.lon)
    if unevenness(lon) > _EVEN:
        in_ring = np.roll(np.arange(len(layout.columns)), -layout.columns.argmin())
        lon = np.unwrap(layout.grid.lon[in_ring[layout.columns[in_ring] >= 0]], period=360)
    if unevenness(lon) > _EVEN:
        lon = np.linspace(lon[0], lon[-1], 2 * len(lon))
    sine = np.sin(np.radians(lat))
    equal_area = unevenness(sine) < min(_EVEN, unevenness(lat))
    if not equal_area and unevenness(lat) > _EVEN:
        lat = np.linspace(lat[0], lat[-1], 2 * len(lat))

    projection, heights = ("CEA", np.degrees(sine)) if equal_area else ("CAR", lat)
    step = (heights[-1] - heights[0]) / (len(lat) - 1) * (1 - 1e-13)  # Keeps a row at a pole on the sphere.
    axes: dict[str, object] = {
        "CTYPE1": f"CRLN-{projection}",
        "CUNIT1": "deg",
        "CRPIX1": (len(lon) + 1) / 2,
        "CRVAL1": (lon[0] + lon[-1]) / 2 % 360,
        "CDELT1": (lon[-1] - lon[0]) / (len(lon) - 1) * (1 - 1e-13),
        "CTYPE2": f"CRLT-{projection}",
        "CUNIT2": "deg",
        "CRPIX2": (len(lat) + 1) / 2 - (heights[0] + heights[-1]) / 2 / step,
        "CRVAL2": 0.0,
        "CDELT2": step,
    }
    return lat, lon, axes | ({"PV2_1": 1.0} if equal_area else {})


def _observer(time: np.ndarray) -> dict[str, object]:
    day = sun.to_days(time)
    return {
        "DATE-OBS": np.datetime_as_string(time, "ms").item(),
        "TIMESYS": "UTC",
        "CAR_ROT": int(sun.carrington_rotation(day)),
        "HGLN_OBS": 0.0,
        "HGLT_OBS": float(sun.earth_lat(day)),
        "DSUN_OBS": float(sun.earth_distance_m(day)),
        "RSUN_REF": sun.RADIUS_KM * 1e3,
    }
