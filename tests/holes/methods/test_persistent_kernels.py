"""The persistent method's fast parts, against plain versions."""

from itertools import product

import numpy as np
import pytest

from keeptrack.holes.methods.persistent.cells import AREA_SR, CELLS, COLUMNS, ROWS, Cells, centroids
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.watershed import Watershed, flood, landscape, saddles
from keeptrack.holes.regions.observations import pixels_of
from keeptrack.holes.sphere.grid import Layout
from tests.holes.scenes import LAT, LON, cap, caps, runs_of

GRID = Layout(LAT, LON).grid
UNEVEN = Layout(np.degrees(np.arcsin(np.linspace(-1, 1, 37))), np.arange(0, 360, 7.2)).grid


@pytest.fixture
def random():
    return np.random.default_rng(0)


def around(cell):
    row, column = divmod(cell, COLUMNS)
    rows = range(max(row - 1, 0), min(row + 2, ROWS))
    return [r * COLUMNS + c % COLUMNS for r, c in product(rows, range(column - 1, column + 2))]


def test_coarsening_shares_each_pixel_out_by_area(random):
    def shares(edges, cell_edges):
        shared = np.minimum(edges[1:], cell_edges[1:, None]) - np.maximum(edges[:-1], cell_edges[:-1, None])
        return shared.clip(0) / np.diff(cell_edges)[:, None]

    mask = random.random(UNEVEN.shape) < 0.4
    rows = shares(*(np.sin(np.radians(grid.lat_edges)) for grid in (UNEVEN, GRID)))
    columns = sum(shares(UNEVEN.lon_edges + turn, GRID.lon_edges) for turn in (0, 360))
    expected = (rows @ mask @ columns.T).ravel()
    np.testing.assert_allclose(Cells(UNEVEN).cover(runs_of(mask)), expected, atol=1e-3)


def test_cutting_gives_each_pixel_the_owner_under_it(random):
    runs, cells = runs_of(random.random(UNEVEN.shape) < 0.8), Cells(UNEVEN)
    owners = random.integers(0, 3, CELLS)
    parts, sources, ids = cells.cut(runs, owners)
    pixels = pixels_of(runs, UNEVEN.shape[1])
    assert np.array_equal(pixels_of(parts, UNEVEN.shape[1]), pixels)
    assert np.array_equal(ids.repeat(parts[:, 2] - parts[:, 1]), owners[cells.of_pixels(pixels)])
    assert (runs[sources, 1] <= parts[:, 1]).all()


def test_pairs_are_numbered_as_they_appear(random):
    first, second = random.integers(0, 5, (2, 200))
    entries = list(zip(first, second, strict=True))
    distinct, pairs = list(dict.fromkeys(entries)), Pairs.of(first, second)
    assert list(zip(pairs.first, pairs.second, strict=True)) == distinct
    assert pairs.number.tolist() == [distinct.index(entry) for entry in entries]


def test_the_centroid_of_a_disc_over_the_seam():
    cells = np.flatnonzero(cap(40, 0, 12))
    assert centroids(0 * cells, cells, AREA_SR[cells], 1)[0] == pytest.approx((40, 0), abs=0.2)


def test_the_blur_is_a_gaussian_on_the_sphere(random):
    def weights(apart_deg):
        bell = np.exp(-0.5 * (apart_deg / 3.5) ** 2)
        return bell / bell.sum(axis=1, keepdims=True)

    values = caps((0, 2, 12), (80, 100, 15)) * random.random((ROWS, COLUMNS))
    apart = (LON[:, None] - LON + 180) % 360 - 180
    along = [weights(apart * np.cos(np.radians(lat))) @ row for row, lat in zip(values, LAT, strict=True)]
    expected = 4096 * (weights(LAT[:, None] - LAT) @ along).ravel()
    height = landscape(values.ravel(), 5.0)
    np.testing.assert_allclose(height[expected > 21], expected[expected > 21], atol=0.6)
    assert not height[expected < 19].any()


def test_each_cell_climbs_to_its_peak_and_saddles_are_the_best_ways_between(random):
    height = (caps((0, 0, 14), (88, 0, 8)).ravel() * random.integers(1, 9, CELLS)).astype(np.int32)

    def peak(cell):
        above = max(around(cell), key=lambda near: (height[near], near))
        return cell if above == cell else peak(above)

    hills, raised = Watershed(height).hills(least_share=1), np.flatnonzero(height)
    assert hills[raised].tolist() == (np.unique([*map(peak, raised)], return_inverse=True)[1] + 1).tolist()
    assert not hills[height == 0].any()

    expected = {}
    for cell in raised:
        for near in around(cell):
            if hills[cell] < hills[near]:
                pair = hills[cell], hills[near]
                expected[pair] = max(expected.get(pair, 0), min(height[cell], height[near]))
    assert {(one, other): saddle for one, other, saddle in saddles(hills, height)} == expected


def test_a_flood_gives_the_nearest_seed_and_stays_on_its_hill():
    hills, seeds = np.zeros((2, ROWS, COLUMNS), np.int64)
    hills[10:20, :30], hills[10:20, 30:40] = 1, 2
    seeds[15, 2], seeds[15, 21] = 7, 8
    flooded = seeds.copy()
    flood(flooded.ravel(), hills.ravel(), within=hills.ravel() > 0)
    assert (flooded[10:20] == np.repeat([7, 8, 0], [12, 18, COLUMNS - 30])).all()
    assert not flooded[hills == 0].any()
