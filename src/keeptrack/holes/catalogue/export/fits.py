"""Labels as FITS: a compressed Carrington map for each time, with unobserved pixels blank."""

import gzip
import math
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from astropy.io import fits

from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.rasters import paint_labels, paint_observed, pixels_at
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout, unevenness

_BLANK = -1
_EVEN = 0.01  # Steps by which centres may stray from even spacing.
_BLOCK = 2880
_COMPRESSION = 3
_PIXELS_AT_ONCE = 2_000_000
_INWARDS = 1 - 1e-13  # Keeps a row at a pole, and a column at the seam, on the sphere.


def write_labels(catalogue: MapRange, path: Path) -> None:
    grid = catalogue.layout.grid
    lat, lon, axes = _even_axes(catalogue.layout)
    rows, columns = pixels_at(grid, lat, lon)
    primary = fits.PrimaryHDU().header
    primary["ORIGIN"] = f"keeptrack {__version__}, {catalogue.method} method"
    header = fits.Header({**_one_tile(len(lon), len(lat)), "EXTNAME": "LABELS", "BLANK": _BLANK, **axes})
    with path.open("wb") as file:
        file.write(primary.tostring().encode())
        for frame, time, labels in zip(catalogue.span, catalogue.times, _maps(catalogue), strict=True):
            pixels = labels[rows].take(columns, axis=1).astype(">i4")
            tile = gzip.compress(pixels.tobytes(), _COMPRESSION, mtime=0)
            header.update(_observer(time), EXTVER=frame + 1, PCOUNT=len(tile), TFORM1=f"1PB({len(tile)})")
            table = struct.pack(">ii", len(tile), 0) + tile  # The tile's length and place, then the heap.
            file.write(header.tostring().encode() + table + bytes(-len(table) % _BLOCK))


def _maps(catalogue: MapRange) -> Iterator[np.ndarray]:
    grid = catalogue.layout.grid
    for piece in catalogue.pieces(max(1, _PIXELS_AT_ONCE // math.prod(grid.shape))):
        regions = piece.shapes(piece.span.start, piece.span.stop)
        yield from np.where(paint_observed(regions, grid), paint_labels(regions, grid), np.int32(_BLANK))


def _one_tile(width: int, height: int) -> dict[str, object]:
    """The keywords of an image of 32-bit integers that is compressed as a single tile (FITS 4.0, section 10).

    Astropy's CompImageHDU would take ten times as long, most of it in building each header anew.
    """
    table = {
        "XTENSION": "BINTABLE",
        "BITPIX": 8,
        "NAXIS": 2,
        "NAXIS1": 8,
        "NAXIS2": 1,
        "PCOUNT": 0,
        "GCOUNT": 1,
    }
    column = {"TFIELDS": 1, "TTYPE1": "COMPRESSED_DATA", "TFORM1": "1PB"}
    image = {"ZIMAGE": True, "ZBITPIX": 32, "ZNAXIS": 2, "ZNAXIS1": width, "ZNAXIS2": height}
    return {**table, **column, **image, "ZTILE1": width, "ZTILE2": height, "ZCMPTYPE": "GZIP_1"}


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

    projection, heights = "CAR", lat
    if equal_area:
        projection, heights = "CEA", np.degrees(sine)
    step = (heights[-1] - heights[0]) / (len(lat) - 1) * _INWARDS
    axes: dict[str, object] = {
        "CTYPE1": f"CRLN-{projection}",
        "CUNIT1": "deg",
        "CRPIX1": (len(lon) + 1) / 2,
        "CRVAL1": (lon[0] + lon[-1]) / 2 % 360,
        "CDELT1": (lon[-1] - lon[0]) / (len(lon) - 1) * _INWARDS,
        "CTYPE2": f"CRLT-{projection}",
        "CUNIT2": "deg",
        "CRPIX2": (len(lat) + 1) / 2 - (heights[0] + heights[-1]) / 2 / step,
        "CRVAL2": 0.0,
        "CDELT2": step,
    }
    if equal_area:
        axes["PV2_1"] = 1.0
    return lat, lon, axes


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
