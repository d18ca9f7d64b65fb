"""Large images are decoded only where they are sampled."""

import numpy as np
import pytest
import xarray as xr
from astropy.io import fits

import keeptrack as kt
from keeptrack.holes.readers import loading
from keeptrack.holes.readers.formats import jpeg2000, rice
from tests.holes.readers import builders as b

HEADER = b.disk_header(384, TELESCOP="SDO/AIA", WAVELNTH=193)
COARSE = {"grid": "72x36"}  # A cell is 13 pixels wide, as half a degree is at 4096².
FIRST_EXTENSION = 2880


@pytest.fixture(scope="module")
def counts():
    return b.disk_brightness(HEADER, quiet=80, noise=0.1).clip(0, 250)


def write(path, values, cards=None, **compression):
    header = fits.Header(b.without(HEADER, "NAXIS1", "NAXIS2"))
    hdu = fits.CompImageHDU(values, header, **compression)
    hdu.header.update(cards or {})
    fits.HDUList([fits.PrimaryHDU(), hdu]).writeto(path)
    return path


@pytest.mark.parametrize(
    ("dtype", "cards", "compression", "by_rows"),
    [
        ("i2", {}, {}, True),
        ("i4", {}, {}, True),
        ("u2", {}, {}, True),
        ("i2", {"BLANK": -32768, "BSCALE": 0.5, "BZERO": 3.0}, {}, True),
        ("f4", {}, {}, False),
        ("i2", {}, {"tile_shape": (64, 64)}, False),
        ("i2", {}, {"tile_shape": (1, 192)}, False),
        ("i2", {}, {"compression_type": "GZIP_2"}, False),
    ],
    ids=str,
)
def test_every_layout_gives_the_maps_of_a_plain_file(tmp_path, counts, dtype, cards, compression, by_rows):
    values = counts.astype(dtype)
    values[200:240, 100:140] = cards.get("BLANK", 70)
    path = write(tmp_path / "tiled.fits", values, cards, **compression)
    assert (rice.read_rows(path, FIRST_EXTENSION, 4) is not None) == by_rows
    plain = b.write_fits(tmp_path / "plain.fits", fits.getdata(path), HEADER)
    xr.testing.assert_equal(kt.read_maps(path, settings=COARSE), kt.read_maps(plain, settings=COARSE))


def test_astropy_decodes_nothing_of_a_rice_image(tmp_path, counts, monkeypatch):
    path = write(tmp_path / "aia.fits", counts.astype("i2"))
    monkeypatch.setattr("keeptrack.holes.readers.formats.fits._read", lambda *_: pytest.fail("A full read"))
    assert b.mismatch(kt.read_maps(path, settings=COARSE)[0] < 60) < 0.15


@pytest.mark.parametrize("damage", [b"\0", b"\xff", b"\x55"])
def test_damaged_rows_are_refused(tmp_path, counts, damage):
    path = write(tmp_path / "aia.fits", counts.astype("i2"))
    stored = path.read_bytes()
    middle = len(stored) // 2
    path.write_bytes(stored[:middle] + damage * 4000 + stored[middle + 4000 :])
    with pytest.raises(kt.InputError, match=r"aia\.fits: .*damaged"):
        kt.read_maps(path, settings=COARSE)


def test_rows_of_zeros_are_no_damage(tmp_path, counts):
    values = counts.astype("i2")
    values[:20] = 0
    found = rice.read_rows(write(tmp_path / "aia.fits", values), FIRST_EXTENSION, 4)
    np.testing.assert_array_equal(found.values, values[::4])


def test_labels_under_a_telescopes_header_are_read_from_every_row(tmp_path):
    labels = (b.disk_mask(HEADER) * (1 + np.arange(384)[:, None] % 4)).astype("i2")
    found = kt.read_maps(write(tmp_path / "labels.fits", labels), settings=COARSE)
    assert set(np.unique(found.fillna(0))) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("size", [384, 385, 387])
def test_a_lower_resolution_of_jpeg_2000_lies_where_the_full_one_does(tmp_path, monkeypatch, size):
    path = b.helioviewer(tmp_path / "aia.jp2", **b.disk_header(size))
    if reduced := jpeg2000._read_reduced(path, 4):
        full = jpeg2000._read(path, None)[0]
        at = np.ix_(reduced.rows, reduced.columns)
        errors = {
            (up, right): abs(np.roll(full, (up, right), (0, 1))[at] - reduced.values.astype(int)).mean()
            for up in (-1, 0, 1)
            for right in (-1, 0, 1)
        }
        assert min(errors, key=errors.get) == (0, 0)
    assert reduced or size % 4
    thinned = kt.read_maps(path, settings=COARSE)
    monkeypatch.setattr(loading, "ROWS_IN_A_CELL", size)
    assert abs(thinned - kt.read_maps(path, settings=COARSE)).median() < 2
