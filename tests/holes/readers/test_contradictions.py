"""Headers that state one fact twice, or that the ephemeris can check."""

import re
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import sunpy.data.test
import sunpy.map
from astropy.coordinates import SkyCoord
from astropy.io import fits
from sunpy.coordinates import HeliographicCarrington, get_earth, sun

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import read_maps
from keeptrack.holes.sphere.projection import cosine_between
from tests.holes.readers import builders as b

L0 = sun.L0(b.TIME).deg
NOWHERE = b.without(b.disk_header(), "HGLN_OBS", "HGLT_OBS", "DSUN_OBS", "RSUN_REF")
ZEROS = {"HGLN_OBS": 0.0, "HGLT_OBS": 0.0}
STEREO = {"OBSRVTRY": "STEREO_A", "DSUN_OBS": 1.477e11}
EARTH_M = get_earth(b.TIME).transform_to("heliocentricmeanecliptic").cartesian.xyz.to_value(u.m)


@pytest.fixture(scope="module")
def disk():
    return b.disk_mask(b.disk_header()).astype("f4")


@pytest.mark.parametrize(
    "stated",
    [
        {"TELESCOP": "Yohkoh", **ZEROS},
        {"TELESCOP": "SDO/AIA", "CRLN_OBS": 0.0, "CRLT_OBS": 0.0, "DSUN_OBS": 0.0},
        {"TELESCOP": "SDO/AIA", "DSUN_OBS": 1.477e8, "RSUN_REF": 695_700.0},
        {"TELESCOP": "SDO/AIA", "DSUN_OBS": 149_597_870_700.0, "RSUN_OBS": 971.6},
        {"ORIGIN": "National Solar Observatory -- GONG"},
        {"OBSERVAT": "Kanzelhoehe"},
        {"SITE-LAT": 31.98},
        {"HGLN_OBS": 0.0},
        {**ZEROS, "SOLAR_B0": -6.8, "DSUN_OBS": 1.477e11},
        {**STEREO, **ZEROS, "CRLN_OBS": L0, "CRLT_OBS": -6.8},
        {**STEREO, **ZEROS, **dict(zip(("HAEX_OBS", "HAEY_OBS", "HAEZ_OBS"), EARTH_M, strict=True))},
    ],
    ids=str,
)
def test_the_observer_is_found_behind_placeholders(tmp_path, disk, stated):
    assert b.mismatch(read_maps(b.write_fits(tmp_path / "disk.fits", disk, NOWHERE | stated))[0]) < 0.05


@pytest.mark.parametrize(
    ("wrong", "cause", "mended"),
    [
        ({**STEREO, **ZEROS}, "where it was taken from", {"HGLN_OBS": 0.01, "HGLT_OBS": -6.8}),
        ({"TELESCOP": "Ours"}, "HGLN_OBS = 0 alone will do", {"HGLN_OBS": 0.0}),
        ({"TELESCOP": "SDO/AIA", "HGLT_OBS": 6.8}, "latitude is 6.8° by HGLT_OBS", {"HGLT_OBS": ""}),
        ({"TELESCOP": "SDO/AIA", "CRLN_OBS": L0 + 13}, "by CRLN_OBS, but .* by the date", {"CRLN_OBS": ""}),
        ({**STEREO, "HGLN_OBS": 30.0, "CRLN_OBS": L0, "CRLT_OBS": -6.8}, "by HGLN_OBS", {"HGLN_OBS": ""}),
        ({**STEREO, "HGLN_OBS": 0.01, "HGLT_OBS": -6.8, "RSUN": 1600.0}, "is both", {"RSUN": 971.6}),
        ({"HGLN_OBS": 0.0, "T_OBS": "2011.02.16_06:30:34_TAI"}, "but T_OBS says", {"T_OBS": b.TAI}),
        ({"HGLN_OBS": 0.0, "PC1_1": 1.0, "CROTA2": 180.0}, "different rolls", {"CROTA2": ""}),
        ({"HGLN_OBS": 0.0, "CD1_1": 6.25, "CD2_2": 6.25}, "CDELT and the CD", {"CD1_1": "", "CD2_2": ""}),
    ],
    ids=str,
)
def test_a_contradiction_is_refused_until_it_is_mended(tmp_path, disk, wrong, cause, mended):
    with pytest.raises(InputError, match=cause):
        read_maps(b.write_fits(tmp_path / "wrong.fits", disk, NOWHERE | wrong))
    assert b.mismatch(read_maps(b.write_fits(tmp_path / "ok.fits", disk, NOWHERE | wrong | mended))[0]) < 0.05


def test_a_short_year_gives_way_to_a_full_one_or_to_the_stated_time(tmp_path, disk):
    old = b.disk_header(**{"DATE-OBS": "15-FEB-11", "TIME-OBS": "06:30:00"})
    alone = b.write_fits(tmp_path / "alone.fits", disk, old)
    with pytest.raises(InputError, match=r"two digits.*--time"):
        read_maps(alone)
    beside = b.write_fits(tmp_path / "beside.fits", disk, old | {"DATE_OBS": f"{b.TIME}.000Z"})
    for found in (read_maps(alone, settings={"time": b.TIME}), read_maps(beside)):
        assert found.time[0] == np.datetime64(b.TIME)
        assert b.mismatch(found[0]) < 0.05


@pytest.mark.parametrize("shrink", [(3, 2), (2, 2)])
@pytest.mark.parametrize(
    "build",
    [b.gong_map, b.jsoc_map, lambda: (b.scene(b.LAT, b.LON).astype("f4"), b.carrington_header())],
    ids=["GONG", "HMI", "any"],
)
def test_a_shrunk_map_is_refused_with_the_keywords_that_mend_it(tmp_path, build, shrink):
    values, header = build()
    small = values[shrink[0] // 2 :: shrink[0], :: shrink[1]]
    with pytest.raises(InputError, match="whole Sun of 180 × 90 pixels") as refusal:
        read_maps(b.write_fits(tmp_path / "small.fits", small, header))
    for key, factor in re.findall(r"(CDELT\d) by ([\d.]*\d)", str(refusal.value)):
        header[key] *= float(factor)
    header |= {key: float(pixel) for key, pixel in re.findall(r"(CRPIX\d) = ([\d.]*\d)", str(refusal.value))}
    assert b.mismatch(read_maps(b.write_fits(tmp_path / "mended.fits", small, header))[0]) < 0.2


def test_a_part_that_was_cut_out_properly_is_read(tmp_path):
    values, header = b.jsoc_map()
    whole = read_maps(b.write_fits(tmp_path / "whole.fits", values, header))
    part = read_maps(
        b.write_fits(tmp_path / "part.fits", values[10:60, 20:70], header | {"CRPIX1": 70.5, "CRPIX2": 35.5})
    )
    np.testing.assert_array_equal(part, whole.sel(lat=part.lat, lon=part.lon, method="nearest"))


SAMPLES = Path(sunpy.data.test.rootdir)
HEADERS = [
    path for path in sorted(SAMPLES.rglob("*.header")) if not re.search(r"0301\.(0[1-9]|1)", path.name)
]
TRUE_REFUSALS = {
    "Cut-outs cannot be read": "FGMG4|HinodeSOT|iris_|tsi2001|hmi_sharp|efz2004",
    "is not that of a full-disk imager": "hi_2011",
    "contradicts itself: the observer's latitude": "punch",
    "oblique": "hmi_cea_sharp",
    "CDELT and the CD matrix": r"resampled\d_swap",
    "square like a full-disk image": "medn_|mq130",
}
# SunPy's own reading of these is not the truth, so they are drawn under a header that says what they mean.
MEANT = {
    "Yohkoh": {"HGLT_OBS": 3.95366, "CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN"},
    "SUT_": {"DSUN_OBS": 1.508081e11, "RSUN_REF": 6.957e8},
    "na120701": {
        "CUNIT1": "arcsec",
        "CUNIT2": "arcsec",
        "CDELT1": 14.748,
        "CDELT2": 14.748,
        "SOLAR_R": 943.9,
        "DATE-OBS": "2012-07-01T09:10:58",
    },
    "svsm": {"CUNIT1": "arcsec", "CUNIT2": "arcsec", "CDELT1": 1.0, "CDELT2": 1.0},
    "seit_": {"SOLAR_R": 14.68},
}


def spot_under(header, shape, meant):
    """By SunPy: an image with a spot north-east of disk centre, and the spot's latitude and longitude."""
    if "CUNIT1" in meant:
        meant = meant | {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN"}
    image = sunpy.map.Map(np.zeros(shape), {**header, **meant})
    observer = image.observer_coordinate
    lat, lon = observer.lat + 20 * u.deg, image.carrington_longitude - 15 * u.deg
    frame = HeliographicCarrington(observer=observer, obstime=observer.obstime)
    points = SkyCoord([lon, lon], [lat, lat + 12 * u.deg], 695_700 * u.km, frame=frame)
    x, y = image.wcs.world_to_pixel(points)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(columns - x[0], rows - y[0]) < np.hypot(*np.diff([x, y])), lat.deg, lon.deg


@pytest.mark.filterwarnings("ignore")  # SunPy and Astropy have much to say of these headers.
@pytest.mark.parametrize("path", HEADERS, ids=lambda path: path.name[:30])
def test_under_each_of_sunpys_headers_a_spot_lands_in_place_or_the_refusal_is_true(tmp_path, path):
    cards = fits.Header.fromtextfile(path)
    header = dict(b.readable(cards))
    shape = header["NAXIS2"], header["NAXIS1"]
    header = b.without(header, "NAXIS3", "BLANK", "BSCALE", "BZERO", "XTENSION", "PCOUNT", "GCOUNT", "SIMPLE")
    saved, settings = tmp_path / "drawn.fits", {"values": "mask", "keep_flagged": True}
    causes = [cause for cause, names in TRUE_REFUSALS.items() if re.search(names, path.name)]
    if causes:
        with pytest.raises(InputError, match=causes[0]):
            read_maps(b.write_fits(saved, np.zeros(shape, "u1"), header), settings=settings)
    elif re.search("synoptic|adapt", path.name):
        found = read_maps(b.write_fits(saved, np.zeros(shape, "f4"), header))
        assert np.ptp(found.lat.values) > 165
        assert np.ptp(found.lon.values) > 358
    else:
        meant = next((keys for name, keys in MEANT.items() if name in path.name), {})
        drawn, lat, lon = spot_under(header, shape, meant)
        spot = read_maps(b.write_fits(saved, drawn.astype("u1"), header), settings=settings)[0] == 1
        rows, columns = np.nonzero(spot.values)
        found_lat, found_lon = spot.lat.values[rows], np.unwrap(spot.lon.values[columns], period=360)
        cosine = cosine_between(lat, lon, found_lat.mean(), found_lon.mean())
        assert np.degrees(np.arccos(cosine)) < 1.5
