"""From runs to regions.

A widened run is a rectangle of pixels, so two runs join if their rectangles touch. Going from south to
north, each column need only remember the last rectangle that covered it.
"""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import as_int, helper, kernel, leaf
from keeptrack.holes.regions.canvas import fill_runs
from keeptrack.holes.regions.frames import Shapes, starts_of
from keeptrack.holes.regions.geometry import Geometry, put_run
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid


class Widening(NamedTuple):
    """For each row: how far its runs widen along it, and the first and last row they then cover."""

    reach_deg: np.ndarray
    first_row: np.ndarray
    last_row: np.ndarray

    @classmethod
    def of(cls, grid: Grid, along_deg: float, heights: np.ndarray, across: float) -> "Widening":
        """Widen by `along_deg` / cos(latitude), then to the rows whose `heights` are within `across`."""
        rounding = 1e-9  # A centre exactly at the distance is within it.
        return cls(
            along_deg / np.cos(np.radians(grid.lat)) + rounding,
            np.searchsorted(heights, heights - across - rounding),
            np.searchsorted(heights, heights + across + rounding) - 1,
        )


def group(observations: Observations, geometry: Geometry, widening: Widening, min_area_sr: float) -> Shapes:
    """Sort the hole pixels into regions, in order of first pixel, leaving out the small ones."""
    holes, hole_starts = observations.holes, observations.hole_starts
    roots = join_runs(holes, hole_starts, geometry, widening, np.zeros(len(holes), np.int8))
    areas = np.bincount(roots, run_areas(holes, geometry), len(holes))
    is_kept = (roots == np.arange(len(holes))) & (areas >= min_area_sr)
    regions_before = starts_of(is_kept)
    region_of_run = np.where(is_kept[roots], regions_before[roots], -1)
    runs, run_starts = gather(holes, region_of_run, int(regions_before[-1]))
    return Shapes(runs, run_starts, regions_before[hole_starts])


def run_areas(runs: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The solid angle of each run."""
    widths = geometry.lon_edges.take(runs[:, 2]) - geometry.lon_edges.take(runs[:, 1])
    return geometry.sr_per_deg.take(runs[:, 0]) * widths


@kernel
def join_runs(
    runs: np.ndarray, starts: np.ndarray, geometry: Geometry, widening: Widening, polarity: np.ndarray
) -> np.ndarray:
    """For each run of many maps, the place of the first run of its group.

    Runs join if they touch once widened, unless their groups have the polarities 1 and −1.
    `polarity` is overwritten: a group's is left at its first run.
    """
    roots = np.empty(len(runs), np.int64)
    for frame in range(len(starts) - 1):
        first, last = starts[frame], starts[frame + 1]
        for run in range(first, last):
            roots[run] = run - first
        _join(runs[first:last], widening, geometry, roots[first:last], polarity[first:last])
        for run in range(first, last):
            roots[run] += first
    return roots


@helper
def _join(
    runs: np.ndarray, widening: Widening, geometry: Geometry, roots: np.ndarray, polarity: np.ndarray
) -> None:
    """Join runs whose rectangles touch. Afterwards `roots` holds the first run of each run's group."""
    reach_deg, first_row, last_row = widening
    lon, even, columns = geometry.lon, geometry.even, len(geometry.lon)
    latest = np.full(columns, -1, np.int32)
    chain_start = chain_stop = 0
    for run in range(len(runs)):
        row = runs[run, 0]
        before = after = int(min(reach_deg[row] * (columns / 360), columns - 1))
        if not even:
            before = _columns_within(lon, as_int(runs[run, 1]), -1, reach_deg[row], before)
            after = _columns_within(lon, runs[run, 2] - 1, 1, reach_deg[row], after)
        start, stop = runs[run, 1] - before, runs[run, 2] + after
        if run and runs[run - 1, 0] == row and start <= chain_stop and _unite(roots, polarity, run - 1, run):
            start = chain_stop  # The columns before were handled with the run before.
        else:
            chain_start = start
        chain_stop = stop = min(stop, chain_start + columns)

        # A widened run may reach across the seam, either way.
        turns = range(-columns if stop >= columns else 0, columns + 1 if start <= 0 else 1, columns)
        for turn in turns:
            met = -1
            for column in range(*_on_map(start - 1 + turn, stop + 1 + turn, columns)):
                if latest[column] != met:
                    met = latest[column]
                    if met >= 0 and last_row[runs[met, 0]] + 1 >= first_row[row]:
                        _unite(roots, polarity, as_int(met), run)
        for turn in turns:
            for column in range(*_on_map(start + turn, stop + turn, columns)):
                latest[column] = run
    for run in range(len(runs)):
        roots[run] = roots[roots[run]]


@leaf
def _on_map(start: int, stop: int, columns: int) -> tuple[np.uint64, np.uint64]:
    """The part of a range that is on the map. Unsigned indices spare the test for negative ones."""
    return np.uint64(max(start, 0)), np.uint64(max(min(stop, columns), 0))


@leaf
def _columns_within(lon: np.ndarray, column: int, direction: int, reach_deg: float, guess: int) -> int:
    """How many columns on one side have their centre within reach."""
    columns, count = len(lon), guess
    while count > 0 and _separation(lon, column, direction * count) > reach_deg:
        count -= 1
    while count < columns - 1 and _separation(lon, column, direction * (count + 1)) <= reach_deg:
        count += 1
    return count


@leaf
def _separation(lon: np.ndarray, column: int, steps: int) -> float:
    other = column + steps
    if other >= len(lon):
        return lon[other - len(lon)] + 360 - lon[column]
    return abs(lon[other] - (360 if other < 0 else 0) - lon[column])


@leaf
def _unite(roots: np.ndarray, polarity: np.ndarray, one: int, other: int) -> bool:
    while roots[one] != one:
        roots[one] = roots[roots[one]]
        one = roots[one]
    while roots[other] != other:
        roots[other] = roots[roots[other]]
        other = roots[other]
    if polarity[one] * polarity[other] < 0:
        return False
    first = min(one, other)
    roots[one] = roots[other] = first
    polarity[first] = polarity[one] | polarity[other]
    return True


@kernel
def runs_at_edge(
    runs: np.ndarray, starts: np.ndarray, unseen: np.ndarray, unseen_starts: np.ndarray, geometry: Geometry
) -> np.ndarray:
    """For each run of many maps, whether it borders an unobserved pixel or the end of the map."""
    rows, columns = len(geometry.sr_per_deg), len(geometry.lon)
    open_south, open_north = geometry.lat_edges[0] > -90, geometry.lat_edges[rows] < 90
    blind = np.zeros((rows, columns), np.int16)
    at_edge = np.zeros(len(runs), np.bool_)
    for frame in range(len(starts) - 1):
        gaps = unseen[unseen_starts[frame] : unseen_starts[frame + 1]]
        fill_runs(blind, gaps, as_int(1))
        for run in range(starts[frame], starts[frame + 1]):
            row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
            met = 0
            if len(gaps):
                met = blind[row, start - 1] + blind[row, stop - columns]
                for column in range(start, stop):
                    met |= blind[max(row - 1, 0), column] | blind[min(row + 1, rows - 1), column]
            at_edge[run] = met > 0 or (row == 0 and open_south) or (row == rows - 1 and open_north)
        fill_runs(blind, gaps, as_int(0))
    return at_edge


@kernel
def gather(runs: np.ndarray, region_of_run: np.ndarray, regions: int) -> tuple[np.ndarray, np.ndarray]:
    """The runs in order of region, without those of region −1, and where each region's start."""
    starts = np.zeros(regions + 2, np.int64)
    for region in region_of_run:
        if region >= 0:
            starts[region + 2] += 1
    for region in range(regions):
        starts[region + 2] += starts[region + 1]
    gathered = np.empty((starts[-1], 3), np.int16)
    for run, region in enumerate(region_of_run):
        if region >= 0:
            row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
            starts[region + 1] = put_run(gathered, starts[region + 1], row, start, stop)
    return gathered, starts[:-1]
