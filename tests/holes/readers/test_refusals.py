"""A refusal names the true cause, and its advice works. A run that is not refused says what it read."""

import gzip
import os
import zipfile

import numpy as np
import pytest
import xarray as xr
from astropy.io import fits
from scipy.io import savemat

import keeptrack as kt
from keeptrack.holes.readers import ReadSettings, read_maps
from tests.holes.readers import builders as b


def zipped(path, member):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "")


def zarr(path):
    path.mkdir()
    (path / ".zgroup").write_text("{}")


FOREIGN = {
    "mask.mat": lambda path: savemat(path, {"mask": np.eye(3)}),
    "mask.hdf": lambda path: path.write_bytes(b"\x0e\x03\x13\x01" + bytes(99)),
    "mask.sav": lambda path: path.write_bytes(b"SR\x00\x04" + bytes(99)),
    "mask.cdf": lambda path: path.write_bytes(b"\xcd\xf3\x00\x01" + bytes(99)),
    "mask.tif": lambda path: path.write_bytes(b"II*\x00" + bytes(99)),
    "map.asdf": lambda path: path.write_text("#ASDF 1.0.0\n"),
    "hek.json": lambda path: path.write_text('{"result": ["a.fits"]}'),
    "WSO.2100.F.txt": lambda path: path.write_text("30 data points\nCT2100:360  1.2 -3.4\n"),
    "list.xlsx": lambda path: zipped(path, "xl/workbook.xml"),
    "maps.zip": lambda path: zipped(path, "a.fits"),
    "maps.zarr": zarr,
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_sound_file_of_another_format_is_not_called_damaged(tmp_path, name):
    FOREIGN[name](tmp_path / name)
    with pytest.raises(kt.InputError, match=f"{name}.*format that keeptrack does not read") as refusal:
        read_maps(tmp_path / name)
    assert "damaged" not in str(refusal.value).removeprefix(str(tmp_path))


def test_gzipped_netcdf_is_to_be_unpacked(tmp_path):
    (tmp_path / "maps.nc.gz").write_bytes(gzip.compress(b.netcdf(tmp_path / "maps.nc").read_bytes()))
    with pytest.raises(kt.InputError, match="gunzip"):
        read_maps(tmp_path / "maps.nc.gz")


@pytest.mark.parametrize("settings", [{}, b.STATED], ids=["nothing stated", "ranges stated"])
@pytest.mark.parametrize("sky", [0, 12, np.nan])
def test_a_bare_disk_is_told_to_get_its_header_and_never_ranges(tmp_path, settings, sky):
    header = b.disk_header(TELESCOP="SDO/AIA")
    image = np.where(np.isnan(b.surface_under(header)[2]), sky, b.disk_brightness(header))
    for given in (b.write_fits(tmp_path / "as-is.fits", image, {}), image):
        with pytest.raises(kt.InputError, match="is a full-disk image") as refusal:
            read_maps(given, settings=settings)
        assert "range" not in str(refusal.value).rpartition(":")[2]
    followed = kt.read_maps(b.write_fits(tmp_path / "whole.fits", image, header), settings={"detect": True})
    assert b.mismatch(followed[0]) < 0.07


def test_a_square_mask_may_be_a_disk_or_a_map():
    mask = b.scene(b.LAT, np.arange(2.0, 360, 4))
    with pytest.raises(kt.InputError, match="square like a full-disk image"):
        read_maps(mask)
    assert b.mismatch(read_maps(mask, settings=b.STATED)[0]) == 0


def test_a_disk_in_solar_radii_is_read(tmp_path):
    header = b.without(b.disk_header(TELESCOP="solis"), "HGLN_OBS", "HGLT_OBS", "DSUN_OBS")
    header |= {"CTYPE1": "SOLX", "CTYPE2": "SOLY", "CUNIT1": "solRad", "CUNIT2": "solRad"}
    header |= {"CDELT1": 12.5 / 971.6, "CDELT2": 12.5 / 971.6}
    path = b.write_fits(tmp_path / "solis.fits", b.disk_mask(b.disk_header()).astype("u1"), header)
    assert b.mismatch(read_maps(path)[0]) < 0.05


@pytest.mark.parametrize(("hole", "ground"), [(5, 0), (0.9, 0.01)], ids=["levels", "probabilities"])
def test_holes_under_a_telescopes_header_are_never_sent_to_detection(tmp_path, hole, ground):
    header = b.disk_header(TELESCOP="SDO/AIA", WAVELNTH=193)
    path = b.write_fits(tmp_path / "levels.fits", np.where(b.disk_mask(header), hole, ground), header)
    with pytest.raises(kt.InputError, match="Leave out --detect"):
        kt.track_holes(path, detect=True)
    assert b.mismatch(kt.track_holes(path).labels()[0]) < 0.05


@pytest.mark.parametrize("far_side", [np.nan, 0])
@pytest.mark.parametrize("full_scale", [1_000, 16_383, 1e9])
def test_dim_brightness_is_refused_until_it_is_detected_in(full_scale, far_side):
    masks = b.cube(1)
    euv = (200 - 150.0 * masks) * np.random.default_rng(0).lognormal(0, 0.1, masks.shape) / full_scale
    euv = euv.where(abs(euv.lon - 200) > 80, far_side)
    with pytest.raises(kt.InputError, match=r"like a brightness image.*--detect"):
        kt.track_holes(euv)
    with pytest.raises(kt.InputError, match="--scale linear"):
        kt.track_holes(euv, detect=True)
    assert b.mismatch(kt.track_holes(euv, detect=True, scale="linear").labels()[0]) < 0.1


def test_faint_probabilities_without_a_hole_are_a_mask():
    chances = b.cube(1).copy(data=np.random.default_rng(0).lognormal(-9, 2, (1, 90, 180)).clip(max=0.3))
    assert len(kt.track_holes(chances).tracks) == 0


def extensions(path, names, times):
    cube = b.cube(len(names))
    images = [
        fits.ImageHDU(one.values, fits.Header(b.carrington_header(**{"DATE-OBS": time})), name=name)
        for one, name, time in zip(cube, names, times, strict=True)
    ]
    fits.HDUList([fits.PrimaryHDU(), *images]).writeto(path)
    return path


HOURS = [f"2011-02-15T0{hour}:30:00" for hour in (6, 7, 8)]


@pytest.mark.parametrize("names", [("", "", ""), ("MAP1", "MAP2", "MAP3"), ("MON", "TUE", "WED")])
@pytest.mark.parametrize("suffix", [".fits", ".fits.gz"])
def test_a_map_in_each_extension_makes_a_series(tmp_path, names, suffix):
    found = read_maps(extensions(tmp_path / f"maps{suffix}", names, HOURS))
    np.testing.assert_array_equal(found, b.cube(3))
    np.testing.assert_array_equal(found.time, b.cube(3).time)


def test_extensions_without_times_need_a_cadence_and_companions_are_no_maps(tmp_path):
    untimed = extensions(tmp_path / "untimed.fits", ["CHD"] * 3, [""] * 3)
    with pytest.raises(kt.InputError, match="--cadence-hours"):
        read_maps(untimed, settings={"time": b.TIME})
    found = read_maps(untimed, settings={"time": b.TIME, "cadence_hours": 1})
    np.testing.assert_array_equal(found.time, b.cube(3).time)
    paired = extensions(tmp_path / "paired.fits", ["CHD", "DQF"] * 2, np.repeat(HOURS[:2], 2).tolist())
    np.testing.assert_array_equal(read_maps(paired), b.cube(4)[::2])
    np.testing.assert_array_equal(read_maps(paired, "dqf"), b.cube(4)[1::2])


def test_a_file_cut_within_a_later_header_is_not_read_in_part(tmp_path):
    path = extensions(tmp_path / "maps.fits", ["CHD"] * 3, HOURS)
    path.write_bytes(path.read_bytes()[: path.read_bytes().rindex(b"XTENSION") + 400])
    with pytest.raises(kt.InputError, match="truncated"):
        read_maps(path)


def test_a_file_that_gains_an_extension_is_carried_on(tmp_path):
    with kt.HoleTracker(tmp_path / "run.sqlite") as tracker:
        for count, added in ((2, 2), (3, 1), (3, 0)):
            (tmp_path / "maps.fits").unlink(missing_ok=True)
            assert (
                tracker.add(extensions(tmp_path / "maps.fits", ["CHD"] * count, HOURS[:count])).added == added
            )


def test_our_own_export_is_read_whole(tmp_path):
    catalogue = kt.track_holes(b.cube(4).where(b.cube(4).lat < 70))
    catalogue.export(tmp_path / "labels.fits")
    np.testing.assert_array_equal(
        read_maps(tmp_path / "labels.fits"), catalogue.labels().where(catalogue.observed())
    )


def test_the_description_gives_the_variable_its_meaning_and_the_view(tmp_path):
    def described(given, br=None, **settings):
        return b.with_magnetograms(given, ReadSettings(**settings), br=br).description

    assert described(b.cube(1), view="earth", values="class:1").startswith(
        "Read 'mask' as classes, of which 1 is a hole. View: Earth's side"
    )
    gong = b.write_fits(tmp_path / "gong.fits", *b.gong_map())
    assert described(b.aia(tmp_path / "aia.fits"), gong, detect=True).splitlines() == [
        "Read the pixels as linear brightness, to detect holes in. View: the disk from SDO/AIA.",
        "Magnetograms: read the pixels as the radial field, in Gauss.",
    ]


def test_the_command_says_what_it_read_and_shows_odd_names_as_text(tmp_path, command):
    folder, cube = tmp_path / "maps", b.cube(3).rename("holes\x1b[2J")
    folder.mkdir()
    names = [os.fsdecode(name) for name in (b"caf\xe9.nc", b"\x1b[31mred.nc", b"\xff.fits")]
    b.netcdf(tmp_path / "first.nc", cube[1]).rename(folder / names[0])
    b.netcdf(tmp_path / "second.nc", cube[2]).rename(folder / names[1])
    b.carrington(folder / names[2])
    (folder / "\udce9\x1b[1mbroken.nc").write_text("Not found")
    run = command("holes", "track", "maps", "-o", "run.sqlite", "--skip-unreadable", "--view", "whole")
    assert run.returncode == 0, run.stderr
    assert r"Read 'holes\x1b[2J' as a mask of holes. View: maps in Carrington" in run.stderr
    assert "Added 3 maps" in run.stderr
    assert "\x1b" not in run.stdout + run.stderr
    xr.testing.assert_equal(read_maps([folder / name for name in names]).rename(None), b.cube(3).rename(None))
