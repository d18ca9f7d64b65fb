"""Layouts from coordinates that a file gives or the user states."""

from functools import lru_cache

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.pixels import Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.sphere.grid import DIMS, Layout
from keeptrack.holes.sphere.limb import Thumbnail

MOST_SINE = 1.001  # Allows for rounding.
_RIGHT_ANGLE_WITHIN_DEG = 1e-3

_SQUARE_WITHIN = 1.25
_SAMPLED_ROWS = 128
_LEAST_DISK_RADIUS = 0.28  # Of the image's side. EUVI's is 0.3.
_DISKS_NEED_HEADERS = (
    "A full disk is no grid of latitude and longitude, so it needs a FITS header with its pointing and time: "
    "copy that of the image that it came from, or export it from JSOC as 'fits' and not 'as-is'."
)


def shared_layout(lat: np.ndarray, lon: np.ndarray, dims: tuple[str, ...] = DIMS) -> Layout:
    """One object for equal coordinates, so that thousands of files cost the memory of one."""
    return _layout(np.asarray(lat, float).tobytes(), np.asarray(lon, float).tobytes(), dims)


@lru_cache(maxsize=1024)
def _layout(lat: bytes, lon: bytes, dims: tuple[str, ...]) -> Layout:
    return Layout(np.frombuffer(lat).copy(), np.frombuffer(lon).copy(), dims)


def stated_layout(pixels: Pixels, settings: ReadSettings) -> Layout:
    """The layout of maps that have no coordinates of their own. Rows and columns are their last axes."""
    rows, columns = pixels.stored.shape[-2:]
    square = max(rows, columns) < _SQUARE_WITHIN * min(rows, columns)
    if square and _shows_a_disk(pixels.take(np.arange(1)).read()[0]):
        raise InputError(f"it is a full-disk image without coordinates. {_DISKS_NEED_HEADERS}")
    if settings.lat_range is None or settings.lon_range is None:
        if square:
            raise InputError(
                f"it has no coordinates, and is square like a full-disk image. {_DISKS_NEED_HEADERS} "
                "Only if it is a map in latitude and longitude, give it coordinates or state its ranges."
            )
        raise InputError(
            "it has no latitude and longitude coordinates. Add them, or state where its rows and columns "
            "begin and end with --lat-range and --lon-range (lat_range=(90, -90), lon_range=(0, 360))."
        )

    def centres(ends: np.ndarray, count: int) -> np.ndarray:
        if settings.range_marks == "centres":
            return np.linspace(ends[0], ends[1], count)
        return ends[0] + (np.arange(count) + 0.5) * (ends[1] - ends[0]) / count

    lon = centres(np.array(settings.lon_range), columns)
    if settings.lat_spacing == "sine":
        return shared_layout(from_sine(centres(np.sin(np.radians(settings.lat_range)), rows)), lon)
    return shared_layout(centres(np.array(settings.lat_range), rows), lon)


def _shows_a_disk(image: np.ndarray) -> bool:
    step = max(1, len(image) // _SAMPLED_ROWS)
    image = image[::step, ::step].astype(float)
    if len(np.unique(image[~np.isnan(image)])) <= 2:  # In a mask, a large circle is a hole or the sky's edge.
        image = np.isfinite(image)
    limb = Thumbnail(image).limb
    return limb is not None and limb.radius > _LEAST_DISK_RADIUS * len(image)


def from_radians(angles: np.ndarray) -> np.ndarray:
    """Degrees, in which poles and the seam are exact even if the radians had single precision."""
    degrees = np.degrees(np.asarray(angles, float))
    right_angles = np.round(degrees / 90) * 90
    return np.where(np.abs(degrees - right_angles) < _RIGHT_ANGLE_WITHIN_DEG, right_angles, degrees)


def from_sine(sines: np.ndarray) -> np.ndarray:
    sines = np.asarray(sines, float)
    if np.abs(sines).max(initial=0) > MOST_SINE:
        raise InputError(
            f"its sine latitude runs from {sines.min():.3g} to {sines.max():.3g}, beyond the poles. "
            "Correct its coordinates."
        )
    return np.degrees(np.arcsin(np.clip(sines, -1, 1)))
