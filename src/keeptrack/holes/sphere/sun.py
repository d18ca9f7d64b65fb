"""Facts about the Sun, and where Earth stands over it.

The ephemeris is a closed form, because SunPy's takes longer for each map than tracking the map does.
The tests hold it to SunPy's.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Angle = TypeVar("Angle", float, np.ndarray)

RADIUS_KM = 695_700.0
"""The IAU's nominal radius of 2015."""

RADIUS_M = RADIUS_KM * 1e3
AU_M = 149_597_870_700

CARRINGTON_DEG_DAY = 14.1844
"""The sidereal rate of Carrington longitudes."""

DIFFERENTIAL_DEG_DAY = (14.3263, -2.1188, -1.8316)
"""Sidereal rate as A + B sin² + C sin⁴ of latitude: SunPy's "howard" law (Howard et al. 1990)."""

SYNODIC_DAYS = 27.2753
NS_PER_DAY = 86_400e9

_J2000 = np.datetime64("2000-01-01T12:00:00", "us")
_ROTATION_AT_J2000 = 1957.9952
_INCLINATION = np.radians(7.25)
_MERIDIAN_FROM_NODE_DEG = 23.002  # At J2000, as Earth sees it: set so that L0 agrees with SunPy's.


def signed_angle(degrees: ArrayLike) -> np.ndarray:
    """The same angle in −180…180."""
    return (np.asarray(degrees) + 180) % 360 - 180


def to_ns(times: np.ndarray | np.datetime64) -> np.ndarray:
    """Whole nanoseconds since 1970, as catalogues store times. A single time gives a NumPy integer."""
    return np.asarray(times, "datetime64[ns]").astype(np.int64)[()]


def from_ns(times_ns: np.ndarray | np.integer | int) -> np.ndarray:
    """The inverse of `to_ns`. A single number gives a `datetime64`."""
    return np.asarray(times_ns, np.int64).view("datetime64[ns]")[()]


def to_days(times: np.ndarray) -> np.ndarray:
    """Days since noon on 2000-01-01."""
    return (np.asarray(times).astype("datetime64[us]") - _J2000) / np.timedelta64(1, "D")


def from_days(days: np.ndarray) -> np.ndarray:
    """The inverse of `to_days`, to the second."""
    return (_J2000 + np.rint(days * 86_400).astype("timedelta64[s]")).astype("datetime64[ns]")


def differential_rate(lat: Angle) -> Angle:
    """The sidereal rate of the surface at this latitude, in degrees a day."""
    a, b, c = DIFFERENTIAL_DEG_DAY
    sin2 = np.sin(np.radians(lat)) ** 2
    return a + b * sin2 + c * sin2 * sin2


def carrington_rotation(days: np.ndarray) -> np.ndarray:
    """The Carrington rotation number, with its fraction."""
    mean = _ROTATION_AT_J2000 + days / SYNODIC_DAYS
    fraction = -earth_lon(days) / 360
    return fraction + np.rint(mean - fraction)


def days_of_rotation(rotation: np.ndarray) -> np.ndarray:
    """The inverse of `carrington_rotation`."""
    days = (rotation - _ROTATION_AT_J2000) * SYNODIC_DAYS
    for _ in range(3):  # Each step is a hundred times closer.
        days = days + (rotation - carrington_rotation(days)) * SYNODIC_DAYS
    return days


def earth_lon(days: np.ndarray) -> np.ndarray:
    """The Carrington longitude that faces Earth, L0, in degrees."""
    from_node = _earth_from_node(days)
    along_equator = np.degrees(np.arctan2(np.sin(from_node) * np.cos(_INCLINATION), np.cos(from_node)))
    return (along_equator - _MERIDIAN_FROM_NODE_DEG - CARRINGTON_DEG_DAY * days) % 360


def earth_lat(days: np.ndarray) -> np.ndarray:
    """The heliographic latitude of Earth, B0, in degrees."""
    return -np.degrees(np.arcsin(np.sin(_earth_from_node(days)) * np.sin(_INCLINATION)))


def earth_distance_m(days: np.ndarray) -> np.ndarray:
    anomaly = _mean_anomaly(days)
    return AU_M * (1.00014 - 0.01671 * np.cos(anomaly) - 0.00014 * np.cos(2 * anomaly))


def _mean_anomaly(days: np.ndarray) -> np.ndarray:
    return np.radians(357.529 + 0.98560028 * days)


def _earth_from_node(days: np.ndarray) -> np.ndarray:
    """Earth's ecliptic longitude from the ascending node of the solar equator, in radians."""
    anomaly = _mean_anomaly(days)
    longitude = 100.464 + 0.98560910 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly)
    return np.radians(longitude - 75.766)
