"""Outlines along the edges of pixels, traced from runs.

Every run has two upright sides. Along each parallel, the nth side to arrive is followed by the nth to leave,
and so on round a ring, with the region on the left.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from keeptrack.holes.sphere.grid import MAX_SIDE, Grid

_QUARTERS = np.array([90.0, 180.0, 270.0])
_DECIMALS = 6
_STRIDE = 2 * MAX_SIDE


class Polygons(NamedTuple):
    """Closed rings in the plane of longitude and latitude. Owner i of `…_starts` has [i] to [i + 1]."""

    lons: np.ndarray
    lats: np.ndarray
    columns: np.ndarray  # By corner, into `lons`.
    rows: np.ndarray  # By corner, into `lats`.
    ring_starts: np.ndarray  # Into the corners.
    polygon_starts: np.ndarray  # Into the rings. The outer one is first, and runs anticlockwise.
    region_starts: np.ndarray  # Into the polygons.


class _Runs(NamedTuple):
    """Sorted by owner, row and start."""

    owner: np.ndarray
    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray


class _Sides(NamedTuple):
    """Side 2i goes down the start of run i, and side 2i + 1 up its stop."""

    column: np.ndarray
    end_row: np.ndarray  # The edge of latitude that it arrives at.
    following: np.ndarray  # The side that is reached from there along the parallel.


def rings_of(runs: np.ndarray, grid: Grid) -> list[np.ndarray]:
    """The boundary of some pixels on the sphere, unbroken at the seam.

    Parameters
    ----------
    runs
        Rows of (row, start, stop), in any order. Runs that touch are outlined together.
    grid
        The grid that they lie on.

    Returns
    -------
    list of numpy.ndarray
        Closed rings of (lon, lat) in degrees, the one with most points first. Every corner of a pixel on the
        way is a point, so that a ring can be drawn in any projection. Longitude is in 0…360.
    """
    width = len(grid.lon)
    merged = _merged(np.zeros(len(runs), np.int64), *runs.astype(np.int64).T)
    sides = _sides_of(merged)
    # Where a row carries on across the seam, its two sides there cancel: each leaves as the other would.
    wrapping = np.intersect1d(merged.row[merged.start == 0], merged.row[merged.stop == width])
    down = 2 * np.searchsorted(merged.row, wrapping)
    up = 2 * np.searchsorted(merged.row, wrapping, side="right") - 1
    leaves_as = np.arange(len(sides.column))
    leaves_as[down], leaves_as[up] = up, down

    order, ring_starts = _walk(sides.following[leaves_as])
    rings = []
    for ring in np.split(leaves_as[order], ring_starts[1:])[:-1]:
        stretches = list(map(_columns_between, sides.column[ring], sides.column[sides.following[ring]]))
        lon = grid.lon_edges[np.concatenate(stretches) % width] % 360
        lat = grid.lat_edges[sides.end_row[ring]].repeat([len(stretch) for stretch in stretches])
        points = np.column_stack([lon, lat])
        points = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
        if (np.abs(points[:, 1]) < 90).any():  # A pole is a point, not a boundary.
            rings.append(np.vstack([points, points[:1]]))
    return sorted(rings, key=len, reverse=True)


def polygons_of(runs: np.ndarray, run_starts: np.ndarray, grid: Grid) -> Polygons:
    """Many regions as valid polygons within 0…360°, cut at the seam.

    Parameters
    ----------
    runs
        Rows of (row, start, stop).
    run_starts
        Where each region's runs start, and last their number.
    grid
        The grid that they lie on.
    """
    regions = np.arange(len(run_starts) - 1).repeat(np.diff(run_starts))
    lons, cut = _cut_at_zero(regions, runs, grid)
    patch = _patches(cut)
    by_patch = np.argsort(patch, kind="stable")
    patch = patch[by_patch]
    sides = _sides_of(_Runs(patch, cut.row[by_patch], cut.start[by_patch], cut.stop[by_patch]))
    order, side_starts = _walk(sides.following)

    columns, kept = _corners(sides.column[order], sides.column[sides.following[order]], lons)
    counts = kept.sum(axis=1)
    columns, rows = columns[kept], sides.end_row[order].repeat(counts)
    starts = np.concatenate([[0], np.cumsum(counts)])[side_starts]
    closed = np.insert(np.arange(len(rows)), starts[1:], starts[:-1])

    first_runs = np.flatnonzero(np.diff(patch, prepend=-1))
    patch_of_ring = patch[order[side_starts[:-1]] // 2]
    return Polygons(
        lons,
        grid.lat_edges.round(_DECIMALS),
        columns[closed],
        rows[closed],
        starts + np.arange(len(starts)),
        np.searchsorted(patch_of_ring, np.append(patch[first_runs], len(patch))),
        np.searchsorted(cut.owner[by_patch[first_runs]], np.arange(len(run_starts))),
    )


def _key(owner: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    """One number that sorts as the three do."""
    return (owner * _STRIDE + row) * _STRIDE + column


def _merged(owner: np.ndarray, row: np.ndarray, start: np.ndarray, stop: np.ndarray) -> _Runs:
    """Sort runs, and join those that touch end to end."""
    start_keys = _key(owner, row, start)
    order = np.argsort(start_keys, kind="stable")
    apart = start_keys[order] != np.roll(_key(owner, row, stop)[order], 1)
    firsts, lasts = order[apart], order[np.roll(apart, -1)]
    return _Runs(owner[firsts], row[firsts], start[firsts], stop[lasts])


def _cut_at_zero(owner: np.ndarray, runs: np.ndarray, grid: Grid) -> tuple[np.ndarray, _Runs]:
    """Edges of longitude from exactly 0 to 360, which a grid's need not be, and the runs between them."""
    turns = np.array([[-360], [0], [360]])
    edges = (grid.lon_edges + turns).clip(0, 360).round(_DECIMALS)
    edges[1:, 0] = edges[:-1, -1]  # One meridian, however it was rounded.
    lons = np.union1d(edges, _QUARTERS)
    places = np.searchsorted(lons, edges)
    start, stop = places[:, runs[:, 1]], places[:, runs[:, 2]]
    inside = start < stop
    source = np.nonzero(inside)[1]
    return lons, _merged(owner[source], runs[source, 0], start[inside], stop[inside])


def _patches(runs: _Runs) -> np.ndarray:
    """For each run, the first of those that it is joined to by sides of pixels."""
    start_keys, stop_keys = _key(runs.owner, runs.row, runs.start), _key(runs.owner, runs.row, runs.stop)
    count = len(start_keys)
    # Of two runs that overlap, one is always the other's first in that row.
    links = np.empty((count, 2), np.int64)
    for side, row_step in enumerate((-_STRIDE, _STRIDE)):
        first = np.searchsorted(stop_keys, start_keys + row_step, side="right").clip(max=count - 1)
        overlaps = (start_keys[first] < stop_keys + row_step) & (stop_keys[first] > start_keys + row_step)
        links[:, side] = np.where(overlaps, first, np.arange(count))
    graph = sparse.csr_array((np.ones(2 * count), links.ravel(), 2 * np.arange(count + 1)), (count, count))
    labels = sparse.csgraph.connected_components(graph, directed=False)[1]
    return np.unique(labels, return_index=True)[1][labels]


def _sides_of(runs: _Runs) -> _Sides:
    owner, row = runs.owner.repeat(2), runs.row.repeat(2).astype(np.int64)
    column = np.column_stack([runs.start, runs.stop]).ravel()
    upwards = np.arange(len(column)) % 2
    end_row, start_row = row + upwards, row + 1 - upwards
    # Pixels that touch at a corner stay joined, so that no ring of one patch meets itself.
    arrivals = np.argsort(2 * _key(owner, end_row, column) + upwards, kind="stable")
    departures = np.argsort(2 * _key(owner, start_row, column) + upwards, kind="stable")
    following = np.empty(len(column), np.int64)
    following[arrivals] = departures
    return _Sides(column, end_row, following)


def _walk(following: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sides ring by ring, each from its lowest number, and where the rings start."""
    unvisited = following.tolist()
    order: list[int] = []
    starts = [0]
    for side in range(len(unvisited)):
        if unvisited[side] < 0:
            continue
        while (ahead := unvisited[side]) >= 0:
            order.append(side)
            unvisited[side] = -1
            side = ahead
        starts.append(len(order))
    return np.array(order, np.int64), np.array(starts)


def _columns_between(first: int, last: int) -> np.ndarray:
    step = 1 if last >= first else -1
    return np.arange(first, last + step, step)


def _corners(first: np.ndarray, last: np.ndarray, lons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For stretches along parallels: five columns each, and which of them are corners.

    Long ones get corners in between, because readers take a side of over 180° to go round the other way.
    """
    columns, kept = np.zeros((len(first), 5), np.int64), np.zeros((len(first), 5), bool)
    columns[:, 0], columns[:, -1] = first, last
    kept[:, 0] = kept[:, -1] = first != last
    long = np.abs(lons[last] - lons[first]) > _QUARTERS[0]
    first, last = first[long, None], last[long, None]
    quarters = np.searchsorted(lons, _QUARTERS)
    passed = np.where(first < last, quarters, quarters[::-1])
    columns[long, 1:-1] = passed
    kept[long, 1:-1] = (np.minimum(first, last) < passed) & (passed < np.maximum(first, last))
    return columns, kept
