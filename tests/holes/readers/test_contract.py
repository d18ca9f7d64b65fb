"""What every source must do."""

import pickle
from functools import partial

import numpy as np
import pytest
import sunpy.map
import xarray as xr
from astropy.io import fits

from keeptrack import read_maps
from keeptrack._util.errors import InputError
from keeptrack.holes.readers import ReadSettings, open_series
from tests.holes.readers import builders as b

DETECT = {"detect": True}
SOURCES = {
    "netcdf4.nc": (b.netcdf, {}, None),
    "classic.nc": (partial(b.netcdf, engine="scipy"), {}, None),
    "carrington.fits": (b.carrington, {}, None),
    "gzipped.fits.gz": (b.carrington, {}, None),
    "tiled.fits": (partial(b.carrington, compressed=True), {}, None),
    "sine.fits": (b.sine_latitude, {}, None),
    "stonyhurst.fits": (b.stonyhurst, {}, None),
    "gong.fits": (lambda path: b.write_fits(path, *b.gong_map()), {}, "field"),
    "hmi-daily.fits": (lambda path: b.write_fits(path, *b.jsoc_map()), {}, "field"),
    "mdi.fits": (lambda path: b.write_fits(path, *b.jsoc_map("SOHO/MDI", left=0)), {}, "field"),
    "adapt.fts.gz": (lambda path: b.write_fits(path, *b.adapt_map()), {}, "field"),
    "adapt-centred.fts": (lambda path: b.write_fits(path, *b.adapt_map(left=199.0)), {}, "field"),
    "wsa.fits": (b.wsa, {}, "mask"),
    "spoca.fits": (b.spoca, {}, "labels"),
    "aia.fits": (b.aia, DETECT, "mask"),
    "aia.jp2": (b.helioviewer, DETECT, "mask"),
    "euvi.fts": (b.euvi, DETECT, "mask"),
    "eit.fits": (partial(b.eit, roll=180.0, offset=848), DETECT, "mask"),
    "suvi.fits": (b.suvi, DETECT, "mask"),
    "suvi-themes.fits": (b.suvi_thematic, {}, "mask"),
    "chmap.h5": (b.chmap, {}, "mask"),
    "chmap-euv.h5": (b.chmap, DETECT, "mask"),
    "psi.h5": (b.psi, {"time": b.TIME}, None),
    "psi-staggered.h5": (partial(b.psi, staggered=True), {"time": b.TIME}, None),
    "hipft.h5": (b.ensemble, {"time": b.TIME}, None),
    "picture.png": (b.png, {**b.STATED, "lat_range": (90, -90)}, None),
    "array.npy": (b.numpy_file, b.STATED, None),
    "array.npz": (b.numpy_file, b.STATED, None),
}


@pytest.fixture(scope="module", params=SOURCES)
def source(request, tmp_path_factory):
    write, settings, meaning = SOURCES[request.param]
    return write(tmp_path_factory.mktemp("source") / request.param), ReadSettings(**settings), meaning


def test_the_scene_comes_back_in_order_at_its_place_and_time(source):
    path, settings, meaning = source
    maps = read_maps(path, settings=settings)
    assert maps.dims == ("time", "lat", "lon")
    assert list(maps.time.values) == [np.datetime64(b.TIME)]
    assert (np.diff(maps.lat) > 0).all()
    assert (np.diff(maps.lon) > 0).all()
    assert 0 <= maps.lon[0] < maps.lon[-1] <= 360
    assert maps.attrs.get("meaning") == meaning
    assert b.mismatch(maps[0]) < 0.07


def test_a_batch_is_small_and_loads_after_pickling(source):
    path, settings, _ = source
    series = open_series(path, settings)
    (batch,) = series.batches()
    sent = pickle.dumps(batch)
    values = pickle.loads(sent).load().values
    assert len(sent) < 100_000
    assert batch.files == (str(path),)
    assert values.shape == (1, len(series.layout.lat), len(series.layout.lon))
    assert values.flags.c_contiguous
    assert values.dtype.isnative
    assert values.dtype != np.float16


@pytest.mark.parametrize("kept", [0, 0.02, 0.6])
def test_a_truncated_file_is_refused_by_name(source, tmp_path, kept):
    path, settings, _ = source
    short = tmp_path / path.name
    short.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{path.name}: .*(truncated|damaged)"):
        read_maps(short, settings=settings)


def test_what_was_read_reads_the_same_again(source):
    path, settings, _ = source
    maps = read_maps(path, settings=settings)
    assert read_maps(maps).identical(maps.rename(maps.name or "maps"))


def as_objects(path):
    """What a user's own libraries make of a file."""
    if path.suffix in (".nc", ".h5"):
        options = {"engine": "h5netcdf", "phony_dims": "sort"} if path.suffix == ".h5" else {}
        return [xr.load_dataset(path, decode_cf=decoded, **options) for decoded in (True, False)]
    if path.suffix == ".jp2":
        header = b.disk_header(TELESCOP="SDO", INSTRUME="AIA_2", WAVELNTH=193, WAVEUNIT="angstrom")
        return [sunpy.map.Map(b.stretched(header), header)]
    if path.suffix in (".png", ".npy", ".npz"):
        return [
            b.scene(b.LAT[::-1] if path.suffix == ".png" else b.LAT, b.LON)
            * (1 + 254 * (path.suffix == ".png"))
        ]
    values, header = fits.getdata(path, header=True)
    for key in ("CUNIT1", "CUNIT2"):  # SunPy insists on units that it knows.
        if header.get(key) not in ("deg", "arcsec"):
            header[key] = "deg" if header.get("CTYPE1", "").startswith("CRLN") else "arcsec"
    if values.ndim == 3:  # SunPy holds one plane.
        return [sunpy.map.Map(values.mean(axis=0), header)] if "CARRLONG" not in header else []
    return [sunpy.map.Map(values, header)]


@pytest.mark.filterwarnings("ignore::sunpy.util.exceptions.SunpyWarning")
def test_a_path_and_an_object_of_the_same_data_give_the_same_maps(source):
    path, settings, _ = source
    by_path = read_maps(path, settings=settings)
    for given in as_objects(path):
        by_object = read_maps(given, settings=settings)
        xr.testing.assert_equal(by_object, by_path)
        assert by_object.attrs == by_path.attrs


UNWRITTEN = 9.969209968386869e36
# The stored type, the numbers for no hole, a hole and an unobserved pixel, and the attributes.
ENCODINGS = {
    "unwritten reals": ("f4", (0, 1, UNWRITTEN), {}),
    "unwritten reals, saved again": ("f8", (0, 1, UNWRITTEN), {"_FillValue": np.nan}),
    "unwritten integers": ("i2", (0, 1, -32767), {}),
    "unwritten and packed": ("i2", (0, 100, -32767), {"scale_factor": 0.01}),
    "unwritten beside a missing value": ("i4", (0, 1, -2147483647), {"missing_value": np.int32(-1)}),
    "unsigned range": (
        "i1",
        (0, -6, -2),
        {"_Unsigned": "true", "valid_range": np.int8([0, -6]), "scale_factor": 0.004},
    ),
    "packed range": (
        "i2",
        (10, 110, 111),
        {"valid_max": np.int16(110), "scale_factor": np.float32(0.01), "add_offset": np.float32(-0.1)},
    ),
}


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_what_netcdf_leaves_unobserved_is_so_on_every_route(tmp_path, encoding, engine):
    dtype, numbers, attrs = ENCODINGS[encoding]
    kinds = b.cube(1).where(b.cube(1).lat < 60, 2)
    stored = kinds.copy(data=np.array(numbers, dtype)[kinds.values]).assign_attrs(attrs)
    if "_FillValue" not in attrs:
        stored.encoding["_FillValue"] = None
    path = b.netcdf(tmp_path / "maps.nc", stored, engine)
    for given in (path, *as_objects(path), xr.load_dataarray(path)):
        np.testing.assert_allclose(read_maps(given), kinds.where(kinds < 2), atol=1e-6)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    ("dtype", "scaling"), [("i2", {}), ("i2", {"BSCALE": 0.1, "BZERO": 3.3}), ("i4", {"BSCALE": 0.1})]
)
def test_what_fits_leaves_blank_is_so_on_every_route(tmp_path, dtype, scaling, compressed):
    stored = np.where(b.LAT[:, None] > 60, np.iinfo(dtype).min, b.scene(b.LAT, b.LON)).astype(dtype)
    hdu = (fits.CompImageHDU if compressed else fits.ImageHDU)(stored, fits.Header(b.carrington_header()))
    hdu.header.update(BLANK=np.iinfo(dtype).min, **scaling)
    fits.HDUList([fits.PrimaryHDU(), hdu]).writeto(path := tmp_path / "map.fits")
    by_path = read_maps(path)
    np.testing.assert_array_equal(by_path[0].isnull(), stored < 0)
    xr.testing.assert_allclose(read_maps(sunpy.map.Map(path)), by_path)
