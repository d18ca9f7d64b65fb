"""Heliographic FITS maps and HDF5 maps."""

import numpy as np
import pytest
import sunpy.map
import xarray as xr
from astropy.io import fits

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import read_maps
from tests.holes.readers import builders as b

DEGREES = {"CUNIT1": "deg", "CUNIT2": "deg", "CDELT2": np.degrees(0.022222)}


@pytest.mark.parametrize("telescope", ["SDO/HMI", "SOHO/MDI"])
@pytest.mark.parametrize("left", [0.0, 160.0])
@pytest.mark.parametrize("correction", ["units", "step", "sign", "reference", "all"])
def test_jsoc_headers_give_the_same_map_raw_or_corrected(tmp_path, telescope, left, correction):
    values, raw = b.jsoc_map(telescope, left)
    changes = {
        "units": {"CUNIT1": "deg", "CUNIT2": "deg"},
        "step": {"CDELT2": DEGREES["CDELT2"]},
        "sign": {**DEGREES, "CDELT1": 2.0},
        "reference": {"CRVAL1": left + 180},
        "all": {**DEGREES, "CDELT1": 2.0, "CRVAL1": left + 180, "DATE-OBS": b.TIME},
    }[correction]
    corrected = read_maps(b.write_fits(tmp_path / "corrected.fits", values, raw | changes))
    xr.testing.assert_identical(corrected, read_maps(b.write_fits(tmp_path / "raw.fits", values, raw)))


def test_gong_and_adapt_give_the_same_map_raw_or_corrected(tmp_path):
    corrections = [
        (b.gong_map(), {**DEGREES, "DATE-OBS": b.TIME}),
        (b.adapt_map(199.0), {"CTYPE1": "CRLN-CAR", "CTYPE2": "CRLT-CAR", "CRVAL1": 19.0}),
    ]
    for index, ((values, raw), changes) in enumerate(corrections):
        corrected = read_maps(b.write_fits(tmp_path / f"corrected{index}.fits", values, raw | changes))
        xr.testing.assert_identical(
            corrected, read_maps(b.write_fits(tmp_path / f"{index}.fits", values, raw))
        )


@pytest.mark.parametrize("name", ["hmi", "mdi"])
def test_real_synoptic_headers_run_from_0_to_360_and_pole_to_pole(data, tmp_path, name):
    header = fits.Header.fromtextfile(data / "formats" / f"{name}_synoptic.header")
    columns = np.broadcast_to(np.arange(720, dtype="f4"), (360, 720))
    found = read_maps(b.write_fits(tmp_path / "chart.fits", columns, header))
    np.testing.assert_array_equal(found[0], columns)
    np.testing.assert_allclose(found.lon, 0.3 + np.arange(720) / 2)
    np.testing.assert_allclose(found.lat, b.sine_rows(360))


def test_real_magnetograms_of_one_day_agree(data):
    from benchmarks.detection import correlation

    gong, hmi, adapt = (read_maps(data / "formats" / name) for name in ("mrzqs*", "hmi.mrdaily*", "adapt*"))
    assert correlation(hmi, gong) >= 0.9
    assert correlation(adapt, gong) >= 0.8
    assert hmi.time[0] == np.datetime64("2018-11-06T11:55:31")


def test_real_open_field_has_the_sign_of_the_field_under_it(data):
    stated = {"time": b.TIME}
    signs, field = (read_maps(data / "formats" / name, settings=stated) for name in ("ofm_r0.h5", "br_r0.h5"))
    assert field.shape == (1, 180, 360)
    signs = signs.reindex_like(field, method="nearest")
    assert (np.sign(field) == signs).sum() / (signs != 0).sum() > 0.95


def test_real_wsa_fields_follow_gong_although_their_left_edge_moves(data):
    from benchmarks.detection import correlation

    fields, gong = read_maps(data / "wsa-2011", "field"), read_maps(data / "consensus-2011" / "br.nc")
    assert min(correlation(fields[[day]], gong[[day]]) for day in range(7)) > 0.6


@pytest.mark.parametrize(("realisation", "peak"), [("mean", 5), (0, 2), ("2", 9)])
def test_adapt_gives_its_mean_or_one_realisation(tmp_path, realisation, peak):
    values, header = b.adapt_map()
    values[:, 0] = -9999
    found = read_maps(b.write_fits(tmp_path / "a.fts", values, header), settings={"realisation": realisation})
    assert found.max() == peak
    assert found[0, 0].isnull().all()


def test_wsa_gives_its_field_on_request(tmp_path):
    found = read_maps(b.wsa(tmp_path / "wsa.fits"), values="field")
    assert (found == -7).all()
    assert found.units == "G"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"CDELT1": 4.0}, "contradicts the image: 180 columns"),
        ({"CDELT2": 2.5}, "beyond a pole"),
        ({"CDELT1": 0.0}, "no size"),
        ({"CROTA2": 20.0}, "rotated"),
        ({"CTYPE1": "CRLN-AIT"}, "not cylindrical"),
        ({"CRVAL2": 20.0, "CDELT2": 0.5}, "oblique"),
        ({"CTYPE1": "RA---CAR"}, "neither Carrington"),
        ({"CRVAL1": "unknown"}, "has no CRVAL1"),
        ({"DATE-OBS": ""}, "states no time"),
        ({"QUALITY": 256, "TELESCOP": "SDO/HMI"}, r"marks it as bad \(QUALITY = 0x100\)"),
    ],
)
def test_a_doubtful_header_is_refused_with_the_reason(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"map.fits: .*{cause}"):
        read_maps(b.carrington(tmp_path / "map.fits", **changes))


def test_columns_that_run_east_follow_the_standard(tmp_path):
    values = b.scene(b.LAT[::-1], b.LON[::-1]).astype("u1")
    path = b.write_fits(tmp_path / "map.fits", values, b.carrington_header(CDELT1=-2.0, CDELT2=-2.0))
    assert b.mismatch(read_maps(path)[0]) == 0


def test_scaled_integers_and_blanks_are_decoded(tmp_path):
    hdu = fits.PrimaryHDU(np.full((90, 180), 6, np.int16), fits.Header(b.carrington_header()))
    hdu.data[0] = -32768
    hdu.header.update(BSCALE=0.5, BZERO=10, BLANK=-32768)
    hdu.writeto(tmp_path / "map.fits")
    np.testing.assert_array_equal(read_maps(tmp_path / "map.fits")[0, :2, 0], [np.nan, 13])


def test_an_extension_or_a_plane_is_chosen_by_variable(tmp_path):
    header, planes = fits.Header(b.carrington_header()), np.arange(3.0)[:, None, None] * np.ones((90, 180))
    path = tmp_path / "cube.fits"
    fits.HDUList([fits.PrimaryHDU(planes, header), fits.ImageHDU(planes[1] * 7, name="CHD")]).writeto(path)
    assert (read_maps(path, "2").max(), read_maps(path, "chd").max()) == (2, 7)
    with pytest.raises(InputError, match="has 3 planes"):
        read_maps(path)


def test_an_absurd_fits_size_is_refused_from_the_header(tmp_path):
    header = fits.Header({"SIMPLE": True, "BITPIX": -64, "NAXIS": 2, "NAXIS1": 900_000, "NAXIS2": 900_000})
    (tmp_path / "huge.fits").write_text(header.tostring())
    with pytest.raises(InputError, match=r"huge\.fits: .*too large"):
        read_maps(tmp_path / "huge.fits")


def test_sunpy_maps_and_sequences_equal_their_files(tmp_path):
    paths = [b.aia(tmp_path / f"{day}.fits", **{"DATE-OBS": f"2011-02-{day}T00:00:00"}) for day in (15, 16)]
    xr.testing.assert_identical(read_maps(sunpy.map.Map(paths, sequence=True)), read_maps(paths))
    gong = b.write_fits(tmp_path / "gong.fits", *b.gong_map())
    xr.testing.assert_identical(read_maps(sunpy.map.Map(gong)), read_maps(gong))


def test_the_mask_of_a_sunpy_map_is_unobserved():
    hidden = np.broadcast_to(b.LAT[:, None] > 60, (90, 180))
    given = sunpy.map.Map(np.ones((90, 180), int), b.carrington_header(), mask=hidden)
    np.testing.assert_array_equal(read_maps(given)[0].isnull(), hidden)


@pytest.mark.parametrize("date_mean", [1_297_751_400_000, "2011-02-15T06:30:00.000Z"])
@pytest.mark.parametrize("variable", [None, "Data"])
def test_chmap_marks_what_was_not_seen(tmp_path, date_mean, variable):
    found = read_maps(b.chmap(tmp_path / "map.h5", date_mean, unseen=slice(80, None)), variable)
    assert found.time[0] == np.datetime64(b.TIME)
    assert list(found[0].isnull().all("lon")) == [False] * 80 + [True] * 10
