"""Layouts from coordinates that a file gives or the user states."""

from functools import lru_cache

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.pixels import Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.sphere.grid import DIMS, Layout, check_size

MOST_SINE = 1.001  # Allows for rounding.
_RIGHT_ANGLE_WITHIN_DEG = 1e-3

# Telling a full disk from a map. Radii are in half widths of the image.
_SQUARE_WITHIN = 1.25
_SAMPLED_ROWS, _LEAST_SIDE = 128, 16
_SUN_WITHIN, _SKY_BEYOND = 0.7, 0.97
_LEAST_SUN_IN_MIDDLE, _MOST_SUN_IN_CORNERS = 0.75, 0.03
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


def stated_layout(shape: tuple[int, ...], pixels: Pixels, settings: ReadSettings) -> Layout:
    """The layout of maps that have no coordinates of their own. Rows and columns are their last axes."""
    rows, columns = shape[-2:]
    check_size(rows, columns)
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
    """Whether the middle of an image is Sun, and all beyond the circle that fits into it is sky."""
    step = max(1, len(image) // _SAMPLED_ROWS)
    image = image[::step, ::step].astype(float)
    y, x = (np.linspace(-1, 1, side) for side in image.shape)
    radius = np.hypot(y[:, None], x)
    middle, corners = image[radius < _SUN_WITHIN], image[radius > _SKY_BEYOND]
    if min(image.shape) < _LEAST_SIDE or np.isnan(middle).mean() > 0.5:
        return False
    if np.isnan(corners).all():
        return True
    if len(np.unique(image)) <= 2:  # A mask with a hole in its middle.
        return False
    sun, sky = np.nanmedian(middle), np.nanmedian(corners)
    in_middle, in_corners = (np.mean(abs(part - sun) < abs(part - sky)) for part in (middle, corners))
    return bool(in_middle > _LEAST_SUN_IN_MIDDLE and in_corners < _MOST_SUN_IN_CORNERS)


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
