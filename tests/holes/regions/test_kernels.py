"""Each kernel of the geometry, and what is measured under the holes, against plain versions on bitmaps."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import keeptrack as kt
from keeptrack.holes.regions import codec, extraction
from keeptrack.holes.regions.geometry import Geometry, longitude_span
from keeptrack.holes.regions.grouping import gather, runs_at_edge
from keeptrack.holes.regions.observations import pixels_of, union_of
from keeptrack.holes.regions.underlay import adopt_neighbours
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.regrid import whole_sun
from tests.holes.oracle import unit_vectors
from tests.holes.scenes import LAT, LON, brightness, caps, magnetograms, restless, stack

SHAPE = 12, 200
GEOMETRY = Geometry.of(whole_sun(*SHAPE[::-1]).grid)
MAXWELLS = (sun.RADIUS_KM * 1e5) ** 2


@pytest.fixture(params=range(4))
def random(request):
    return np.random.default_rng(request.param)


def runs_of(pixels):
    runs = []
    for row, line in enumerate(pixels):
        for is_set, stretch in itertools.groupby(range(len(line)), line.__getitem__):
            columns = list(stretch)
            if is_set:
                runs.append((row, columns[0], columns[-1] + 1))
    return np.array(runs, np.int16).reshape(-1, 3)


def patches(random, share=0.2):
    return ndimage.uniform_filter(random.random(SHAPE), (2, 9), mode="wrap") > 0.5 + (0.5 - share) / 5


def starts(runs):
    return np.array([0, len(runs)])


def test_finding_runs(random):
    values = random.choice([0, 0, 0.5, 1, 1, -1, 9, np.nan], (1, *SHAPE))
    values.flags.writeable = False
    rows, columns = random.permutation(SHAPE[0]), np.roll(np.arange(SHAPE[1]), random.integers(2) * 7)
    holes, _, unseen, _, unusual = extraction.find_runs(
        values, rows, columns, np.array([0.7, -2, 0, 9]), True
    )
    ordered = values[0][rows][:, columns]
    np.testing.assert_array_equal(holes, runs_of(ordered == 1))
    np.testing.assert_array_equal(unseen, runs_of(~np.isin(ordered, [0, 0.5, 1])))
    assert unusual.all()


def test_the_census(random):
    values = random.choice([0, 0.1, 0.5, 1, 3, 9, np.nan], SHAPE)
    known = np.where(values == 9, np.nan, values)
    seen, marks = known[~np.isnan(known)], np.nan_to_num(known)
    rough = (marks[:, 1:] != marks[:, :-1]) & (marks[:, 1:] != 0) & (marks[:, :-1] != 0)
    counts = [len(seen), (seen < 0.2).sum(), (seen % 1 > 0).sum(), (seen == 1).sum(), rough.sum()]
    assert extraction.census(values, 9.0) == (0, 3, *counts)


def test_digests(random):
    def signed(number):
        return (number + 2**63) % 2**64 - 2**63

    runs = runs_of(patches(random))
    expected = len(runs)
    for row, start, stop in runs.tolist():
        expected = signed((expected ^ (row << 32 | start << 16 | stop)) * 0x100000001B3)
        expected ^= expected >> 29
    with np.errstate(over="ignore"):
        assert extraction.digests(runs, starts(runs)).tolist() == [expected]


def test_rounding_the_field(random):
    runs, field = runs_of(patches(random)), random.normal(0, 10, SHAPE) * 10.0 ** random.integers(-6, 6)
    field[3] = np.nan
    expected = []
    for row, start, stop in runs:
        owed = 0.0
        for value in field[row, start:stop]:
            fraction, exponent = np.frexp(np.float32(value + owed))
            expected.append(np.ldexp(np.trunc(fraction * 256.0 + np.copysign(0.5, fraction)) / 256, exponent))
            owed += np.nan_to_num(value - float(expected[-1]))
    np.testing.assert_array_equal(extraction.round_field(runs, field), expected)


def test_the_stored_bytes_are_those_of_the_manual(random):
    def leb128(number):
        return [number] if number < 128 else [number % 128 + 128, *leb128(number // 128)]

    pixels = patches(random)
    pixels[4:7] = False
    runs = runs_of(pixels)
    numbers, (last_row, row_start, last_stop) = [len(runs)], (0, 0, 0)
    for row, start, stop in runs.tolist():
        if row == last_row:
            numbers.append(2 * (start - last_stop))
        else:
            zigzag = 2 * abs(start - row_start) - (start < row_start)
            numbers.append(2 * zigzag + 1)
            row_start = start
        if row > last_row + 1:
            numbers += [0, row - last_row - 1]
        numbers.append(stop - start)
        last_row, last_stop = row, stop
    expected = bytes(byte for number in numbers for byte in leb128(number))
    assert codec.encode(runs, starts(runs))[0].tobytes() == expected
    np.testing.assert_array_equal(codec.decode(np.frombuffer(expected, np.uint8), *SHAPE)[0], runs)


def test_runs_at_the_edge_of_the_view(random):
    blind = patches(random)
    runs, unseen = runs_of(patches(random) & ~blind), runs_of(blind)
    beside = np.roll(blind, 1, axis=1) | np.roll(blind, -1, axis=1)
    beside[1:] |= blind[:-1]
    beside[:-1] |= blind[1:]
    expected = [beside[row, start:stop].any() for row, start, stop in runs]
    assert runs_at_edge(runs, starts(runs), unseen, starts(unseen), GEOMETRY).tolist() == expected


def test_gathering_runs_and_joining_them_again(random):
    runs = runs_of(patches(random))
    owners = random.integers(-1, 5, len(runs))
    gathered, bounds = gather(runs, owners, 5)
    for owner, (start, stop) in enumerate(itertools.pairwise(bounds)):
        np.testing.assert_array_equal(gathered[start:stop], runs[owners == owner])
    rows, columns = np.divmod(random.permutation(pixels_of(runs, SHAPE[1])), SHAPE[1])
    np.testing.assert_array_equal(union_of(np.column_stack([rows, columns, columns + 1]), SHAPE[1]), runs)


def test_the_span_of_longitude(random):
    covered = np.roll(np.arange(SHAPE[1]) < random.integers(20, 190), random.integers(SHAPE[1]))
    pixels = patches(random, 0.3) & covered
    used = pixels.any(axis=0)
    widths = {first: np.flatnonzero(np.roll(used, -first)).max() + 1 for first in np.flatnonzero(used)}
    first, width_deg = longitude_span(runs_of(pixels), GEOMETRY.lon_edges)
    assert width_deg == pytest.approx(min(widths.values()) * 1.8) == widths[first] * 1.8


def test_a_rim_goes_to_the_nearest_region(random):
    owners = (patches(random, 0.05) * random.integers(1, 4, SHAPE)).astype(np.int16)
    rim, expected = patches(random, 0.6) & (owners == 0), owners.copy()
    for _ in range(rim.sum()):
        around = ndimage.maximum_filter(expected, 3, mode=("nearest", "wrap"))
        expected = np.where(rim & (expected == 0), around, expected)
    adopt_neighbours(owners.ravel(), np.flatnonzero(rim), SHAPE[1])
    np.testing.assert_array_equal(owners, expected)


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_area_centroid_and_flux_are_sums_over_the_labels(method):
    maps = restless(5, 4)
    field = magnetograms(maps).where(maps.lon > 40)
    catalogue = kt.track_holes(maps, method, field)
    labels, grid = catalogue.labels().values, catalogue.layout.grid
    for hole in catalogue.history.itertuples():
        areas = grid.areas_sr() * (labels[hole.frame] == hole.id)
        x, y, z = np.reshape(unit_vectors(grid), (-1, 3)).T @ areas.ravel()
        assert (hole.area_sr, hole.lat) == pytest.approx(
            (areas.sum(), np.degrees(np.arctan2(z, np.hypot(x, y))))
        )
        flux = np.nan_to_num(field.values[hole.frame]) * areas * MAXWELLS
        expected = flux.sum(), np.abs(flux).sum(), flux[LAT > 0].sum()
        measured = np.nan_to_num([hole.net_flux_mx, hole.unsigned_flux_mx, hole.north_flux_mx])
        np.testing.assert_allclose(measured, expected, rtol=0, atol=1e-3 * np.abs(flux).sum())
        assert np.nan_to_num(hole.field_fraction) == pytest.approx(areas[:, LON > 40].sum() / areas.sum())


def test_brightness_and_errors_are_those_of_detecting_again():
    radii = np.linspace(22, 8, 15)
    darkness = np.mean([caps((20, 100, radius)) for radius in radii], axis=0)
    euv = brightness(stack([caps()])) * 0.25**darkness
    field, step = magnetograms(euv), 0.4
    (hole,) = kt.track_holes(euv, br=field, detect=True, scale="linear", edge_step=step).history.itertuples()
    tight, own, loose = (
        kt.detect_holes(euv, "linear", grow_depth=kt.Settings().grow_depth + shift).values[0] == 1
        for shift in (step, 0, -step)
    )
    areas = whole_sun(len(LON), len(LAT)).grid.areas_sr()
    flux = field.values[0] * areas * MAXWELLS
    changes = own & ~tight, loose & ~own
    assert hole.area_error_sr == pytest.approx(max(areas[change].sum() for change in changes), rel=0.1)
    assert hole.net_flux_error_mx == pytest.approx(
        max(abs(flux[change].sum()) for change in changes), rel=0.1
    )
    assert hole.mean_brightness == pytest.approx(
        np.average(euv.values[0][own], weights=areas[own]) / 200, rel=0.1
    )
    assert hole.min_brightness == pytest.approx(euv.values.min() / 200, rel=0.1)
