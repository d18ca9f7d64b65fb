"""The weight of a look: how much a map says about a place, from where the place stands on the disk.

Towards the limb, the bright corona in front hides more and more of a hole. So a dark pixel is hole wherever
it is seen, but a bright one near the limb says little. Angles are in degrees, and arrays broadcast.
"""

import numpy as np
from numpy.typing import ArrayLike

from keeptrack.holes.sphere.grid import Grid

CLEAR_DEG, BLIND_DEG = 30.0, 85.0
"""In EUV images the share of a hole's area that shows falls from all to none between these angles of view."""

WHOLE_SUN = np.zeros((0, 2))
"""The viewpoints of a map that shows every place equally well."""

# One observer sees at most a hemisphere, whose mean direction has the length 1/2. These leave some slack.
_MOST_ONE_SIDED_SR = 2.2 * np.pi
_LEAST_ONE_SIDED_LENGTH = 0.4


def viewpoints(observers: np.ndarray, unseen_runs: np.ndarray, grid: Grid) -> np.ndarray:
    """Where a map was seen from.

    Parameters
    ----------
    observers
        A row for each observer that the map states: its Carrington latitude and longitude.
    unseen_runs
        The runs of the map's unobserved pixels.
    grid
        The map's grid.

    Returns
    -------
    numpy.ndarray
        Rows of latitude and longitude: the stated observers; else the middle of the view, if the map shows
        one side of the Sun; else none.
    """
    if len(observers):
        return np.asarray(observers, float)
    if not len(unseen_runs):
        return WHOLE_SUN
    rows, starts, stops = unseen_runs.T
    lat, lon = np.radians(grid.lat_edges), np.radians(grid.lon_edges)
    by_row = np.diff([np.sin(lat), *[lat / 2 + np.sin(2 * lat) / 4] * 2, np.sin(lat) ** 2 / 2])
    by_edge = np.array([lon, np.sin(lon), -np.cos(lon), lon])
    # The integrals of 1, x, y and z over the whole grid, less those over the runs.
    whole = by_row.sum(axis=1) * (by_edge[:, -1] - by_edge[:, 0])
    unseen = by_row.take(rows, axis=1) * (by_edge.take(stops, axis=1) - by_edge.take(starts, axis=1))
    seen_sr, x, y, z = whole - unseen.sum(axis=1)
    is_lopsided = np.linalg.norm([x, y, z]) > _LEAST_ONE_SIDED_LENGTH * seen_sr
    if not is_lopsided or not 0 < round(seen_sr, 9) < _MOST_ONE_SIDED_SR:
        return WHOLE_SUN
    return np.degrees([[np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x) % (2 * np.pi)]])


def view_deg(viewpoints: np.ndarray, lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """The angle, at the Sun's centre, from each place to the nearest of the `viewpoints`. NaN with none."""
    lat, lon = np.radians(lat), np.radians(lon)
    nearest = np.full(np.broadcast_shapes(lat.shape, lon.shape), np.nan)
    for own_lat, own_lon in np.radians(viewpoints):
        cosine = np.sin(lat) * np.sin(own_lat) + np.cos(lat) * np.cos(own_lat) * np.cos(lon - own_lon)
        nearest = np.fmax(nearest, cosine)
    return np.degrees(np.arccos(np.clip(nearest, -1, 1)))


def look_weight(viewpoints: np.ndarray, lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """The share of a hole at each place that would show from these `viewpoints`, 0…1. It is 1 with none.

    It knows nothing of unobserved pixels: give those the weight 0.
    """
    weight = (BLIND_DEG - view_deg(viewpoints, lat, lon)) / (BLIND_DEG - CLEAR_DEG)
    return np.fmax(np.fmin(weight, 1), 0)
