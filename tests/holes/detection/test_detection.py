import numpy as np
import pytest
import xarray as xr
from scipy import ndimage

from keeptrack import detect_holes, track_holes
from keeptrack._util.errors import InputError
from keeptrack.holes.detection.growing import find_holes
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.run import detecting
from keeptrack.holes.sphere.grid import Layout
from tests.holes.readers import builders as b

LAT, LON = np.arange(-89.5, 90), np.arange(0.5, 360)


def euv(holes=b.scene, noise=0.1, depth=0.25, lat=LAT, lon=LON):
    """One map, in which noise has the grain of the supergranular network."""
    grain = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(len(lat), len(lon))), 0.7, mode="wrap"
    )
    values = 100 * np.where(holes(lat[:, None], lon), depth, 1) * np.exp(noise * grain / grain.std())
    return xr.DataArray(values, {"lat": lat, "lon": lon})


def wrong_share(found, holes):
    truth = holes(found.lat.values[:, None], found.lon.values)
    area = np.cos(np.radians(found.lat)) * found.notnull()
    return float((area * ((found == 1) != truth)).sum() / (area * truth).sum())


@pytest.mark.parametrize("noise", [0, 0.02, 0.15])
@pytest.mark.parametrize("lat", [LAT, b.sine_rows(160)[::-1]])
def test_holes_are_found_at_their_true_size(noise, lat):
    assert wrong_share(detect_holes(euv(noise=noise, lat=lat), "linear"), b.scene) < 0.06


def test_a_huge_hole_does_not_become_its_own_background():
    def huge(lat, lon):
        return b.cap(lat, lon, -70, 0, 65)

    assert wrong_share(detect_holes(euv(huge), "linear"), huge) < 0.02


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_sun_without_holes_has_none(noise):
    assert detect_holes(euv(noise=noise, depth=1), "linear").mean() < 0.002


def test_an_active_region_casts_no_ring_of_holes():
    given = euv() * np.where(b.cap(LAT[:, None], LON, 0, 200, 15), 20, 1)
    assert wrong_share(detect_holes(given, "linear"), b.scene) < 0.06


def test_a_dim_patch_counts_only_where_it_touches_a_seed_even_across_the_seam():
    given = euv(noise=0.0, depth=1)
    band = abs(given.lat) < 6
    given = given.where(~(band & ((given.lon > 348) | (abs(given.lon - 180) < 6))), 60)
    found = detect_holes(given.where(~(band & (given.lon < 12)), 20), "linear").sel(lat=0.5)
    assert list(found.sel(lon=[5.5, 352.5, 180.5])) == [1, 1, 0]


def test_units_scale_and_starting_longitude_do_not_matter():
    given = euv(noise=0.25, depth=0.4)
    expected = detect_holes(given, "linear")
    assert detect_holes(given * 1e-9, "linear").equals(expected)
    assert detect_holes(np.log10(given), "log").equals(expected)
    assert detect_holes(37 * np.log(given) - 500, "LOG").equals(expected)
    for shift, share_changed in ((100, 0), (101, 0.001)):  # An odd shift pairs the columns anew.
        moved = given.assign_coords(lon=(given.lon + shift) % 360).sortby("lon")
        found = detect_holes(moved, "linear").roll(lon=-shift)
        assert np.mean(found.values != expected.values) <= share_changed


def test_zero_brightness_is_dark_and_nan_is_unobserved():
    given = euv(depth=0).where(lambda given: given.lon < 200)
    given[::2] += 1  # A solid patch of zeros would be unobserved.
    found = detect_holes(given, "linear")
    assert found.isnull().equals(given.isnull())
    assert wrong_share(found, b.scene) < 0.06
    assert detect_holes(given * np.nan, "linear").isnull().all()


def test_noisy_pixels_near_zero_hide_no_hole():
    given = euv(depth=0.4)
    given.values[::7, ::9] = 1e-4
    found = detect_holes(given, "linear")
    assert (found.values[b.scene(LAT, LON)] == 1).mean() > 0.97


def test_the_result_has_the_shape_and_coordinates_it_was_given():
    one = euv(lon=np.arange(-180.0, 181)).rename(lat="Latitude")
    given = (
        xr.concat([one, one.roll(lon=50)], "frame").expand_dims("band").transpose("lon", "band", "frame", ...)
    )
    found = detect_holes(given, "linear")
    assert (found.dims, found.shape) == (given.dims, given.shape)
    assert found.coords.equals(given.coords)
    assert found.isel(band=0, frame=0).T.equals(detect_holes(one, "linear"))


def test_a_long_series_is_detected_lazily(monkeypatch):
    given = 100 - 70.0 * b.cube(3)
    expected = detect_holes(given, "linear")
    monkeypatch.setattr(detecting, "LAZY_PIXELS", 0)
    assert detect_holes(given, "linear")[[2, 0]].identical(expected[[2, 0]])


def test_the_scale_is_never_guessed_and_a_field_is_no_brightness():
    with pytest.raises(InputError, match="linear or logarithmic"):
        detect_holes(euv())
    with pytest.raises(InputError, match="most of it is negative"):
        detect_holes(np.log(euv() / 500), "linear")
    with pytest.raises(InputError, match="holds field values"):
        detect_holes(euv().assign_attrs(units="G"), "linear")


def test_a_dark_region_of_mixed_polarity_is_a_filament():
    given = euv().assign_coords(time=np.datetime64(b.TIME))
    br = xr.where(given.lat > 0, 4.0, np.sign(given.lon - 45)).assign_coords(time=given.time)
    found = detect_holes(given, "linear", br=br)
    assert (found.sel(lat=25.5, lon=5.5), found.sel(lat=-30.5, lon=45.5)) == (1, 0)
    assert detect_holes(given, "linear", br=br.where(br.lat > -25)).sel(lat=-30.5, lon=45.5) == 1


LIMB_LAWS = {
    "linear": lambda mu: 1 + 2 * (1 - mu),
    "root": lambda mu: (mu + 0.02) ** -0.5,
    "square": lambda mu: 1 + 3 * (1 - mu) ** 2,
}


@pytest.mark.compiled
@pytest.mark.parametrize("law", LIMB_LAWS)
@pytest.mark.parametrize("noise", [0, 0.08])
def test_limb_brightening_neither_makes_nor_hides_holes(tmp_path, law, noise):
    def holes(lat, lon):
        return b.cap(lat, lon, -7, 19, 20) | b.cap(lat, lon, -70, 19, 14)

    header = b.disk_header(256, TELESCOP="SDO/AIA")
    for name, drawn in (("holes", holes), ("none", lambda lat, lon: lat > 90)):
        b.write_fits(
            tmp_path / f"{name}.fits", b.disk_brightness(header, 100, LIMB_LAWS[law], drawn, noise), header
        )
    found = detect_holes(tmp_path / "holes.fits")
    assert wrong_share(found[0], holes) < 0.06
    assert found.equals(detect_holes(tmp_path / "holes.fits"))
    assert detect_holes(tmp_path / "none.fits").mean() < 0.005


def smooth_noise(seed, grain_px):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(90, 180)), grain_px, mode="wrap")
    return xr.DataArray(noise / noise.std(), {"lat": np.arange(-89.0, 90, 2), "lon": np.arange(1.0, 360, 2)})


@pytest.mark.parametrize("contrast", [0.01, 0.05, 0.12, 0.3])
@pytest.mark.parametrize("grain_px", [1, 3])
def test_smooth_noise_is_no_hole_on_any_scale(contrast, grain_px):
    log = contrast * smooth_noise(0, grain_px)
    assert not detect_holes(100 * np.exp(log), "linear").any()
    for greys in (2 + log, 150 + 100 * log, 0.5 + log / 10):
        assert not detect_holes(greys, "log").any()


def test_an_active_region_makes_no_holes_of_slight_noise():
    log = 2 + 0.03 * smooth_noise(0, 1)
    log[50:52, 20:22] += 1
    assert not detect_holes(log, "log").any()
    assert not detect_holes(10**log, "linear").any()


@pytest.mark.parametrize("blank", [0, -999])
@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_lost_block_is_unobserved_and_hides_no_hole(scale, blank):
    log = 2 + 0.03 * smooth_noise(0, 1)
    hole = b.cap(log.lat.values[:, None], log.lon.values, 20, 100, 12)
    block = (abs(log.lat + 25) < 16) & (abs(log.lon - 240) < 20)
    given = log - 0.5 * hole if scale == "log" else 10 ** (log - 0.5 * hole)
    found = detect_holes(given.where(~block, blank), scale)
    np.testing.assert_array_equal(found.isnull(), block)
    assert np.mean((found == 1) != hole) < 0.1 * hole.mean()


def test_a_hole_that_a_picture_clips_to_black_is_no_lost_block():
    noise = smooth_noise(0, 1)
    greys = (100 + 4 * noise - 200 * np.exp(-((noise.lat / 15) ** 2) - ((noise.lon - 100) / 15) ** 2)).round()
    found = detect_holes(greys.clip(0).where(abs(greys.lon - 240) > 10, 0), "log")
    assert found.sel(lat=1, lon=101) == 1
    assert found.sel(lat=1, lon=241).isnull()


def corona():
    """Holes of many depths, among bright points and broad variations, as natural logarithms."""
    log = np.log(euv(noise=0.15, depth=1))
    broad = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=log.shape), 4, mode="wrap")
    log += 0.1 * broad / broad.std()
    log[60:120:20, 10::40] += 3
    log[61:121:20, 10::40] += 3
    for lon, depth in zip(range(30, 360, 60), np.linspace(0.7, 1.7, 6), strict=True):
        log -= depth * np.exp(-((np.hypot(log.lat - 5, log.lon - lon) / 13) ** 4))
    return log


def test_the_mask_is_where_the_probability_exceeds_a_half():
    given = corona().where(lambda log: log.lat < 60).assign_coords(time=np.datetime64(b.TIME))
    probability, mask = (detect_holes(given, "log", probability=asked) for asked in (True, False))
    assert probability.isnull().equals(given.isnull())
    np.testing.assert_array_equal(probability > 0.5, mask == 1)
    assert np.histogram(probability, np.linspace(0, 1, 11))[0].min() > 0
    assert 0 <= probability.min() < 0.05 < 0.95 < probability.max() <= 1
    np.testing.assert_array_equal(
        track_holes(probability, hole_threshold=0.5).labels(), track_holes(mask).labels()
    )


def test_seed_depth_gives_fewer_holes_and_grow_depth_smaller_ones():
    usual, fewer, smaller = (
        detect_holes(corona(), "log", **settings).values == 1
        for settings in ({}, {"seed_depth": 6}, {"grow_depth": 2.3})
    )
    labels, count = ndimage.label(usual)
    kept = np.unique(labels[fewer])
    assert 0 < len(kept) < count
    np.testing.assert_array_equal(fewer, np.isin(labels, kept))
    assert not (smaller & ~usual).any()
    assert 0 < smaller.sum() < 0.9 * usual.sum()


def test_one_dark_pixel_makes_no_hole():
    given = corona()
    expected = detect_holes(given, "log")
    given[130, 100] -= 3
    assert (detect_holes(given, "log") != expected).sum() < 5


def test_a_bright_point_belongs_to_the_hole_around_it():
    given = corona()
    given[94:97, 329:332] += 3
    assert detect_holes(given, "log")[95, 330] == 1
    assert detect_holes(given, "log", closing_deg=0)[95, 330] == 0


def test_pixel_noise_hardly_moves_the_edges():
    fine = corona().interp(lat=np.arange(-59.75, 60, 0.5), lon=np.arange(0.75, 359.5, 0.5))
    noises = np.random.default_rng(2).normal(0, 0.03, (2, *fine.shape))
    one, other = (detect_holes(fine + noise, "log") == 1 for noise in noises)
    assert (one & other).sum() > 0.98 * (one | other).sum()


@pytest.mark.parametrize("rows", [slice(100, 101), slice(160, None)])
@pytest.mark.parametrize("columns", [slice(5, 6), slice(None)])
def test_a_scrap_of_a_map_is_no_error(rows, columns):
    given = corona() * np.nan
    given[rows, columns] = corona()[rows, columns]
    assert detect_holes(given, "log").notnull().equals(given.notnull())


@pytest.mark.parametrize(("contrast", "ratio"), [(0.02, 0.75), (0.05, 0.65), (0.12, 0.5)])
def test_a_faint_hole_is_found_in_it(contrast, ratio):
    noise = smooth_noise(0, 1)
    hole = b.cap(noise.lat.values[:, None], noise.lon.values, 20, 100, 12)
    found = detect_holes(100 * np.exp(contrast * noise) * np.where(hole, ratio, 1), "linear").values
    assert found[hole].mean() > 0.95
    assert found[~hole].sum() < 0.3 * hole.sum()


def test_settings_are_keywords_too():
    given = np.exp(0.05 * smooth_noise(0, 2))
    found = detect_holes(given, "linear", dark_ratio=1, seed_depth=2)
    assert found.any()
    assert found.equals(detect_holes(given, settings={"scale": "linear", "dark_ratio": 1, "seed_depth": 2}))
    with pytest.raises(InputError, match="try seed_depth"):
        detect_holes(given, "linear", seed_dept=2)


@pytest.mark.parametrize(
    "lon", [np.arange(-61.0, 80, 2), np.arange(1.0, 360, 2) + 10 * np.sin(np.radians(np.arange(1, 360, 2)))]
)
def test_partial_and_uneven_longitudes(lon):
    def hole(lat, lon):
        return b.cap(lat, lon, 10, 5, 20)

    assert wrong_share(detect_holes(euv(hole, lat=LAT[20:150:2], lon=lon), "linear"), hole) < 0.06


def test_a_detection_has_the_contrast_and_the_contours_of_a_quarter_and_three_quarters():
    def bowl(lat, lon):
        return np.exp(-(lat**2 + (lon - 180) ** 2) / 20**2)

    given = euv(depth=1, noise=0.05) * np.exp(-bowl(LAT[:, None], LON))
    given[:, :100] = np.nan
    grid, settings = Layout(LAT, LON).grid, DetectionSettings()
    found = find_holes(given.values, "linear", grid, settings)
    assert np.exp(-found.depth[88:92, 178:182].mean() * found.spread) == pytest.approx(np.exp(-1), rel=0.1)
    np.testing.assert_array_equal(np.isnan(found.depth), given.isnull())
    for level, probability in ((1, 0.25), (2, 0.5), (3, 0.75)):
        assert found.probability[found.edges >= level].min() == pytest.approx(probability, abs=0.02)
        assert np.nanmax(found.probability[found.edges < level]) == pytest.approx(probability, abs=0.02)
    assert np.isnan(find_holes(np.log(given.values), "log", grid, settings).spread)


def test_an_unobserved_map_has_no_depth_and_no_edges():
    found = find_holes(np.full((180, 360), np.nan), "log", Layout(LAT, LON).grid, DetectionSettings())
    assert np.isnan(found.depth).all()
    assert not found.edges.any()
