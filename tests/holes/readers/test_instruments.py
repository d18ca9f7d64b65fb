"""Each instrument's own conventions: roll, offset, lost data, quality flags and dates."""

import h5py
import numpy as np
import pytest
import sunpy.map
import xarray as xr
from astropy.io import fits
from sunpy.coordinates import sun

import keeptrack as kt
from keeptrack.holes.readers import ReadSettings, open_series, read_maps
from tests.holes.readers import builders as b

DETECT = {"detect": True}


def detected(given):
    return kt.read_maps(given, settings=DETECT)[0]


def field_from(br, **settings):
    (batch,) = b.with_magnetograms(b.cube(1), ReadSettings(**settings), br=br).batches()
    return batch.load().fields[0]


@pytest.mark.parametrize("roll", [0.0, 180.0, 90.0, -25.0])
def test_eit_is_turned_by_its_roll(tmp_path, roll):
    assert b.mismatch(detected(b.eit(tmp_path / "eit.fits", roll))) < 0.07


def test_eit_with_north_on_the_left_has_a_roll_of_90(tmp_path):
    upright = b.disk_mask(b.disk_header()).astype("f4")
    north_on_the_left = upright.T[:, ::-1]
    path = b.write_fits(tmp_path / "eit.fits", north_on_the_left, b.eit_header(90.0))
    assert b.mismatch(read_maps(path)[0]) < 0.05


def test_eit_at_level_1_is_not_turned_twice(tmp_path):
    header = b.disk_header(TELESCOP="Extreme-ultraviolet Imaging Telescope (EIT)", LEVEL="L1", SC_ROLL=180.0)
    for roll in (0.0, 180.0):
        turned = header | {"CROTA2": roll}
        path = b.write_fits(tmp_path / f"{roll}.fits", b.disk_brightness(turned), turned)
        assert b.mismatch(detected(path)) < 0.07


@pytest.mark.parametrize("roll", [-4.79, 180.0])
def test_helioviewer_has_turned_eit_already(tmp_path, roll):
    path = b.helioviewer(tmp_path / "eit.jp2", TELESCOP="SOHO", INSTRUME="EIT", SC_ROLL=roll, WAVELNTH=195)
    assert b.mismatch(detected(path)) < 0.07


@pytest.mark.parametrize("offset", [0, 848, 3400])
def test_eit_loses_its_offset_only_if_it_has_one(tmp_path, offset):
    found = read_maps(b.eit(tmp_path / "eit.fits", offset=offset))[0]
    plain = read_maps(b.eit(tmp_path / "plain.fits"))[0]
    np.testing.assert_allclose(found, plain, atol=3)


@pytest.mark.parametrize(("stored", "removed"), [(724.5, 0.0), (0.0, 724.5), (0.0, 0.0)])
def test_euvi_loses_its_bias_only_if_it_has_it(tmp_path, stored, removed):
    header = b.disk_header(DETECTOR="EUVI", HGLN_OBS=12.0, BIASMEAN=724.5, OFFSETCR=removed)
    found = read_maps(b.write_fits(tmp_path / "euvi.fts", b.disk_brightness(header) + stored, header))
    plain = read_maps(
        b.write_fits(tmp_path / "plain.fts", b.disk_brightness(header), header | {"BIASMEAN": 0})
    )
    np.testing.assert_allclose(found, plain, atol=1e-3)


@pytest.mark.parametrize(
    ("offset", "lost", "count"),
    [(848, 0, {"COMMENT": "N_MISSING_BLOCKS =    1"}), (0, 0, {"MSBLOCKS": 1}), (0, -848, {"MSBLOCKS": 1})],
)
def test_a_lost_block_of_eit_is_unobserved(tmp_path, offset, lost, count):
    path = b.eit(tmp_path / "eit.fits", offset=offset)
    whole = detected(path)
    with fits.open(path, mode="update") as hdus:
        hdus[0].data[60:72, 60:72] = lost
        hdus[0].header.update(count)
    found = detected(path)
    assert b.mismatch(found) < 0.07
    assert 300 < found.isnull().sum() - whole.isnull().sum() < 900


def test_a_mask_under_a_raw_header_keeps_its_zeros(tmp_path):
    header = b.eit_header(0.0) | {"MSBLOCKS": 2}
    found = read_maps(
        b.write_fits(tmp_path / "m.fits", 4711 * b.disk_mask(b.disk_header()).astype("i4"), header)
    )
    assert found.meaning == "labels"
    assert set(np.unique(found.fillna(0))) == {0, 4711}
    assert (found == 0).mean() > 0.3


FLAGS = {
    "SDO/HMI": {0x100: False, 0x200: False, -(2**31): False, 0x10000: True, 0x400: True, 0x10400: True},
    "SOHO/MDI": {0x200: True, 0x305: True, 0x80: False, 0x3C: False, 0x800: False},
    "SDO/AIA": {
        0x100: True,
        0x4: True,
        0x1F: True,
        1 << 30: True,
        0x200: False,
        0x2000: False,
        1 << 17: False,
    },
}


@pytest.mark.parametrize(
    ("header", "kept"),
    [
        *(
            ({"TELESCOP": name, "QUALITY": bits}, kept)
            for name in FLAGS
            for bits, kept in FLAGS[name].items()
        ),
        ({"TELESCOP": "SDO/HMI", "QUALITY": "0x00010000"}, True),
        ({"TELESCOP": "SOHO", "CAMERA": "MDI", "QUALITY": 0x80}, False),
        ({"DETECTOR": "SUVI", "SCI_OBJ": "Fe_XII_195_long_exposure"}, True),
        ({"DETECTOR": "SUVI", "SCI_OBJ": "Fe_XII_195_short_exposure"}, False),
        ({"DETECTOR": "SUVI", "SCI_OBJ": "Fe_XII_195_short_flare_exposure"}, False),
        ({"INSTRUME": "EIT", "OBJECT": "Dark"}, False),
    ],
    ids=str,
)
def test_each_instrument_has_its_own_flags(tmp_path, header, kept):
    b.carrington(tmp_path / "sound.fits", **{"DATE-OBS": "2011-01-01"})
    b.write_fits(tmp_path / "flagged.fits", np.ones((192, 192), "f4"), b.disk_header(**header))
    series = open_series(tmp_path, ReadSettings())
    assert (len(series.times), len(series.skipped)) == ((2, 0) if kept else (1, 1))


@pytest.mark.parametrize(("dated", "meant"), [(2107.25, 2106.5), (2107.0, 2106.5), (2106.833, 2106.833)])
def test_a_gong_chart_stands_for_its_middle_but_an_hourly_map_for_its_date(tmp_path, dated, meant):
    values, header = b.gong_map(left=0)
    date, clock = sun.carrington_rotation_time(dated).isot.split("T")
    header |= {"CRCENTER": 2106.5, "DATE-OBS": date, "TIME-OBS": clock}
    (time,) = read_maps(b.write_fits(tmp_path / "gong.fits", values, header)).time.values
    assert abs(time - sun.carrington_rotation_time(meant).datetime64) < np.timedelta64(3, "m")


def test_a_band_cut_from_a_gong_map_keeps_its_latitudes(tmp_path):
    values, header = b.gong_map()
    band = read_maps(b.write_fits(tmp_path / "band.fits", values[20:70], header | {"CRPIX2": 25.5}))
    np.testing.assert_allclose(band.lat, b.sine_rows(90)[20:70], atol=1e-3)


def test_chmap_gives_its_field_but_never_its_brightness_as_one(tmp_path):
    path = b.chmap(tmp_path / "map.h5")
    with pytest.raises(kt.InputError, match="holds brightness"):
        field_from(path)
    with h5py.File(path, "a") as file:
        del file["chd"]
        file["Data"][...] = -5
    np.testing.assert_allclose(field_from(path), -5)


@pytest.mark.parametrize(("realisation", "gauss"), [("mean", 5), (2, 9)])
@pytest.mark.parametrize(("scale", "clock"), [("UTC", "06:30:00"), ("TAI", "06:30:34")])
def test_hipft_lists_its_ensembles(tmp_path, realisation, gauss, scale, clock):
    b.hipft(tmp_path / "hipft_brmap_idx000001.h5", np.float32([2, 4, 9])[:, None, None] * np.ones((91, 181)))
    listing = tmp_path / "hipft_output_map_list.out"
    listing.write_text(
        f"       IDX                      TIME FILENAME {scale}(sec) {scale}\n"
        f"         1    0.00000E+00    hipft_brmap_idx000001.h5 1297751400.000 2011-02-15T{clock}.000\n"
    )
    np.testing.assert_allclose(field_from(listing, realisation=realisation, br_max_hours=0), gauss)


def test_shells_are_not_averaged(tmp_path):
    path = b.hipft(tmp_path / "br.h5", np.ones((3, 91, 181)), third=[1.0, 1.5, 2.5])
    with pytest.raises(kt.InputError, match="Save one shell"):
        read_maps(path, settings={"time": b.TIME})


@pytest.mark.parametrize("part", [np.s_[:, :], np.s_[110:160, 50:110]], ids=["whole", "cut out"])
def test_pycatch_gives_its_hole_at_the_middle_threshold(tmp_path, part):
    header = b.disk_header(TELESCOP="SDO/AIA", WAVELNTH=193, PYCATCH="0.2.1")
    lat, lon, _ = b.surface_under(header)
    levels = sum(b.cap(lat, lon, 25, 5, radius).astype("f4") for radius in (12, 14, 16, 18, 20))
    for axis, cut in zip("21", part, strict=True):
        header[f"CRPIX{axis}"] -= cut.start or 0
    (area,) = kt.track_holes(b.write_fits(tmp_path / "binmap.fits", levels[part], header)).regions.area_sr
    assert area == pytest.approx(2 * np.pi * (1 - np.cos(np.radians(16))), rel=0.05)


@pytest.mark.parametrize(
    "header",
    [
        {"TELESCOP": "SDO/HMI", "BUNIT": "DN/s"},
        {"TELESCOP": "SDO/AIA", "WAVELNTH": 4500},
        {"DETECTOR": "COR1"},
    ],
    ids=str,
)
def test_holes_are_not_sought_where_none_can_show(tmp_path, header):
    with pytest.raises(kt.InputError, match="Detect holes in EUV"):
        kt.track_holes(b.euv_image(tmp_path / "image.fits", **header), detect=True, scale="linear")


@pytest.mark.parametrize("marks", [{}, {"helioviewer": "1"}], ids=["bare", "marked"])
def test_a_helioviewer_picture_is_logarithmic_as_a_sunpy_map_too(tmp_path, marks):
    header = b.disk_header(TELESCOP="SDO", INSTRUME="AIA_2", WAVELNTH=193, WAVEUNIT="angstrom")
    as_map = sunpy.map.Map(b.stretched(header), header | marks)
    xr.testing.assert_identical(read_maps(as_map), read_maps(b.helioviewer(tmp_path / "aia.jp2")))
    assert read_maps(as_map).scale == "log"


@pytest.mark.parametrize("case", ["eit-roll/efz20040301.020010.fits", "eit-bias", "eit-missing-block"])
def test_real_eit_images_show_their_two_large_holes(cases, case):
    regions = kt.track_holes(cases / case, detect=True).regions
    large, polar = regions.nlargest(2, "area_sr").itertuples()
    assert (large.area_sr, polar.area_sr) == pytest.approx((0.34, 0.29), abs=0.03)
    assert (large.lat, polar.lat) == pytest.approx((7, -73), abs=3)
    assert large.lon == pytest.approx(110, abs=8)
