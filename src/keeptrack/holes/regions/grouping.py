"""From runs to regions.

A widened run is a rectangle of pixels, so two runs join if their rectangles touch. Going from south to
north, each column need only remember the last rectangle that covered it.
"""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import as_int, helper, kernel, leaf
from keeptrack.holes.regions.geometry import Geometry, put_run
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


class Grouping(NamedTuple):
    widening: Widening
    min_area_sr: float
    min_cut_area_sr: float  # For a region that the edge of the view cuts.
    clear_polarity: float  # Pieces whose |net| / unsigned flux is above this stay apart from their opposites.


@kernel
def group_runs(
    holes: np.ndarray,
    hole_starts: np.ndarray,
    unseen: np.ndarray,
    unseen_starts: np.ndarray,
    field_sums: np.ndarray,
    geometry: Geometry,
    grouping: Grouping,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sort the runs of many maps into regions, in order of first pixel, leaving out the small ones.

    Returns the runs, where each region's runs start, where each map's regions start, and for each region
    whether the edge of the view cuts it and its field sums. `field_sums` is empty if no field is known.
    """
    rows, edges, sr_per_deg = len(geometry.sr_per_deg), geometry.lon_edges, geometry.sr_per_deg
    touching = Widening(np.zeros(rows), np.arange(rows), np.arange(rows))
    blind = np.zeros((rows, len(geometry.lon)), np.bool_)
    region_of = np.empty(len(holes), np.int64)
    region_starts = np.zeros(len(hole_starts), np.int64)
    cut = np.empty(len(holes), np.bool_)
    regions = 0
    for frame in range(len(hole_starts) - 1):
        first, last = hole_starts[frame], hole_starts[frame + 1]
        runs = holes[first:last]
        roots, polarity = np.arange(len(runs)), np.zeros(len(runs), np.int8)
        if len(field_sums) and grouping.clear_polarity < 1:
            _join(runs, touching, geometry, roots, polarity)
            _find_polarities(roots, field_sums[first:last], grouping.clear_polarity, polarity)
        _join(runs, grouping.widening, geometry, roots, polarity)

        area = np.zeros(len(runs))
        for run in range(len(runs)):
            area[roots[run]] += sr_per_deg[runs[run, 0]] * (edges[runs[run, 2]] - edges[runs[run, 1]])
        gaps = unseen[unseen_starts[frame] : unseen_starts[frame + 1]]
        at_edge = _find_cut(runs, roots, gaps, blind, geometry.lat_edges)
        for run in range(len(runs)):
            if roots[run] != run:
                region_of[first + run] = region_of[first + roots[run]]
            elif area[run] < (grouping.min_cut_area_sr if at_edge[run] else grouping.min_area_sr):
                region_of[first + run] = -1
            else:
                region_of[first + run], cut[regions] = regions, at_edge[run]
                regions += 1
        region_starts[frame + 1] = regions
    runs, run_starts, sums = _gather(holes, field_sums, region_of, regions)
    return runs, run_starts, region_starts, cut[:regions], sums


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


@helper
def _find_polarities(roots: np.ndarray, field_sums: np.ndarray, clear: float, polarity: np.ndarray) -> None:
    net, unsigned = np.zeros(len(roots)), np.zeros(len(roots))
    for run in range(len(roots)):
        net[roots[run]] += field_sums[run, 0]
        unsigned[roots[run]] += field_sums[run, 1]
    for run in range(len(roots)):
        if abs(net[run]) > clear * unsigned[run]:
            polarity[run] = 1 if net[run] > 0 else -1


@helper
def _find_cut(
    runs: np.ndarray, roots: np.ndarray, unseen: np.ndarray, blind: np.ndarray, lat_edges: np.ndarray
) -> np.ndarray:
    """For each group's first run, whether the group borders an unobserved pixel or the end of the map."""
    rows, columns = blind.shape
    cut = np.zeros(len(runs), np.bool_)
    for gap in range(len(unseen)):
        blind[unseen[gap, 0], unseen[gap, 1] : unseen[gap, 2]] = True
    for run in range(len(runs)):
        row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        found = (row == 0 and lat_edges[0] > -90) or (row == rows - 1 and lat_edges[rows] < 90)
        if len(unseen) and not cut[roots[run]]:
            found |= blind[row, start - 1] | blind[row, stop - columns]
            for column in range(start, stop):
                found |= blind[max(row - 1, 0), column] | blind[min(row + 1, rows - 1), column]
        cut[roots[run]] |= found
    for gap in range(len(unseen)):
        blind[unseen[gap, 0], unseen[gap, 1] : unseen[gap, 2]] = False
    return cut


@helper
def _gather(
    holes: np.ndarray, field_sums: np.ndarray, region_of: np.ndarray, regions: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(regions + 2, np.int64)
    for region in region_of:
        if region >= 0:
            starts[region + 2] += 1
    for region in range(regions):
        starts[region + 2] += starts[region + 1]
    runs, sums = np.empty((starts[-1], 3), np.int16), np.zeros((regions, 3))
    for run, region in enumerate(region_of):
        if region >= 0:
            starts[region + 1] = put_run(
                runs, starts[region + 1], holes[run, 0], holes[run, 1], holes[run, 2]
            )
            if len(field_sums):
                for column in range(3):
                    sums[region, column] += field_sums[run, column]
    return runs, starts[:-1], sums
