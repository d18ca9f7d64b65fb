"""A region's extent in the plane of longitude and latitude: its box, convex hull and least rotated box."""

import numpy as np

from keeptrack._util.jit import kernel, leaf
from keeptrack.holes.regions.geometry import Geometry

_STRAIGHT = 1e-12
_CLEARLY_LESS = 1 - 1e-9


@kernel
def convex_hull(runs: np.ndarray, first_column: int, geometry: Geometry) -> np.ndarray:
    """Corners as (lon, lat), anticlockwise, with longitude running on from `first_column` across the seam."""
    lon_edges, lat_edges = geometry.lon_edges, geometry.lat_edges
    first_row = runs[0, 0]
    levels = runs[-1, 0] - first_row + 2
    low, high = np.full(levels, np.inf), np.full(levels, -np.inf)
    for run in range(len(runs)):
        turn = 360.0 if runs[run, 1] < first_column else 0.0
        for level in range(runs[run, 0] - first_row, runs[run, 0] - first_row + 2):
            low[level] = min(low[level], lon_edges[runs[run, 1]] + turn)
            high[level] = max(high[level], lon_edges[runs[run, 2]] + turn)

    corners, count = np.empty((2 * levels, 2)), 0
    for step in range(2 * levels):  # Up the side of high longitudes, then down the other.
        if step < levels:
            x, y = high[step], lat_edges[first_row + step]
        else:
            level = 2 * levels - 1 - step
            x, y = low[level], lat_edges[first_row + level]
        if np.isinf(x):
            continue
        while count >= 2:
            x0, y0 = corners[count - 2, 0], corners[count - 2, 1]
            x1, y1 = corners[count - 1, 0], corners[count - 1, 1]
            turns_left = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) > _STRAIGHT
            if turns_left:
                break
            count -= 1
        corners[count, 0], corners[count, 1] = x, y
        count += 1
    return corners[:count]


@leaf
def polygon_area(corners: np.ndarray) -> float:
    twice = 0.0
    for corner in range(len(corners)):
        twice += (corners[corner - 1, 0] - corners[corner, 0]) * (corners[corner - 1, 1] + corners[corner, 1])
    return twice / 2


@leaf
def least_box(corners: np.ndarray) -> tuple[float, float, float, float, float]:
    """The least rectangle round a hull: its centre's lon and lat, length, width and long side's angle."""
    best, least_area = (0.0, 0.0, 0.0, 0.0, 1.0, 0.0), np.inf
    for side in range(len(corners)):  # One side of the least rectangle lies along a side of the hull.
        x0, y0 = corners[side - 1, 0], corners[side - 1, 1]
        dx, dy = corners[side, 0] - x0, corners[side, 1] - y0
        norm = np.sqrt(dx * dx + dy * dy)
        dx, dy = dx / norm, dy / norm
        back = forth = depth = 0.0
        for corner in range(len(corners)):
            x, y = corners[corner, 0] - x0, corners[corner, 1] - y0
            back, forth = min(back, x * dx + y * dy), max(forth, x * dx + y * dy)
            depth = max(depth, y * dx - x * dy)
        if (forth - back) * depth < least_area * _CLEARLY_LESS:
            least_area, middle = (forth - back) * depth, (back + forth) / 2
            lon, lat = x0 + middle * dx - depth / 2 * dy, y0 + middle * dy + depth / 2 * dx
            if forth - back >= depth:
                best = lon, lat, forth - back, depth, dx, dy
            else:
                best = lon, lat, depth, forth - back, -dy, dx
    lon, lat, length, width, dx, dy = best
    return lon % 360, lat, length, width, 90 - (90 - np.degrees(np.arctan2(dy, dx))) % 180
