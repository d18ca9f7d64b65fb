"""A grid's tables, as kernels use them, and the arithmetic of runs on it."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel, leaf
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
