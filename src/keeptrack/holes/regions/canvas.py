"""Overlaps with one map. Its runs are painted once; then any shape meets all its regions in one pass."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import as_int, helper, leaf
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry

EMPTY = 0


class Canvas(NamedTuple):
    """Pixels hold EMPTY, or 1 + the region's place in its map. The rest is `cover`'s."""

    pixels: np.ndarray
    totals: np.ndarray
    met: np.ndarray
    shared_sr: np.ndarray


@helper
def new_canvas(regions: Regions, geometry: Geometry) -> Canvas:
    most = 0
    for frame in range(len(regions.days)):
        most = max(most, regions.region_starts[frame + 1] - regions.region_starts[frame])
    pixels = np.zeros((len(geometry.sr_per_deg), len(geometry.lon)), np.int16)
    return Canvas(pixels, np.zeros(most + 1), np.zeros(most, np.int64), np.zeros(most))


@helper
def runs_of(regions: Regions, region: int) -> np.ndarray:
    return regions.runs[regions.run_starts[region] : regions.run_starts[region + 1]]


@helper
def paint(canvas: Canvas, regions: Regions, frame: int, erase: bool) -> None:
    first = regions.region_starts[frame]
    for region in range(first, regions.region_starts[frame + 1]):
        fill_runs(canvas.pixels, runs_of(regions, region), as_int(EMPTY) if erase else 1 + region - first)


@leaf
def fill_runs(pixels: np.ndarray, runs: np.ndarray, value: int) -> None:
    for run in range(len(runs)):
        row = np.uint64(runs[run, 0])  # Unsigned indices spare the test for negative ones.
        for column in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2])):
            pixels[row, column] = value


@leaf
def cover(canvas: Canvas, runs: np.ndarray, geometry: Geometry) -> int:
    """Lay runs over the map, and return how many regions they meet.

    The places of those regions, and the area shared with each, are left in `met` and `shared_sr`.
    """
    pixels, totals, met, shared_sr = canvas
    edges, sr_per_deg = geometry.lon_edges, geometry.sr_per_deg
    count = 0
    for run in range(len(runs)):
        row, column, stop = np.uint64(runs[run, 0]), np.uint64(runs[run, 1]), np.uint64(runs[run, 2])
        while column < stop:
            start, value = column, pixels[row, column]
            while column < stop and pixels[row, column] == value:
                column += np.uint64(1)
            if value == EMPTY:
                continue
            if totals[value] == 0:
                met[count] = value - 1
                count += 1
            totals[value] += sr_per_deg[row] * (edges[column] - edges[start])
    for place in range(count):
        shared_sr[place], totals[met[place] + 1] = totals[met[place] + 1], 0.0
    return count


@helper
def mean_overlap(shared_sr: float, one_sr: float, other_sr: float) -> float:
    return min((shared_sr / one_sr + shared_sr / other_sr) / 2, 1.0)
