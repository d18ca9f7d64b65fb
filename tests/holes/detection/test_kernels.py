"""Each kernel of detection against a plain, slow version."""

import numpy as np
import pytest
from scipy import ndimage

from keeptrack.holes.detection import levels
from keeptrack.holes.detection.coarse import Cells
from keeptrack.holes.detection.morphology import close, label, reconstruct
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.detection.window import Window
from keeptrack.holes.sphere.grid import Layout

GRIDS = {
    "even": Layout(np.arange(-85.0, 90, 10), np.arange(5.0, 360, 10)).grid,
    "sine, with poles": Layout(np.degrees(np.arcsin(np.linspace(-1, 1, 9))), np.arange(0.0, 360, 30)).grid,
    "uneven, with a gap": Layout(
        np.array([-20, -12, 0, 5, 11, 30.0]), np.array([335, 350, 3, 9, 20, 38.0])
    ).grid,
}
every_grid = pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)


def window_weights(grid, row, column, reach):
    band = np.sin(np.radians(np.clip(grid.lat[row] + np.array([-reach, reach]), -90, 90)))
    half = np.minimum(reach / np.cos(np.radians(grid.lat)), 180)[:, None]
    east = grid.lon_edges - grid.lon[column]
    widths = sum(np.diff(np.clip(east + turn, -half, half)) for turn in (-360, 0, 360)) / half
    return np.diff(np.clip(np.sin(np.radians(grid.lat_edges)), *band))[:, None] * widths


def plain_smooth(values, grid, reach):
    means = np.full(grid.shape, np.nan)
    for row, column in np.argwhere(np.isfinite(values)):
        weights = window_weights(grid, row, column, reach) * np.isfinite(values)
        means[row, column] = np.average(np.nan_to_num(values), weights=weights)
    return means


@every_grid
@pytest.mark.parametrize("reach", [1, 25, 180])
def test_smoothing_is_the_mean_over_its_window(grid, reach):
    values = np.random.default_rng(0).normal(size=grid.shape)
    values[2:4, 5] = np.nan
    once = plain_smooth(values, grid, reach)
    np.testing.assert_allclose(smooth(values, grid, reach), once, atol=1e-5)
    np.testing.assert_allclose(
        smooth(values, grid, reach, times=2), plain_smooth(once, grid, reach), atol=1e-5
    )


@every_grid
@pytest.mark.parametrize("reach", [5, 16])
def test_closing_widens_and_shrinks_each_level_over_that_window(grid, reach):
    def widened(pixels):
        return plain_smooth(pixels.astype(float), grid, reach) > 1e-9

    values = np.random.default_rng(1).integers(0, 256, grid.shape, np.uint8)
    closed = close(values, grid, reach)
    for level in (200, 245):
        above = values > level
        np.testing.assert_array_equal(closed > level, above | ~widened(~widened(above)))


def plain_reconstruct(seeds, limits):
    levels = np.minimum(seeds, limits)
    for _ in range(limits.size):
        levels = np.minimum(ndimage.maximum_filter(levels, 3, mode=("nearest", "wrap")), limits)
    return levels


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", [(12, 17), (40, 2), (30, 5), (1, 9)])
def test_reconstruction_is_dilation_within_the_limits_until_nothing_changes(seed, shape):
    rng = np.random.default_rng(seed)
    limits, seeds = rng.integers(0, 256, (2, *shape), np.uint8)
    seeds *= rng.random(shape) < 0.05
    np.testing.assert_array_equal(reconstruct(seeds, limits), plain_reconstruct(seeds, limits))


@pytest.mark.parametrize("share", [0, 0.3, 0.45, 1])
def test_each_connected_area_has_a_label_of_its_own(share):
    mask = np.random.default_rng(2).random((12, 17)) < share
    labels = label(mask)
    np.testing.assert_array_equal(labels > 0, mask)
    for number in np.unique(labels[mask]):
        first = np.arange(mask.size).reshape(mask.shape) == np.argmax(labels == number)
        np.testing.assert_array_equal(labels == number, plain_reconstruct(first, mask))


FINE = Layout(np.arange(-9.75, 10, 0.5), np.arange(0.5, 360)).grid


def test_a_cell_is_the_mean_of_its_observed_pixels():
    values = np.random.default_rng(6).normal(size=FINE.shape).astype(np.float32)
    values[:5, :3] = np.nan
    expected = np.ma.masked_invalid(values).reshape(10, 4, 180, 2).mean(axis=(1, 3)).filled(np.nan)
    np.testing.assert_allclose(Cells.of(FINE).average(values), expected, atol=1e-6)


def test_interpolation_is_bilinear_across_the_seam_and_skips_unobserved_cells():
    cells = Cells.of(FINE)
    values = np.random.default_rng(7).normal(size=cells.grid.shape).astype(np.float32)
    values[3:6, 10:14] = np.nan

    def bilinear(field):
        rows = np.array([np.interp(FINE.lon, cells.grid.lon, row, period=360) for row in field])
        return np.array([np.interp(FINE.lat, cells.grid.lat, column) for column in rows.T]).T

    with np.errstate(invalid="ignore"):
        expected = bilinear(np.nan_to_num(values)) / bilinear(np.isfinite(values))
    np.testing.assert_allclose(cells.interpolate(values), expected, atol=1e-5)


@every_grid
def test_a_coarse_map_is_its_own_cells(grid):
    for own, given in zip(Cells.of(grid).grid, grid, strict=True):
        np.testing.assert_array_equal(own, given)


@pytest.mark.parametrize("outlier", [0, -1e4, 3e38, -np.inf, np.nan])
def test_quantiles_are_those_of_a_sort_whatever_the_outliers(outlier):
    rng = np.random.default_rng(3)
    values, areas, shares = rng.normal(size=8000), rng.random(8000), [0.25, 0.5, 0.75]
    values[::50] = outlier
    finite = np.isfinite(values)
    expected = np.quantile(values[finite], shares, weights=areas[finite], method="inverted_cdf")
    np.testing.assert_allclose(levels.quantiles(values, areas, shares), expected, atol=0.02)


def test_quantiles_of_an_even_map_are_exact_and_of_none_unknown():
    assert levels.quiet_sun(np.array([1.0, 7, 7, 7, 7, 7]), np.ones(6)) == (7, 0)
    assert np.isnan(levels.quantiles(np.array([np.nan, -np.inf]), np.ones(2), [0.25, 0.5])).all()


def test_the_plane_is_numpys_least_squares():
    rng = np.random.default_rng(4)
    samples, used = rng.normal(size=(3, 50)).astype(np.float32), rng.random(50) < 0.7
    terms = np.vstack([np.ones(50), samples])[:, used]
    expected = np.linalg.lstsq(terms[:3].T, terms[3])[0]
    np.testing.assert_allclose(levels._fit_plane(samples, used), expected, atol=1e-6)


@pytest.mark.parametrize("columns", [[7], [33, 34, 35, 0, 2], [3, 4, 20], range(35), range(36)])
def test_smoothing_a_window_is_smoothing_the_whole_map(columns):
    grid = GRIDS["even"]
    values = np.full(grid.shape, np.nan, np.float32)
    values[4:, columns] = np.random.default_rng(5).normal(size=(14, len(columns)))
    window = Window.around(np.isfinite(values), grid)
    smoothed = window.paste(smooth(window.cut(values), window.grid, 25), np.nan)
    np.testing.assert_allclose(smoothed, smooth(values, grid, 25), atol=1e-6)


def test_faint_polar_holes_do_not_bend_the_limbs_curve():
    lat, lon = np.arange(-79.5, 80), np.arange(-79.5, 80)
    mu = np.outer(np.cos(np.radians(lat)), np.cos(np.radians(lon)))
    noise = np.random.default_rng(8).normal(0, 0.2, mu.shape)
    holes = -0.4 * (abs(lat[:, None]) > 57)
    flat = levels.without_limb_brightening((1 - mu + holes + noise).astype(np.float32), mu, lat)
    assert np.ptp(flat - holes - noise) < 0.1
