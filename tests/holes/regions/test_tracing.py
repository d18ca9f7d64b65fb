"""Traced outlines against the union of the pixels' boxes, and against their exposed sides."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import shapely

from keeptrack.holes.regions.tracing import polygons_of, rings_of
from keeptrack.holes.sphere.grid import Layout

LAT = np.arange(-78.75, 90, 22.5)
GRIDS = {
    "edge at zero": Layout(LAT, np.arange(15.0, 360, 30)).grid,
    "centre at zero": Layout(LAT, np.arange(0.0, 360, 30)).grid,
    "edge past zero": Layout(LAT, np.arange(25.0, 360, 30)).grid,
    "uneven, with a gap": Layout(LAT[2:6], np.array([340, 355, 3, 20, 31, 50.0])).grid,
    "two columns": Layout(LAT, np.array([90.0, 270])).grid,
}


def masks(grid):
    rng = np.random.default_rng(0)
    drawn = [rng.random(grid.shape) < share for share in np.linspace(0.1, 1, 60)]
    return [mask for mask in drawn if mask.any()]


def pixels_as_runs(mask):
    rows, columns = np.nonzero(mask)
    return np.column_stack([rows, columns, columns + 1]).astype(np.int16)[::-1]


def plain_union(mask, grid):
    rows, columns = np.nonzero(mask)
    turns = np.array([[-360], [0], [360]])
    low, high = ((grid.lon_edges[columns + side] + turns).clip(0, 360) for side in (0, 1))
    boxes = shapely.box(low, grid.lat_edges[rows], high, grid.lat_edges[rows + 1])
    return shapely.union_all(boxes[low < high])


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_polygons_are_valid_and_equal_the_union_of_their_pixels(grid):
    runs = [pixels_as_runs(mask) for mask in masks(grid)]
    found = polygons_of(np.concatenate(runs), np.cumsum([0, *map(len, runs)]), grid)
    corners = np.column_stack([found.lons[found.columns], found.lats[found.rows]])
    starts = found.ring_starts, found.polygon_starts, found.region_starts
    shapes = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, corners, starts)
    for shape, mask in zip(shapes, masks(grid), strict=True):
        assert shape.is_valid
        assert shape.equals(plain_union(mask, grid))
        assert shape.equals_exact(shapely.orient_polygons(shape), 0)
    for ring in np.split(corners, found.ring_starts[1:-1]):
        assert (ring[0] == ring[-1]).all()
        assert np.abs(np.diff(ring[:, 0])).max() <= 90


def exposed_sides(mask, grid):
    lon, lat, sides = grid.lon_edges % 360, grid.lat_edges, Counter()
    for row, column in np.argwhere(mask):
        west, east = lon[column], lon[(column + 1) % len(grid.lon)]
        corners = [(west, lat[row]), (east, lat[row]), (east, lat[row + 1]), (west, lat[row + 1])]
        sides.update(pairwise([*corners, corners[0]]))
    return sides - Counter({(end, start): count for (start, end), count in sides.items()})


def off_the_poles(sides):
    return {side for side in sides if min(abs(lat) for _, lat in side) < 90}


@pytest.mark.parametrize("name", list(GRIDS)[:-1])
def test_rings_follow_every_exposed_side_and_not_the_seam(name):
    grid = GRIDS[name]
    for mask in masks(grid):
        rings = rings_of(pixels_as_runs(mask), grid)
        assert all((ring[0] == ring[-1]).all() for ring in rings)
        followed = [side for ring in rings for side in pairwise(map(tuple, ring))]
        assert len(followed) == len(set(followed))
        assert off_the_poles(followed) == off_the_poles(exposed_sides(mask, grid))


def test_a_polar_cap_has_one_ring():
    (ring,) = rings_of(np.array([[6, 0, 12], [7, 0, 12]]), GRIDS["edge at zero"])
    assert (len(ring), set(ring[:, 1])) == (13, {45})


def test_nothing_has_no_outline():
    nothing, grid = np.zeros((0, 3), np.int16), GRIDS["edge at zero"]
    assert rings_of(nothing, grid) == []
    assert polygons_of(nothing, np.zeros(1, int), grid).region_starts.tolist() == [0]
