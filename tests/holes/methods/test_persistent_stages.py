"""Each stage of the persistent method alone, and its kernels against plain versions."""

from itertools import product

import numpy as np
import pytest

from keeptrack.holes.methods.persistent import borders, footprints, inheritance, links, merging
from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    CELLS,
    COLUMNS,
    NOBODY,
    ROWS,
    WHOLE_SUN,
    Cells,
    View,
    centroids,
    sum_by_owner,
)
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hills import find_hills
from keeptrack.holes.methods.persistent.hole import Contact, Hole
from keeptrack.holes.methods.persistent.joining import Territory, join_hills
from keeptrack.holes.methods.persistent.motion import Drift, Fix
from keeptrack.holes.methods.persistent.painting import paint
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.pieces import find_pieces
from keeptrack.holes.methods.persistent.presence import Mean, blend
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.terrain import Landscape, Terrain
from keeptrack.holes.regions.frames import starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.observations import BARE, Observations, pixels_of
from keeptrack.holes.sphere.grid import Layout
from tests.holes.scenes import LAT, LON, cap, caps

SETTINGS = PersistentSettings()
GRID = Layout(LAT, LON).grid  # Its pixels are the cells.
GEOMETRY = Geometry.of(GRID)
UNEVEN = Layout(np.degrees(np.arcsin(np.linspace(-1, 1, 37))), np.arange(0, 360, 7.2)).grid
NO_SIGNS = np.zeros(CELLS, np.int8)


def runs_of(mask):
    steps = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(int), axis=1)
    rows, starts = np.nonzero(steps == 1)
    return np.column_stack([rows, starts, np.nonzero(steps == -1)[1]]).astype(np.int16)


def pieces_in(mask):
    runs, nothing = runs_of(mask), np.zeros((0, 3), np.int16)
    seen = Observations(np.zeros(1, np.int64), starts_of([len(runs)]), runs, starts_of([0]), nothing, [BARE])
    return find_pieces(seen, GRID, GEOMETRY, SETTINGS)


def view_of(*holes):
    return View(caps(*holes).ravel().astype(float), WHOLE_SUN)


def footprints_of(*holes):
    cells = [np.flatnonzero(cap(*hole)) for hole in holes]
    places = np.arange(len(holes)).repeat([len(some) for some in cells])
    return Footprints(len(holes), places, np.concatenate(cells), np.ones(len(places)))


def hill(number, claims, lat=0.0):
    return Territory([number], 100, lat, [1.0, 0.0, 0.0], 0, 0.1, claims=claims)


class TestKernels:
    random = np.random.default_rng(0)

    def test_coarsening_shares_each_pixel_out_by_area(self):
        mask = self.random.random(UNEVEN.shape) < 0.4

        def shares(edges, cell_edges):
            shared = np.minimum(edges[1:], cell_edges[1:, None]) - np.maximum(
                edges[:-1], cell_edges[:-1, None]
            )
            return shared.clip(0) / np.diff(cell_edges)[:, None]

        rows = shares(*(np.sin(np.radians(grid.lat_edges)) for grid in (UNEVEN, GRID)))
        columns = sum(shares(UNEVEN.lon_edges + turn, GRID.lon_edges) for turn in (0, 360))
        np.testing.assert_allclose(
            Cells(UNEVEN).cover(runs_of(mask)), (rows @ mask @ columns.T).ravel(), atol=1e-3
        )

    def test_cutting_gives_each_pixel_the_owner_under_it(self):
        runs, cells = runs_of(self.random.random(UNEVEN.shape) < 0.8), Cells(UNEVEN)
        owners = self.random.integers(-1, 2, CELLS)
        parts, sources, holes = cells.cut(runs, owners)
        pixels = pixels_of(runs, UNEVEN.shape[1])
        assert np.array_equal(pixels_of(parts, UNEVEN.shape[1]), pixels)
        assert np.array_equal(holes.repeat(parts[:, 2] - parts[:, 1]), owners[cells.of_pixels(pixels)])
        assert (runs[sources, 1] <= parts[:, 1]).all()

    def test_sums_by_owner(self):
        owners, cells = self.random.integers(0, 3, 200), self.random.integers(0, CELLS, 200)
        weights = self.random.random(200)
        expected = np.bincount(owners, weights * AREA_SR[cells], 4)
        np.testing.assert_allclose(sum_by_owner(owners, cells, weights, AREA_SR, 4), expected)

    def test_pairs_are_numbered_as_they_appear(self):
        first, second = self.random.integers(0, 5, 200), self.random.integers(-1, 5, 200)
        entries = list(zip(first, second, strict=True))
        distinct, pairs = list(dict.fromkeys(entries)), Pairs.of(first, second)
        assert list(zip(pairs.first, pairs.second, strict=True)) == distinct
        assert pairs.number.tolist() == [distinct.index(entry) for entry in entries]

    def test_the_blur_is_a_gaussian_along_and_then_across_the_rows(self):
        def smooth(values, apart_deg):
            weights = np.exp(-0.5 * (apart_deg / 3.5) ** 2)
            return weights @ values / weights.sum(axis=1).reshape(-1, *[1] * (values.ndim - 1))

        values = caps((0, 2, 12), (80, 100, 15)) * self.random.random((ROWS, COLUMNS))
        apart = (LON[:, None] - LON + 180) % 360 - 180
        along = np.array(
            [smooth(row, apart * np.cos(np.radians(lat))) for row, lat in zip(values, LAT, strict=True)]
        )
        expected = smooth(along, LAT[:, None] - LAT)
        np.testing.assert_allclose(Terrain(SETTINGS).blur(values.ravel()), expected.ravel(), atol=2e-4)

    @pytest.mark.parametrize("signed", [False, True])
    def test_hills_and_passes(self, signed):
        height = (caps((0, 0, 14), (88, 0, 8)).ravel() * self.random.integers(1, 9, CELLS)).astype(np.int32)
        side = (signed * self.random.integers(-1, 2, CELLS)).astype(np.int8)

        def around(cell):
            row, column = divmod(cell, COLUMNS)
            rows = range(max(row - 1, 0), min(row + 2, ROWS))
            cells = [r * COLUMNS + c % COLUMNS for r, c in product(rows, range(column - 1, column + 2))]
            return [near for near in cells if height[near] > 0 and side[near] * side[cell] >= 0]

        def peak(cell):
            above = max(around(cell), key=lambda near: (height[near], near))
            return cell if above == cell else peak(above)

        hills, raised, passes = find_hills(Landscape(height, side)), np.flatnonzero(height), {}
        assert hills.peaks[hills.of_cell[raised]].tolist() == [peak(cell) for cell in raised]
        assert (hills.of_cell[height == 0] == NOBODY).all()
        for cell in raised:
            for near in around(cell):
                pair = hills.of_cell[cell], hills.of_cell[near]
                if pair[0] < pair[1]:
                    passes[pair] = max(passes.get(pair, 0), min(height[cell], height[near]))
        assert {(one, other): height for one, other, height in hills.passes} == passes

    def test_footprints_are_weighed_moved_and_laid_out(self):
        holes, cells = self.random.integers(0, 3, 300), self.random.integers(0, 400, 300)
        presence, steps = self.random.random(300), np.array([-3, 0, 200])
        prints = Footprints(3, holes, cells, presence)
        peaks = np.array([presence[holes == hole].max() for hole in range(3)])
        np.testing.assert_allclose(prints.area_sr, AREA_SR[cells] * presence / peaks[holes])
        rows, columns = np.divmod(cells, COLUMNS)
        assert np.array_equal(prints.moved(steps).cell, rows * COLUMNS + (columns + steps[holes]) % COLUMNS)
        greatest, owners = np.zeros(CELLS), np.full(CELLS, NOBODY)
        for entry in presence.argsort():
            greatest[cells[entry]], owners[cells[entry]] = presence[entry], holes[entry]
        np.testing.assert_array_equal(prints.laid_out(), (greatest, owners))

    def test_the_centroid_of_a_disc_over_the_seam(self):
        disc = footprints_of((40, 0, 12))
        (lat,), (lon,) = centroids(disc.hole, disc.cell, disc.area_sr, 1)
        assert (lat, lon) == pytest.approx((40, 0), abs=0.2)

    def test_an_island_is_not_among_its_own(self):
        owners = self.random.integers(-1, 2, (ROWS, COLUMNS))
        cells = self.random.integers(0, CELLS, 50)
        expected = []
        for row, column in zip(*np.divmod(cells, COLUMNS), strict=True):
            block = np.roll(owners, 2 - column, axis=1)[max(row - 2, 0) : row + 3, :5]
            expected.append((block == 1).sum() > (block == 0).sum())
        assert borders.is_among_its_own(cells, np.ones(50, np.int64), owners.ravel()).tolist() == expected

    def test_overlaps_of_consecutive_maps(self):
        masks = self.random.random((2, ROWS, COLUMNS)) < 0.5
        runs, areas = [runs_of(mask) for mask in masks], masks.reshape(2, -1) @ AREA_SR
        counts = [len(some) for some in runs]
        painted = links.Painted(
            starts_of(counts), np.concatenate(runs), np.arange(2).repeat(counts), areas, np.ones(2)
        )
        ((target, source, overlap),) = links.overlapping(painted, GEOMETRY).tolist()
        shared = masks.all(axis=0).ravel() @ AREA_SR
        assert (target, source, overlap) == (1, 0, pytest.approx(np.mean(shared / areas)))


class TestPieces:
    def test_near_pieces_are_one_group_and_small_groups_are_dropped(self):
        pieces = pieces_in(caps((0, 100, 8), (0, 118, 8), (0, 200, 8), (1, 301, 1)))
        assert len(set(pieces.group)) == 2
        assert pieces.runs[:, 2].max() < 150

    def test_speckle_is_left_out(self):
        speckle = np.zeros((ROWS, COLUMNS), bool)
        speckle[::3, ::3] = True
        kept = pixels_of(pieces_in(caps((0, 100, 10)) | speckle).runs, COLUMNS)
        assert caps((0, 100, 14)).ravel()[kept].all()


class TestMotion:
    def test_steady_steps_outweigh_the_latitude(self):
        drift = Drift()
        expected, vague = drift.rate(40, SETTINGS)
        for day in range(20):
            drift.learn(Fix(day, 40, (5 - 1.2 * day) % 360, 0.05), SETTINGS)
        rate, error = drift.rate(40, SETTINGS)
        assert -0.5 < expected < 0
        assert rate == pytest.approx(-1.2, abs=0.1)
        assert error < vague / 2

    def test_a_footprint_moves_by_whole_cells_and_loses_no_drift(self):
        hole, start = Hole(lat=60), footprints_of((60, 100, 8))
        carried = start
        for _ in range(30):
            carried = footprints.carry(carried, [hole], 1.0, SETTINGS)
        moved_deg = 2 * (carried.cell - start.cell)
        np.testing.assert_allclose(moved_deg + hole.drift.owed_deg, 30 * hole.drift.rate(60, SETTINGS)[0])

    def test_a_hole_is_searched_for_after_a_long_absence(self):
        start, view = footprints_of((45, 100, 6)), view_of((45, 88, 6))
        found = footprints.search(start, [Hole(lat=45, drift=Drift(error_deg_day=0.4))], view, 27.0, SETTINGS)
        assert view.cover[found.cell].mean() > 0.8

    def test_a_crumb_has_no_overlap(self):
        start = footprints_of((0, 100, 25))
        holes = [Hole(area_sr=start.total_sr[0])]
        overlaps = [
            footprints.overlaps(start, holes, view_of((0, 100, radius)), SETTINGS)[0]
            for radius in (25, 12, 3)
        ]
        assert overlaps == [pytest.approx(1), pytest.approx(0.62, abs=0.02), 0]


class TestPresence:
    def test_the_first_look_counts_in_full_and_what_is_hidden_stays(self):
        view = view_of((0, 100, 10))
        first = blend(Mean.none(), view, 1.0, SETTINGS)
        np.testing.assert_allclose(first.presence, view.cover)
        hidden = blend(first, View(np.zeros(CELLS), np.zeros(CELLS)), 9.0, SETTINGS)
        np.testing.assert_array_equal(hidden.presence, first.presence)

    @pytest.mark.parametrize(("days", "left"), [(1, np.exp(-1 / 5)), (27, 0.5)])
    def test_it_fades_in_view(self, days, left):
        faded = blend(Mean(np.ones(CELLS), np.ones(CELLS)), view_of(), days, SETTINGS)
        np.testing.assert_allclose(faded.presence, left)

    def test_opposite_polarities_are_separate_hills_without_a_pass(self):
        presence = view_of((0, 100, 12)).cover
        signs = (presence * np.tile(np.sign(LON - 100), ROWS)).astype(np.int8)
        assert len(find_hills(Terrain(SETTINGS).landscape(presence, NO_SIGNS)).peaks) == 1
        hills = find_hills(Terrain(SETTINGS).landscape(presence, signs))
        assert not set(hills.of_cell[signs > 0]) & set(hills.of_cell[signs < 0])


class TestTerritories:
    @pytest.mark.parametrize(
        ("claims", "too_low", "enough"), [({0: 1.0}, 30, 38), ({}, 38, 45), ({1: 1.0}, 85, 95)]
    )
    def test_the_pass_needed_depends_on_whose_the_hills_were(self, claims, too_low, enough):
        for height, count in ((too_low, 2), (enough, 1)):
            assert (
                len(join_hills([hill(0, {0: 1.0}), hill(1, dict(claims))], [(0, 1, height)], SETTINGS))
                == count
            )

    def test_no_pass_joins_a_cap_to_low_latitudes(self):
        assert len(join_hills([hill(0, {}, lat=85), hill(1, {}, lat=30)], [(0, 1, 100)], SETTINGS)) == 2

    def test_the_greater_claim_inherits(self):
        small, large, shared = hill(0, {0: 1.0}), hill(1, {0: 2.0}), hill(2, {1: 3.0, 2: 1.0})
        heirs = inheritance.inherit([small, large, shared])
        assert heirs == {large: 0, shared: 1}
        assert inheritance.find_takeovers(heirs) == [(2, 1)]

    def test_a_part_splits_off_only_when_it_has_stayed_apart(self):
        main, part, holes = hill(0, {0: 2.0}), hill(1, {0: 1.0}), [Hole(7)]
        found = [
            inheritance.settle_the_rest([main, part], {main: 0}, holes, day, day, SETTINGS)
            for day in range(4)
        ]
        assert [settled[part] for settled, _ in found] == [0, 0, 0, 1]
        assert found[-1][1][0].parent == 7

    def test_the_length_of_a_cut(self):
        owners = np.tile((LON > 100).astype(np.int64), ROWS)
        assert merging.border_lengths_deg(owners, view_of((0, 100, 10)), [Hole(), Hole()]) == {(0, 1): 20}

    @pytest.mark.parametrize(("days", "merges"), [(3, []), (5, [(0, 1)])])
    def test_the_hole_with_less_presence_merges_when_contact_has_lasted(self, days, merges):
        holes = [Hole(1), Hole(2, contacts={1: Contact(0.1, 0.1, days, days)})]
        present = footprints_of((0, 100, 6), (0, 115, 9))
        assert merging.find_merges(holes, present, Footprints.none(2), SETTINGS) == merges
        assert holes[0].merging_with == (0 if merges else 2)


class TestPainting:
    @staticmethod
    def holes_painted(border_lon, eastern_owner=0):
        owners = np.tile(np.where(border_lon < LON, 1, eastern_owner), ROWS)
        painting = paint(pieces_in(caps((0, 100, 9))), owners, Cells(GRID), GEOMETRY, SETTINGS)
        return [list(sightings) for sightings in painting.sightings]

    def test_a_hole_is_cut_at_the_border(self):
        assert self.holes_painted(100) == [[0, 1]]

    def test_a_sliver_is_not_cut_off(self):
        assert self.holes_painted(92) == [[1]]

    def test_a_region_outside_every_territory_stops_the_painting(self):
        assert self.holes_painted(100, NOBODY) == []
