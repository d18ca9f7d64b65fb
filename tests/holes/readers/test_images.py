"""Full-disk images: projection, limb, bad frames and combined views."""

import subprocess
import sys

import numpy as np
import pytest
from astropy.io import fits
from sunpy.coordinates import sun

from keeptrack import detect_holes
from keeptrack._util.errors import InputError
from keeptrack.holes.readers import ReadSettings, open_series, read_maps
from keeptrack.holes.sphere.projection import cosine_between
from tests.holes.readers import builders as b

POINTINGS = {
    "straight": {},
    "rolled": {"CROTA2": 130.0},
    "off-pointed": {"CRVAL1": 300.0, "CRPIX2": 110.0, "CROTA2": -20.0},
    "mirrored": {"CDELT1": -12.5},
    "in degrees": {"CUNIT1": "deg", "CUNIT2": "deg", "CDELT1": 12.5 / 3600, "CDELT2": 12.5 / 3600},
    "near and high": {
        "DSUN_OBS": 4.5e10,
        "HGLT_OBS": 30.0,
        "HGLN_OBS": 140.0,
        "CDELT1": 40.0,
        "CDELT2": 40.0,
    },
}


@pytest.mark.parametrize("pointing", POINTINGS)
def test_each_cell_takes_the_pixel_that_sunpy_puts_there(tmp_path, pointing):
    header = b.disk_header(**POINTINGS[pointing])
    lat, lon, _ = b.surface_under(header)
    lats, lons = (
        read_maps(b.write_fits(tmp_path / f"{i}.fits", v, header))[0] for i, v in enumerate((lat, lon))
    )
    central = cosine_between(lats.observer_lat.item(), lats.observer_lon.item(), lats.lat, lats.lon) > 0.7
    for error in (lats - lats.lat, (lons - lons.lon + 180) % 360 - 180):
        assert abs(error.where(central).mean()) < 0.02
        assert error.where(central).std() < 0.5


@pytest.mark.parametrize("margin", [2, 10, 30])
def test_the_far_side_and_the_margin_are_unobserved(tmp_path, margin):
    found = read_maps(b.aia(tmp_path / "aia.fits"), settings={"limb_margin_deg": margin})[0]
    angle = np.degrees(np.arccos(cosine_between(-6.8, sun.L0(b.TIME).deg, found.lat, found.lon)))
    assert found.notnull().where(angle < 89.6 - margin, True).all()
    assert found.isnull().where(angle > 90 - margin, True).all()


def test_the_observer_comes_from_any_keywords_but_is_never_guessed(tmp_path):
    header = b.disk_header()
    mask, nowhere = b.disk_mask(header).astype("u1"), b.without(header, "HGLN_OBS", "HGLT_OBS")
    carrington = nowhere | {"CRLN_OBS": sun.L0(b.TIME).deg, "CRLT_OBS": -6.8}
    in_orbit = b.without(nowhere, "DSUN_OBS") | {"TELESCOP": "SDO/AIA"}
    for index, known in enumerate((carrington, in_orbit)):
        found = read_maps(b.write_fits(tmp_path / f"{index}.fits", mask, known))
        assert b.mismatch(found[0]) < 0.05
        assert found.attrs.get("meaning") != "brightness"
    with pytest.raises(InputError, match="does not say where it was taken from"):
        read_maps(b.write_fits(tmp_path / "nowhere.fits", mask, nowhere))


@pytest.mark.parametrize("name", ["euvi", "suvi"])
def test_a_disk_drawn_under_a_real_header_lands_where_sunpy_drew_it(data, tmp_path, name):
    header = fits.Header.fromtextfile(data / "formats" / f"{name}.header")
    del header["BLANK" if name == "euvi" else "CHECKSUM"]
    lat, lon, mu = b.surface_under(b.without(dict(header), "RSUN", "COMMENT", "HISTORY"))
    centre = np.nanargmax(mu)
    drawn = b.cap(lat, lon, lat.flat[centre] + 20, lon.flat[centre] - 15, 25)
    found = read_maps(b.write_fits(tmp_path / "drawn.fits", drawn * 1.0, header))[0]
    truth = b.cap(found.lat, found.lon, lat.flat[centre] + 20, lon.flat[centre] - 15, 25)
    assert ((found == 1) != truth).sum() / truth.sum() < 0.15


def test_real_spoca_images_keep_every_hole(data):
    found = read_maps(data / "formats" / "*.CHMap.fits", settings={"limb_margin_deg": 0})
    first, second = (set(np.unique(one.fillna(0))) - {0} for one in found)
    assert (len(first), len(second - first), len(first - second)) == (5, 1, 0)


@pytest.mark.parametrize("name", ["*.jp2", "efz*"])
def test_real_shrunken_images_are_refused(data, name):
    with pytest.raises(InputError, match="contradict"):
        read_maps(data / "formats" / name)


def test_damaged_tiles_are_refused_by_name(tmp_path):
    path = b.aia(tmp_path / "aia.fits")
    stored = path.read_bytes()
    path.write_bytes(stored[:-9000] + bytes(3000) + stored[-6000:])
    with pytest.raises(InputError, match=r"aia\.fits: .*damaged"):
        read_maps(path)


def test_an_image_shrunk_under_its_header_is_refused(tmp_path):
    header = b.without(b.disk_header(), "NAXIS1", "NAXIS2")
    paths = [
        b.helioviewer(tmp_path / "small.jp2", shrink=2),
        b.write_fits(tmp_path / "small.fits", np.ones((96, 96)), header),
        b.write_fits(tmp_path / "centred.fits", np.ones((96, 96)), header | {"CRPIX1": 48.5, "CRPIX2": 48.5}),
    ]
    for path in paths:
        with pytest.raises(InputError, match=f"{path.name}: .*contradict"):
            read_maps(path)


@pytest.mark.parametrize(
    ("write", "flag"),
    [
        (b.aia, {"QUALITY": 1 << 13}),
        (b.aia, {"IMG_TYPE": "DARK"}),
        (b.euvi, {"NMISSING": 3}),
        (b.suvi, {"ECLIPSE": 1}),
    ],
)
def test_frames_marked_as_bad_are_left_out_and_listed(tmp_path, write, flag):
    write(tmp_path / "good.fits")
    bad = write(tmp_path / "bad.fits", **flag, **{"DATE-OBS": "2011-02-15T08:00:00"})
    series = open_series(tmp_path, ReadSettings())
    ((name, reason),) = series.skipped
    assert (len(series.times), name) == (1, str(bad))
    assert next(iter(flag)) in reason
    assert len(open_series(tmp_path, ReadSettings(keep_flagged=True)).times) == 2


def test_simultaneous_views_of_unlike_instruments_make_one_map(tmp_path):
    b.aia(tmp_path / "aia.fits")
    for name, lon in (("A", -120.0), ("B", 120.0)):
        header = b.disk_header(
            DETECTOR="EUVI", OBSRVTRY=name, HGLN_OBS=lon, **{"DATE-OBS": "2011-02-15T06:35"}
        )
        b.write_fits(tmp_path / f"{name}.fits", b.disk_brightness(header, quiet=9.0), header)
    (found,) = detect_holes(tmp_path)
    assert found.time == np.datetime64(b.TIME)
    assert found.sel(lat=slice(-30, 30)).notnull().all()
    assert b.mismatch(found) < 0.07
    assert detect_holes(read_maps(tmp_path))[0].equals(found)
    assert len(read_maps(tmp_path, settings={"combine_minutes": 1})) == 2


def test_one_spacecraft_is_never_combined_with_itself(tmp_path):
    b.aia(tmp_path / "first.fits")
    b.aia(tmp_path / "second.fits", **{"DATE-OBS": "2011-02-15T06:30:12"})
    assert len(read_maps(tmp_path)) == 2
    b.aia(tmp_path / "third.fits", WAVELNTH=171, **{"DATE-OBS": "2011-02-15T06:30:05"})
    with pytest.raises(InputError, match="different wavelengths, 193 and 171"):
        read_maps(tmp_path)


def test_a_date_in_the_future_needs_no_download_and_gives_no_warning(tmp_path):
    header = b.without(b.disk_header(T_OBS="2080.01.01_00:00:37_TAI"), "DATE-OBS")
    script = (
        "import sys; from keeptrack.holes.readers import read_maps;"
        "sys.addaudithook(lambda event, _: event in ('urllib.Request', 'socket.connect') and exit(1));"
        "print(read_maps(sys.argv[1]).time.values[0])"
    )
    line = [
        sys.executable,
        "-Werror",
        "-c",
        script,
        b.write_fits(tmp_path / "a.fits", np.ones((192, 192)), header),
    ]
    printed = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert printed == "2080-01-01T00:00:00.000000000\n"
