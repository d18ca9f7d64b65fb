"""Images that cannot show holes: by a stale centre, a wrong channel or a flare exposure."""

import re

import numpy as np
import pytest
import sunpy.map
from astropy.io import fits
from scipy import ndimage

import keeptrack as kt
from tests.holes.readers import builders as b

AIA = b.disk_header(TELESCOP="SDO/AIA", WAVELNTH=193, WAVEUNIT="angstrom")
MOVES = {
    "cropped": lambda image: image[14:-14, 14:-14],
    "cropped on one side": lambda image: image[:, 12:],
    "shifted": lambda image: np.roll(image, (-9, 6), (0, 1)),
    "padded": lambda image: np.pad(image, 25, mode="edge"),
}


@pytest.fixture(scope="module")
def image():
    return b.disk_brightness(AIA)


@pytest.mark.parametrize("move", MOVES)
def test_a_disk_that_moved_under_its_header_is_refused_with_the_shift_that_mends_it(tmp_path, image, move):
    moved = MOVES[move](image)
    with pytest.raises(kt.InputError, match="by its limb") as refusal:
        kt.track_holes(b.write_fits(tmp_path / "stale.fits", moved, AIA), detect=True)
    shifts = re.findall(r"(-?[\d.]+) to (CRPIX\d)", str(refusal.value))
    mended = AIA | {key: AIA[key] + float(shift) for shift, key in shifts}
    found = kt.read_maps(b.write_fits(tmp_path / "mended.fits", moved, mended))
    assert b.mismatch(found[0] < 150) < 0.1


@pytest.mark.parametrize("centre", [96.5, 144.5], ids=["stale centre", "stale scale alone"])
def test_a_disk_that_was_enlarged_under_its_header_is_refused(tmp_path, image, centre):
    header = AIA | {"CRPIX1": centre, "CRPIX2": centre}
    with pytest.raises(kt.InputError, match="by its limb"):
        kt.read_maps(b.write_fits(tmp_path / "large.fits", ndimage.zoom(image, 1.5, order=0), header))


def test_a_magnetogram_that_moved_under_its_header_is_refused(tmp_path):
    header = b.disk_header(TELESCOP="SDO/HMI", BUNIT="Gauss")
    field = b.surface_under(header)[2] * np.random.default_rng(0).normal(0, 5, (192, 192))
    assert kt.read_maps(b.write_fits(tmp_path / "sound.fits", field, header)).meaning == "field"
    with pytest.raises(kt.InputError, match="by its limb"):
        kt.read_maps(b.write_fits(tmp_path / "stale.fits", field[14:, 14:], header))


def test_the_rim_of_an_off_pointed_telescope_is_no_limb(tmp_path):
    header = AIA | {"CDELT1": 19.0, "CDELT2": 19.0, "CRPIX1": 88.5}
    in_field = np.hypot(*(np.indices((192, 192)) - 95.5)) < 90
    found = kt.read_maps(b.write_fits(tmp_path / "a.fits", b.disk_brightness(header) * in_field, header))
    assert b.mismatch(found[0] < 150) < 0.1


@pytest.mark.parametrize("name", ["eit-bias", "eit-roll/control"])
def test_real_limbs_pass(cases, name):
    assert kt.read_maps(cases / name).notnull().mean() > 0.3


@pytest.mark.parametrize(
    ("stated", "named"),
    [
        ({"WAVELNTH": 304}, "304 Å"),
        ({"WAVELNTH": 1600}, "1600 Å"),
        ({"WAVELNTH": "", "WAVE_STR": "304_THIN"}, "304 Å"),
        ({"WAVELNTH": 3.04e-8, "WAVEUNIT": "m"}, "304 Å"),
        ({"TELESCOP": "Ours", "WAVELNTH": 30.4, "WAVEUNIT": "nm"}, "304 Å"),
        ({"TELESCOP": "Ours", "WAVELNTH": 121.6, "WAVEUNIT": "nm"}, "1216 Å"),
        ({"TELESCOP": "Ours", "WAVELNTH": 30.4, "WAVEUNIT": ""}, "304 Å"),
    ],
    ids=str,
)
def test_a_channel_below_the_corona_is_refused_on_every_route(tmp_path, image, stated, named):
    disk = b.write_fits(tmp_path / "disk.fits", image, AIA | stated)
    chart = b.write_fits(
        tmp_path / "chart.fits", 200 - 150.0 * b.cube(1)[0].values, b.carrington_header(**stated)
    )
    array = kt.read_maps(disk)
    for given in (disk, chart, array, b.netcdf(tmp_path / "saved.nc", array.rename("euv"))):
        with pytest.raises(kt.InputError, match=named):
            kt.track_holes(given, detect=True, values="brightness", scale="linear", skip_unreadable=True)
        with pytest.raises(kt.InputError, match=named):
            kt.detect_holes(given, "linear")


def test_a_channel_is_known_in_a_picture_a_sunpy_map_a_coordinate_and_one_view_of_several(tmp_path, image):
    views = [b.aia(tmp_path / "aia.fits"), b.euvi(tmp_path / "euvi.fits", WAVELNTH=304)]
    for given in (
        b.helioviewer(tmp_path / "aia.jp2", WAVELNTH=304),
        sunpy.map.Map(image, AIA | {"WAVELNTH": 304}),
        (200 - 150.0 * b.cube(1)).assign_coords(wavelength=304),
        views,
        kt.read_maps(views),
    ):
        with pytest.raises(kt.InputError, match="304 Å"):
            kt.detect_holes(given, "linear")


@pytest.mark.parametrize(("channel", "unit"), [(171, "angstrom"), (211, ""), (284, ""), (19.5, "nm")])
def test_channels_of_the_corona_are_read(tmp_path, channel, unit):
    assert len(kt.track_holes(b.aia(tmp_path / "a.fits", WAVELNTH=channel, WAVEUNIT=unit), detect=True)) == 1


@pytest.mark.parametrize("write", [b.aia, b.euvi, b.suvi])
def test_a_flare_exposure_is_left_out_and_listed(tmp_path, write, caplog):
    for hour, seconds in enumerate([2.0, 0.013, 1.0]):
        write(tmp_path / f"{hour}.fits", EXPTIME=seconds, **{"DATE-OBS": f"2011-02-15T0{hour}:00"})
    assert kt.read_maps(tmp_path).time.dt.hour.values.tolist() == [0, 2]
    assert re.search(r"1\.fits.*0\.013 s", caplog.text)
    assert len(kt.read_maps(tmp_path, settings={"keep_flagged": True})) == 3


def test_a_mask_of_any_channel_is_tracked(tmp_path):
    path = tmp_path / "mask.fits"
    fits.writeto(
        path,
        b.disk_mask(AIA).astype("u1"),
        fits.Header(b.without(AIA, "NAXIS1", "NAXIS2") | {"WAVELNTH": 304}),
    )
    assert len(kt.track_holes(path).tracks) == 2
