"""Folders, lists, stated coordinates, unreadable files and changing grids."""

import numpy as np
import pytest
import xarray as xr
from PIL import Image

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import ReadSettings, open_series, read_maps
from keeptrack.holes.readers.series import make_series
from tests.holes.readers import builders as b

CUBE = b.cube(4)
UNTIMED = b.without(b.STATED, "time")


@pytest.fixture
def folder(tmp_path):
    for frame in range(4):
        b.netcdf(tmp_path / f"map{5 * frame}.nc", CUBE[frame])
    return tmp_path


def test_stray_files_do_no_harm_however_the_folder_is_named(folder):
    for name in ("README", "notes.txt", ".DS_Store", "._map0.nc", "map20.nc.part", "run.sqlite"):
        (folder / name).write_text("Not a map")
    (folder / "plots").mkdir()
    b.png(folder / "preview.png")
    b.png(folder / "plots" / "frame.png")
    for given in (
        folder,
        folder / "*",
        str(folder / "map*.nc"),
        list(folder.iterdir()),
        folder.glob("m*.nc"),
    ):
        xr.testing.assert_equal(read_maps(given), CUBE)


def test_a_folder_of_folders_is_searched(tmp_path):
    for frame in range(4):
        (tmp_path / str(frame)).mkdir()
        b.netcdf(tmp_path / str(frame) / "map.nc", CUBE[frame])
    xr.testing.assert_equal(read_maps(tmp_path), CUBE)


@pytest.mark.parametrize(
    ("name", "cause"), [("", "holds no maps"), ("*.fits", "no map matches"), ("a.nc", "does not exist")]
)
def test_nothing_to_read_is_an_error(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_maps(tmp_path / name)


def test_an_unreadable_file_is_refused_or_skipped(folder):
    (folder / "map10.nc").write_text("Not found")
    with pytest.raises(InputError, match=r"map10\.nc"):
        read_maps(folder)

    series = open_series(folder, ReadSettings(skip_unreadable=True))
    assert len(series.times) == 3
    assert [name for name, _ in series.skipped] == [str(folder / "map10.nc")]


def test_an_unreadable_first_file_raises_at_once(folder):
    (folder / "map0.nc").write_bytes(b"")
    with pytest.raises(InputError, match=r"map0\.nc"):
        open_series(folder, ReadSettings())


def test_a_missing_scale_is_an_error_even_when_skipping(folder):
    with pytest.raises(InputError, match="--scale"):
        open_series(folder, ReadSettings(detect=True, skip_unreadable=True))


def test_two_files_for_one_time_are_both_named(folder):
    b.netcdf(folder / "again.nc", CUBE[1])
    with pytest.raises(InputError, match=r"again\.nc and .*map5\.nc: there are two maps"):
        read_maps(folder)


def test_maps_on_other_grids_are_put_on_the_earliest(tmp_path):
    b.wsa(tmp_path / "z-first.fits", left=172.0)
    values, header = b.gong_map()
    b.write_fits(tmp_path / "sine.fits", values / 5, header | {"DATE-OBS": "2011-02-16"})
    finer = b.cube(1, np.arange(-90.0, 91), np.arange(-180.0, 181))
    b.netcdf(tmp_path / "finer.nc", finer.assign_coords(time=[np.datetime64("2011-02-17")]))
    found = read_maps(tmp_path)
    assert found.shape == (3, 90, 180)
    assert set(np.unique(found)) == {0, 1}
    assert max(map(b.mismatch, found)) < 0.08


def test_a_later_run_lands_on_the_layout_that_it_is_given():
    first = open_series(CUBE[:1].roll(lon=7, roll_coords=True), ReadSettings())
    later = open_series(CUBE[1:], ReadSettings())
    (batch,) = make_series(later.maps, later.settings, None, onto=first.layout).batches()
    np.testing.assert_array_equal(batch.load().values, CUBE[1:].roll(lon=7))


def test_a_partial_first_map_does_not_silently_crop_the_rest():
    parts = [CUBE[:1].sel(lon=slice(0, 100)), CUBE[1:]]
    with pytest.raises(InputError, match="--grid"):
        read_maps(parts)
    found = read_maps(parts, settings={"grid": "180x90"})
    xr.testing.assert_equal(found, CUBE.where((CUBE.lon < 100) | (CUBE.time > CUBE.time[0])))


@pytest.mark.parametrize(
    "text",
    [
        "file,time\n0.npy,2011-02-15T06:30:00\n1.npy,2011-02-15 07:30\n",
        "0.npy   2011-02-15 06:30\n1.npy   2011-02-15 07:30\n",
        "0.npy,2011-02-15T06:30:00Z\n1.npy,2011-02-15T08:30:00+01:00\n",
        "\ufeffMy maps\r\n\r\nTime (UTC);File name\r\n15.02.2011 07:30;1.npy\r\n15.02.2011 06:30;0.npy\r\n",
        "path\tdate\ttime\tnote\n0.npy\t2/15/2011\t6:30 AM\tfine\n.\\1.npy\t2/15/2011\t7:30 AM\t\n",
    ],
)
def test_a_list_gives_files_their_times(tmp_path, text):
    for frame in range(2):
        np.save(tmp_path / f"{frame}.npy", CUBE.values[frame])
    (tmp_path / "list.csv").write_text(text, encoding="utf-8")
    xr.testing.assert_equal(read_maps(tmp_path / "list.csv", settings=UNTIMED), CUBE[:2])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.npy,01/02/2011", "line 2: '01/02/2011' could be day/month or month/day"),
        ("a.npy,soon", "line 2: 'soon' cannot be read as a time"),
        ("a.npy,", "a.npy: it states no time"),
        ("b.npy,2011-01-01", "b.npy: the file does not exist"),
        ("a.npy,2011-01-01\na.npy,2011-01-02", "a second time"),
    ],
)
def test_a_faulty_list_is_refused(tmp_path, rows, cause):
    b.numpy_file(tmp_path / "a.npy")
    (tmp_path / "list.csv").write_text(f"file,time\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_maps(tmp_path / "list.csv", settings=UNTIMED)


@pytest.mark.parametrize(
    ("left_out", "cause"),
    [("time", "--time"), ("lat_range", "--lat-range"), ("cadence_hours", "--cadence-hours")],
)
def test_a_bare_cube_needs_everything_stated(left_out, cause):
    stated = {**b.STATED, "cadence_hours": 1}
    xr.testing.assert_equal(read_maps(CUBE.values, settings=stated), CUBE)
    with pytest.raises(InputError, match=cause):
        read_maps(CUBE.values, settings=b.without(stated, left_out))


def test_stated_rows_may_be_nodes_in_sine_latitude():
    stated = {**b.STATED, "lat_spacing": "sine", "range_marks": "centres"}
    found = read_maps(np.zeros((5, 3)), settings=stated)
    np.testing.assert_allclose(found.lat, [-90, -30, 0, 30, 90])
    assert list(found.lon) == [0, 180, 360]


@pytest.mark.parametrize("mode", ["1", "P", "RGB", "RGBA"])
def test_a_grey_picture_reads_alike_in_every_mode(tmp_path, mode):
    found = read_maps(b.png(tmp_path / "map.png", mode), settings={**b.STATED, "lat_range": "90,-90"})
    assert b.mismatch(found[0]) == 0


def test_transparency_is_unobserved_and_colour_is_refused(tmp_path):
    Image.new("RGBA", (8, 4), (255, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.new("RGB", (8, 4), "red").save(tmp_path / "red.png")
    assert read_maps(tmp_path / "clear.png", settings=b.STATED).isnull().all()
    with pytest.raises(InputError, match="in colour"):
        read_maps(tmp_path / "red.png", settings=b.STATED)


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.full((2, 2), None))
    with pytest.raises(InputError, match=r"objects\.npy"):
        read_maps(tmp_path / "objects.npy", settings=b.STATED)


@pytest.mark.parametrize(
    "settings",
    [{"values": "holes"}, {"grid": "1x1"}, {"lon_range": (0, 720)}, {"time": "1/2/2011"}, {"grow_depth": 5}],
)
def test_impossible_settings_are_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        ReadSettings.load(settings)


def test_settings_survive_json():
    settings = ReadSettings.load({**b.STATED, "values": "Class:6", "grid": "360x180", "realisation": 3})
    assert ReadSettings.model_validate_json(settings.model_dump_json()) == settings
