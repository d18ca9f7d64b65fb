"""netCDF files and xarray objects."""

import pickle
import subprocess
import sys

import h5netcdf
import h5py
import numpy as np
import pytest
import xarray as xr
from sunpy.coordinates import sun

from keeptrack import detect_holes
from keeptrack._util.errors import InputError
from keeptrack.holes.readers import ReadSettings, maps, open_series, read_maps, series
from keeptrack.holes.readers.formats import hdf5
from tests.holes.readers import builders as b

CUBE = b.cube()


@pytest.fixture(params=["memory", "h5netcdf", "scipy"])
def saved(request, tmp_path):
    """The same maps in memory, as netCDF-4 and as classic netCDF."""
    if request.param == "memory":
        return lambda given: given
    return lambda given: b.netcdf(tmp_path / "maps.nc", given, request.param)


def along(dim, name, values, **attrs):
    return CUBE.drop_vars(dim).rename({dim: name}).assign_coords({name: (name, values, attrs)})


SPELLINGS = {
    "other axis order": CUBE.transpose("lon", "time", "lat"),
    "north first": CUBE.isel(lat=slice(None, None, -1)),
    "from -180": CUBE.assign_coords(lon=(CUBE.lon + 180) % 360 - 180).sortby("lon"),
    "frames shuffled": CUBE.isel(time=[2, 0, 1]),
    "capitals": CUBE.rename(time="Time", lat="LATITUDE", lon="Carrington_Longitude"),
    "booleans": CUBE.astype(bool),
    "extra axis": CUBE.expand_dims("radius", axis=1),
    "known by units": along("lat", "y", b.LAT, units="degrees_north"),
    "radians": along("lon", "phi", np.radians(b.LON), units="rad"),
    "colatitude": along("lat", "colatitude", 90 - b.LAT),
    "theta": along("lat", "theta", np.radians(90 - b.LAT), units="radians"),
    "sine": along("lat", "sin_lat", np.sin(np.radians(b.LAT))),
    "sine by units": along("lat", "lat", np.sin(np.radians(b.LAT)), units="sine latitude"),
    "degrees on a sine grid": along("lat", "lat", b.LAT, long_name="latitude, uniform in sine latitude"),
    "auxiliary": CUBE.drop_vars("lat").rename(lat="row").assign_coords(latitude=("row", b.LAT)),
    "times as text": along("time", "date", CUBE.time.values.astype("datetime64[s]").astype(str)),
    "julian dates": along("time", "mjd", 55607 + (6.5 + np.arange(3)) / 24),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_maps(saved, spelling):
    xr.testing.assert_allclose(read_maps(saved(SPELLINGS[spelling])), CUBE.astype(float))


FAULTS = {
    "states no time": CUBE.drop_vars("time"),
    "no time": CUBE.assign_coords(time=[0, 1, 2]),
    "give no date": along("time", "time", [0, 1, 2], units="hours"),
    "calendar": along("time", "time", [0, 1, 2], units="days since 2011-01-01", calendar="360_day"),
    "time is missing": CUBE.assign_coords(time=CUBE.time.where([True, False, True])),
    "two maps for the same time, 2011-02-15T06:30:00": CUBE.isel(time=[0, 1, 0]),
    "no latitude and longitude": CUBE.drop_vars(["lat", "lon"]),
    "like radians, but does not say": along("lon", "lon", np.radians(b.LON)),
    "like radians or sines": along("lat", "lat", np.sin(np.radians(b.LAT))),
    "beyond ±90°": along("lat", "lat", 90 - b.LAT),
    "could be latitude or colatitude": along("lat", "theta", np.linspace(10, 80, 90)),
    "several variables could be the maps: euv, mask": xr.Dataset({"euv": CUBE, "mask": CUBE}),
    "member and time": CUBE.expand_dims(member=2),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faults_are_named_with_their_input(saved, cause):
    with pytest.raises(InputError, match=f"(maps.nc|the Data).*{cause}"):
        read_maps(saved(FAULTS[cause]))


def test_a_variable_is_chosen_in_any_case(saved):
    both = saved(xr.Dataset({"Euv": CUBE + 7, "mask": CUBE}))
    assert read_maps(both, "euv").min() == 7
    with pytest.raises(InputError, match="Choose from: Euv, mask"):
        read_maps(both, "holes")


def test_the_layout_is_the_inputs_own(saved):
    given = CUBE.isel(time=[2, 0, 1], lat=slice(None, None, -1)).transpose("lat", "lon", "time")
    opened = open_series(saved(given), ReadSettings())
    assert opened.layout.dims == ("lat", "lon", "time")
    assert list(opened.layout.lat) == list(given.lat)
    assert list(opened.positions) == [1, 2, 0]


def test_only_a_seam_at_360_keeps_its_second_column():
    assert read_maps(b.cube(lon=np.arange(0.0, 361, 2))).lon[-1] == 360
    assert list(read_maps(b.cube(lon=np.arange(-180.0, 181, 2))).lon) == list(range(0, 360, 2))


def test_files_of_one_map_each_make_a_series(tmp_path):
    for frame, name in enumerate("cab"):
        b.netcdf(tmp_path / f"{name}.nc", CUBE[frame])
    xr.testing.assert_equal(read_maps(tmp_path), CUBE)


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize(
    "encoding",
    [
        {"dtype": "i1", "_FillValue": -1},
        {"dtype": "f4", "_FillValue": -999.9},
        {"dtype": "i2", "missing_value": 99, "scale_factor": 0.25, "add_offset": -3.0},
        {"dtype": "i1", "_FillValue": -1, "_Unsigned": "true", "scale_factor": 1 / 128},
    ],
)
def test_fill_values_and_packing_are_undone(tmp_path, engine, encoding):
    given = CUBE.where(CUBE.lat < 60)
    xr.testing.assert_equal(read_maps(b.netcdf(tmp_path / "maps.nc", given, engine, **encoding)), given)


def test_an_integer_mask_keeps_its_type_and_fill(tmp_path):
    path = b.netcdf(tmp_path / "maps.nc", CUBE.where(CUBE.lat < 60), dtype="i1", _FillValue=-1)
    block = next(open_series(path, ReadSettings()).batches()).load()
    assert (block.values.dtype, block.fill) == (np.int8, -1)


@pytest.mark.parametrize(
    ("settings", "attrs", "expected"),
    [
        ({}, {}, [-1, 0, 1, 6]),
        ({"values": "Signed"}, {}, [-1, 0, 1, 6]),
        ({"values": "mask"}, {}, [np.nan, 0, 1, 6]),
        ({"values": 6, "fill": -1}, {}, [np.nan, 0, 0, 1]),
        ({"fill": 6}, {"_FillValue": -1}, [np.nan, 0, 1, np.nan]),
        ({}, {"valid_range": [0, 1]}, [np.nan, 0, 1, np.nan]),
    ],
)
def test_what_the_numbers_mean(settings, attrs, expected):
    given = CUBE[:1, :2, :4].copy(data=np.broadcast_to([-1, 0, 1, 6], (1, 2, 4))).assign_attrs(attrs)
    np.testing.assert_array_equal(read_maps(given, settings=settings)[0, 0], expected)


def test_a_mask_made_from_brightness_is_a_mask_despite_its_attributes():
    euv = read_maps(100 - 80.0 * CUBE, values="brightness", settings={"scale": "linear"})
    assert read_maps(euv).attrs == {"meaning": "brightness", "scale": "linear"}
    assert read_maps((euv < 50).where(euv.lat < 60).assign_attrs(euv.attrs)).attrs == {"meaning": "mask"}


def test_a_meaning_that_arithmetic_carried_along_gives_way_to_the_numbers():
    mask = read_maps(CUBE, values="mask")
    assert "meaning" not in read_maps(mask.copy(data=-mask.values)).attrs
    assert detect_holes(mask.copy(data=100 - 80 * mask.values), "linear").sum() > 0.9 * CUBE.sum()
    (batch,) = b.with_magnetograms(mask, ReadSettings(), br=xr.full_like(mask, 5)).batches()
    assert batch.load().fields[0].min() == 5
    assert read_maps(xr.ones_like(CUBE).assign_attrs(units="G")).meaning == "field"
    with pytest.raises(InputError, match="holds mask values"):
        detect_holes(mask, "linear")


def test_times_with_a_zone_become_utc():
    local = CUBE.indexes["time"].tz_localize("UTC").tz_convert("Etc/GMT-2")
    xr.testing.assert_equal(read_maps(CUBE.assign_coords(time=local)), CUBE)


def test_a_single_map_beside_the_stack_is_no_candidate(saved):
    assert read_maps(saved(xr.Dataset({"area": CUBE[0].drop_vars("time"), "mask": CUBE}))).name == "mask"


def test_coordinates_along_time_are_kept(saved):
    given = CUBE.assign_coords(earth_lon=("time", [3.0, 2, 1])).isel(time=[1, 2, 0])
    assert list(read_maps(saved(given)).earth_lon) == [3, 2, 1]


def test_a_stonyhurst_window_lands_on_the_carrington_longitudes_of_each_time():
    window, times = np.arange(-89.0, 90, 2), np.datetime64(b.TIME) + np.array([0, 2], "timedelta64[D]")
    masks = [b.scene(b.LAT, window + sun.L0(str(time)).deg) for time in times]
    found = read_maps(xr.DataArray(masks, {"time": times, "lat": b.LAT, "stonyhurst_lon": window}))
    assert max(map(b.mismatch, found)) < 0.07
    assert found.isnull().mean() == 0.5


def test_batches_of_an_array_are_views_that_travel_alone(monkeypatch):
    monkeypatch.setattr(series, "BATCH_PIXELS", 4 * CUBE[0].size)
    given = b.cube(30)
    batches = list(open_series(given, ReadSettings()).batches(np.arange(30) >= 5))
    assert [len(batch.times) for batch in batches] == [3, 4, 4, 4, 4, 4, 2]
    assert all(np.shares_memory(batch.load().values, given.values) for batch in batches)
    assert len(pickle.dumps(batches[1])) < given.nbytes / 4


@pytest.mark.parametrize("chunk", [1, 3, 11, 30])
@pytest.mark.parametrize("order", [range(30), range(29, -1, -1), np.random.default_rng(0).permutation(30)])
def test_any_chunking_along_time_reads_the_same(tmp_path, monkeypatch, chunk, order):
    for module in (series, hdf5):
        monkeypatch.setattr(module, "BATCH_PIXELS", 4 * CUBE[0].size)
    monkeypatch.setattr(hdf5, "SLAB_BYTES", 7 * CUBE[0].size)
    given = b.cube(30)
    path = b.netcdf(tmp_path / "maps.nc", given.isel(time=list(order)), zlib=True, chunksizes=(chunk, 45, 60))
    xr.testing.assert_equal(read_maps(path), given)


def test_a_long_series_is_read_only_where_it_is_indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(maps, "LAZY_PIXELS", 0)
    paths = [b.netcdf(tmp_path / f"{frame}.nc", CUBE[frame]) for frame in range(3)]
    lazy = read_maps(paths)
    paths[1].unlink()
    xr.testing.assert_equal(lazy[::2], CUBE[::2])
    xr.testing.assert_equal(read_maps(lazy[2]), CUBE[2:])
    with pytest.raises(InputError, match=r"1\.nc: the file does not exist"):
        lazy.load()


@pytest.mark.parametrize(("shape", "cause"), [((1, 10**6, 10**6), "too large"), ((10**10, 4, 4), "too many")])
def test_an_absurd_size_is_refused_from_the_header(tmp_path, shape, cause):
    with h5netcdf.File(tmp_path / "huge.nc", "w") as file:
        file.dimensions = dict(zip(CUBE.dims, shape, strict=True))
        for dim in CUBE.dims:
            file.create_variable(dim, (dim,), "f8", chunks=(1,))
        file.create_variable("mask", CUBE.dims, "u1", chunks=(1, 4, 4))
    with pytest.raises(InputError, match=f"huge.nc: .*{cause}"):
        read_maps(tmp_path / "huge.nc")


def test_plain_hdf5_is_read_by_the_lengths_of_its_coordinates(tmp_path):
    with h5py.File(tmp_path / "plain.h5", "w") as file:
        file.update(holes=CUBE.values[0].T, lat=b.LAT, lon=b.LON)
        file.attrs["time"] = b.TIME
    xr.testing.assert_equal(read_maps(tmp_path / "plain.h5"), CUBE[:1])


def test_netcdf4_needs_no_astronomy_library(tmp_path):
    script = (
        "import sys; from keeptrack.holes.readers import ReadSettings, open_series;"
        "next(open_series(sys.argv[1], ReadSettings()).batches()).load();"
        "print(*{'astropy', 'sunpy'} & sys.modules.keys())"
    )
    line = [sys.executable, "-c", script, b.netcdf(tmp_path / "maps.nc")]
    assert subprocess.run(line, capture_output=True, text=True, check=True).stdout == "\n"


def test_detection_centres_earths_view_on_stonyhurst_longitude_zero():
    lat, lon = np.arange(-89.0, 90, 2), np.arange(-179.0, 180, 2)
    times = np.array(["2011-01-20", "2011-01-27", "2011-02-03"], "datetime64[ns]")
    brightness = np.random.default_rng(0).normal(100, 5, (3, len(lat), len(lon)))
    brightness[:, np.hypot(lat[:, None], lon) < 15] = 20
    given = xr.DataArray(brightness, {"time": times, "lat": lat, "stonyhurst_lon": lon})
    equator = detect_holes(given, "linear", view="earth").sel(lat=1)
    assert (equator.notnull() == (abs(equator.stonyhurst_lon) < 90)).all()
    assert (equator.sel(stonyhurst_lon=1) == 1).all()
    assert detect_holes(given[0].drop_vars("time"), "linear").notnull().all()
    with pytest.raises(InputError, match="time"):
        detect_holes(given[0].drop_vars("time"), "linear", view="earth")
