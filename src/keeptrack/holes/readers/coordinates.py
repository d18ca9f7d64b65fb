"""Layouts from coordinates that a file gives or the user states."""

from functools import lru_cache

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.sphere.grid import DIMS, Layout, check_size


def shared_layout(lat: np.ndarray, lon: np.ndarray, dims: tuple[str, ...] = DIMS) -> Layout:
    """One object for equal coordinates, so that thousands of files cost the memory of one."""
    return _layout(np.asarray(lat, float).tobytes(), np.asarray(lon, float).tobytes(), dims)


@lru_cache(maxsize=1024)
def _layout(lat: bytes, lon: bytes, dims: tuple[str, ...]) -> Layout:
    return Layout(np.frombuffer(lat).copy(), np.frombuffer(lon).copy(), dims)


def stated_layout(rows: int, columns: int, settings: ReadSettings) -> Layout:
    """The layout of a map that has no coordinates of its own."""
    check_size(rows, columns)
    if settings.lat_range is None or settings.lon_range is None:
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


def from_radians(angles: np.ndarray) -> np.ndarray:
    """Degrees, in which poles and the seam are exact even if the radians had single precision."""
    degrees = np.degrees(np.asarray(angles, float))
    right_angles = np.round(degrees / 90) * 90
    return np.where(np.abs(degrees - right_angles) < 1e-3, right_angles, degrees)


def from_sine(sines: np.ndarray) -> np.ndarray:
    sines = np.asarray(sines, float)
    if np.abs(sines).max(initial=0) > 1.001:
        raise InputError(
            f"its sine latitude runs from {sines.min():.3g} to {sines.max():.3g}, beyond the poles. "
            "Correct its coordinates."
        )
    return np.degrees(np.arcsin(np.clip(sines, -1, 1)))
