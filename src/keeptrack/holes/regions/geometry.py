"""A grid's tables, as kernels use them, and the arithmetic of runs on it."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import as_int, helper, kernel, leaf
from keeptrack.holes.sphere.grid import Grid


class Geometry(NamedTuple):
    lon: np.ndarray
    lat_edges: np.ndarray
    lon_edges: np.ndarray
    sin_lat: np.ndarray
    cos_lat: np.ndarray
    sr_per_deg: np.ndarray  # Each row's solid angle per degree of longitude.
    lon_sums: np.ndarray  # Prefix sums of width × (cos, sin, cos², cos·sin, variance within the pixel).
    even: bool  # Whether all columns are equally wide, to single precision.

    @classmethod
    def of(cls, grid: Grid) -> "Geometry":
        lat, width = np.radians(grid.lat), np.diff(grid.lon_edges)
        cos, sin = np.cos(np.radians(grid.lon)), np.sin(np.radians(grid.lon))
        terms = np.stack([cos, sin, cos * cos, cos * sin, np.radians(width) ** 2 / 12], axis=1)
        return cls(
            grid.lon,
            grid.lat_edges,
            grid.lon_edges,
            np.sin(lat),
            np.cos(lat),
            np.radians(np.diff(np.sin(np.radians(grid.lat_edges)))),
            np.vstack([np.zeros(5), np.cumsum(width[:, None] * terms, axis=0)]),
            bool(np.ptp(width) < 2e-3 * width.mean()),
        )


@leaf
def area_of(runs: np.ndarray, geometry: Geometry) -> float:
    edges, sr_per_deg = geometry.lon_edges, geometry.sr_per_deg
    area = 0.0
    for run in range(len(runs)):
        area += sr_per_deg[runs[run, 0]] * (edges[runs[run, 2]] - edges[runs[run, 1]])
    return area


@leaf
def put_run(runs: np.ndarray, place: int, row: int, start: int, stop: int) -> int:
    """Write a run and return the next free place."""
    runs[place, 0], runs[place, 1], runs[place, 2] = row, start, stop
    return place + 1


@kernel
def longitude_span(runs: np.ndarray, edges: np.ndarray) -> tuple[int, float]:
    """The column at which the shortest arc that holds a region starts, and the arc's width in degrees."""
    columns = len(edges) - 1
    first, last = columns, 0
    for run in range(len(runs)):
        first, last = min(first, runs[run, 1]), max(last, runs[run, 2])
    widest_gap, start = 360 - (edges[last] - edges[first]), first
    if widest_gap < 180:
        reaches = np.zeros(columns, np.int64)
        for run in range(len(runs)):
            reaches[runs[run, 1]] = max(reaches[runs[run, 1]], runs[run, 2])
        covered = first
        for column in range(first, last):
            if reaches[column]:
                if edges[column] - edges[covered] > widest_gap + 1e-9:
                    widest_gap, start = edges[column] - edges[covered], column
                covered = max(covered, reaches[column])
    return start, 360.0 if widest_gap < 1e-9 else 360 - widest_gap


@helper
def rotated(runs: np.ndarray, shift_deg: float, geometry: Geometry) -> np.ndarray:
    """The runs moved in longitude to the nearest pixel edges, and cut at the seam."""
    edges, columns = geometry.lon_edges, len(geometry.lon)
    steps = int(np.rint(shift_deg / 360 * columns)) % columns
    if geometry.even and steps == 0:
        return runs
    moved, count = np.empty((2 * len(runs), 3), np.int16), 0
    for run in range(len(runs)):
        row, start, stop = as_int(runs[run, 0]), runs[run, 1] + steps, runs[run, 2] + steps
        if not geometry.even:
            start = _nearest_edge(edges, edges[runs[run, 1]] + shift_deg % 360)
            stop = _nearest_edge(edges, edges[runs[run, 2]] + shift_deg % 360)
        count = _put_wrapped(moved, count, row, start, stop, columns)
    return moved[:count]


@leaf
def _nearest_edge(edges: np.ndarray, lon: float) -> int:
    """Counted on through a second turn."""
    low, high = 0, len(edges) - 1
    turn = high if lon > edges[high] else 0
    if turn:
        lon -= 360
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if edges[middle] <= lon else (low, middle)
    return turn + (low if lon - edges[low] < edges[high] - lon else high)


@helper
def surroundings(runs: np.ndarray, reach_deg: float, geometry: Geometry) -> np.ndarray:
    """The runs of a latitude-longitude box that holds these runs with `reach_deg` to spare."""
    lat_edges, edges, columns = geometry.lat_edges, geometry.lon_edges, len(geometry.lon)
    south, north = 90.0, -90.0
    for run in range(len(runs)):
        south, north = min(south, lat_edges[runs[run, 0]]), max(north, lat_edges[runs[run, 0] + 1])
    first_column, width_deg = longitude_span(runs, edges)
    box, count = np.empty((2 * len(lat_edges), 3), np.int16), 0
    for row in range(len(lat_edges) - 1):
        if lat_edges[row + 1] > south - reach_deg and lat_edges[row] < north + reach_deg:
            margin = min(reach_deg / geometry.cos_lat[row], (360 - width_deg) / 2)
            begin = (edges[first_column] - margin - edges[0]) % 360 + edges[0]
            start, stop = _nearest_edge(edges, begin), _nearest_edge(edges, begin + width_deg + 2 * margin)
            count = _put_wrapped(box, count, row, start, stop, columns)
    return box[:count]


@leaf
def _put_wrapped(runs: np.ndarray, count: int, row: int, start: int, stop: int, columns: int) -> int:
    """Write a run that may reach into a second turn, cutting it at the seam."""
    if start < min(stop, columns):
        count = put_run(runs, count, row, start, min(stop, columns))
    if max(start, columns) < stop:
        count = put_run(runs, count, row, max(start, columns) - columns, stop - columns)
    return count
