import numpy as np
import pytest
import xarray as xr
from scipy import ndimage

from keeptrack import detect_holes
from keeptrack._util.errors import InputError
from keeptrack.holes.detection.growing import find_holes
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.readers import read_maps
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
    moved = given.assign_coords(lon=(given.lon + 101) % 360).sortby("lon")
    np.testing.assert_array_equal(detect_holes(moved, "linear").roll(lon=-101), expected)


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


@pytest.mark.parametrize("contrast", [0.01, 0.05, 0.12])
@pytest.mark.parametrize("grain_px", [1, 3])
def test_slight_smooth_noise_is_no_hole(contrast, grain_px):
    assert not detect_holes(100 * np.exp(contrast * smooth_noise(0, grain_px)), "linear").any()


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


def test_details_give_the_contrast_and_nested_edges():
    def bowl(lat, lon):
        return np.exp(-(lat**2 + (lon - 180) ** 2) / 20**2)

    given = euv(depth=1, noise=0.05) * np.exp(-bowl(LAT[:, None], LON))
    given[:, :100] = np.nan
    grid, settings = Layout(LAT, LON).grid, DetectionSettings(edge_step=0.3)
    found = find_holes(given.values, "linear", grid, settings, details=True)
    assert np.exp(-found.depth[88:92, 178:182].mean() * found.spread) == pytest.approx(np.exp(-1), rel=0.1)
    np.testing.assert_array_equal(np.isnan(found.depth), given.isnull())
    for level, step in ((1, -0.3), (2, 0), (3, 0.3)):
        moved = find_holes(given.values, "linear", grid, DetectionSettings(grow_depth=1.3 + step))
        np.testing.assert_array_equal(found.edges >= level, moved.mask == 1)
    assert np.bincount(found.edges.ravel(), minlength=4).min() > 0
    assert np.isnan(find_holes(np.log(given.values), "log", grid, settings, details=True).spread)


def test_an_unobserved_map_has_details_too():
    found = find_holes(
        np.full((180, 360), np.nan), "log", Layout(LAT, LON).grid, DetectionSettings(), details=True
    )
    assert np.isnan(found.depth).all()
    assert not found.edges.any()


@pytest.mark.compiled
def test_real_maps_agree_with_peoples_masks_in_both_halves_of_the_month(data):
    from benchmarks.detection import intersection_over_union

    given, drawn = (read_maps(data / "consensus-2011" / name) for name in ("euv.nc", "mask.nc"))
    found = detect_holes(given, "log")
    assert min(intersection_over_union(found, half) for half in (drawn[:13], drawn[13:])) >= 0.6
    assert intersection_over_union(found, drawn) >= 0.65
    assert detect_holes(10 ** (given[:5].astype(float) / 80), "linear").equals(found[:5])


@pytest.mark.compiled
def test_real_images_agree_with_another_detector(data):
    from benchmarks.detection import intersection_over_union

    given = xr.load_dataset(data / "aia-15-dates.nc")
    assert intersection_over_union(detect_holes(given["euv"], "linear"), given["mask"]) >= 0.72
