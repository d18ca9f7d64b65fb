"""What every source must do."""

import pickle
from functools import partial

import numpy as np
import pytest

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
    "suvi.fits": (b.suvi, DETECT, "mask"),
    "suvi-themes.fits": (b.suvi_thematic, {}, "mask"),
    "chmap.h5": (b.chmap, {}, "mask"),
    "chmap-euv.h5": (b.chmap, DETECT, "mask"),
    "psi.h5": (b.psi, {"time": b.TIME}, None),
    "psi-staggered.h5": (partial(b.psi, staggered=True), {"time": b.TIME}, None),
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
