"""Adding to a catalogue gives what one long run gives, or is refused with the file untouched."""

import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.methods.registry import METHODS
from tests.holes.scenes import assert_same_tables, caps, from_earth, restless, stack, write_each

MAPS = restless(1, 14)
each_method = pytest.mark.parametrize("method", METHODS)


@contextmanager
def refused(path, message):
    before = path.read_bytes()
    with pytest.raises(kt.InputError, match=message):
        yield
    assert path.read_bytes() == before


@each_method
@pytest.mark.parametrize("maps", [MAPS, from_earth(MAPS)], ids=["whole", "from Earth"])
def test_a_daily_run_equals_one_long_run(method, maps, path):
    for count in range(1, len(maps) + 1):
        catalogue = kt.track_holes(maps[max(count - 3, 0) : count], method, output=path)
    assert_same_tables(catalogue, kt.track_holes(maps, method))
    assert [file.name for file in path.parent.iterdir()] == ["run.sqlite"]


@each_method
def test_a_tracker_takes_one_map_at_a_time(method):
    with kt.HoleTracker(method=method) as tracker:
        for frame in MAPS:
            assert tracker.add(frame).added == 1
            assert tracker.catalogue.times[-1] == frame.time
    assert_same_tables(tracker.catalogue, kt.track_holes(MAPS, method))
    with pytest.raises(kt.InputError, match="closed"):
        tracker.add(MAPS)


def test_the_same_files_again_change_no_byte(path, tmp_path):
    files = write_each(MAPS[:4], tmp_path / "maps")
    kt.track_holes(files, output=path)
    before = path.read_bytes()
    files[1].touch()
    with kt.HoleTracker(path) as tracker:
        update = tracker.add(files)
    assert (update.added, update.already_stored, path.read_bytes()) == (0, 4, before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "published"}, "method = 'persistent', not 'published'"),
        ({"memory_days": 9}, "memory_days = 6.0, not 9.0"),
    ],
)
def test_other_settings_are_refused(path, options, message):
    kt.track_holes(MAPS[:5], output=path)
    with refused(path, message):
        kt.track_holes(MAPS, output=path, **options)


def test_one_changed_pixel_is_refused(path, tmp_path):
    kt.track_holes(write_each(MAPS[:3], tmp_path / "maps"), output=path)
    changed = MAPS.copy()
    changed[1, 45, 0] = ~changed[1, 45, 0]
    with refused(path, "map001.nc.*differs"):
        kt.track_holes(write_each(changed, tmp_path / "maps"), output=path)


def test_an_older_map_is_refused(path):
    kt.track_holes(MAPS[[0, 2]], output=path)
    with refused(path, "older than the last.*--insert-late"):
        kt.track_holes(MAPS, output=path)


@each_method
@pytest.mark.parametrize("late", [[0], [7], [5, 6, 9, 13]])
def test_late_maps_give_the_whole_run_and_say_what_changed(method, late, path, near_checkpoints):
    stale = kt.track_holes(MAPS.drop_isel(time=late), method, output=path)
    before = stale.regions
    with kt.HoleTracker(path, method) as tracker:
        changed = tracker.add(MAPS[late], insert_late=True).changed
        after = tracker.catalogue
    assert_same_tables(after, kt.track_holes(MAPS, method))
    np.testing.assert_array_equal(after.labels(), kt.track_holes(MAPS, method).labels())
    # Where holes touch, a late map may also move the cut between them. Compare the regions that stay.
    both = after.regions.merge(before, on=["time", "lat", "lon"], suffixes=("", "_before"))
    listed = changed.loc[changed["region"].isin(both["region"]), ["region", "old_id", "id"]]
    renamed = both.loc[both["id"] != both["id_before"], ["region", "id_before", "id"]]
    assert listed.values.tolist() == renamed.values.tolist()
    with pytest.raises(kt.InputError, match="Open it again"):
        stale.labels().load()


def test_a_second_writer_is_refused_and_a_reader_is_not(path, command):
    MAPS.to_netcdf(path.parent / "maps.nc", engine="h5netcdf")
    with kt.HoleTracker(path) as tracker:
        tracker.add(MAPS[:4])
        reader = kt.open_catalogue(path)
        for extra in ((), ("--overwrite",)):
            result = command("holes", "track", "maps.nc", "-o", path, *extra)
            assert (result.returncode, "another run is writing" in result.stderr) == (2, True)
        with pytest.raises(kt.InputError, match="another run"):
            kt.HoleTracker(path)
        tracker.add(MAPS[4:])
    assert_same_tables(reader, kt.track_holes(MAPS[:4]))


@pytest.mark.parametrize("content", [b"", b"precious notes", b"x" * 5000])
def test_another_file_is_refused_unless_overwritten(path, content):
    path.write_bytes(content)
    with refused(path, "not a keeptrack catalogue"):
        kt.track_holes(MAPS, output=path)
    with refused(path, "brightness"):
        kt.track_holes(MAPS * 100.5, output=path, overwrite=True)
    assert len(kt.track_holes(MAPS, output=path, overwrite=True)) == len(MAPS)


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version", "newer"), ("application_id", "not a keeptrack")]
)
def test_a_newer_or_foreign_database_is_refused(path, pragma, message):
    kt.track_holes(MAPS[:2], output=path)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA {pragma} = 99")
    with refused(path, message):
        kt.track_holes(MAPS, output=path)
    with refused(path, message):
        kt.open_catalogue(path)


def test_an_unreadable_file_keeps_the_work_so_far(path, tmp_path):
    files = write_each(MAPS[:6], tmp_path / "maps")
    sound = files[3].read_bytes()
    files[3].write_bytes(sound[:200])
    with pytest.raises(kt.InputError, match=r"map003\.nc"):
        kt.track_holes(files, output=path)
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(MAPS[:3]))

    skipping = kt.track_holes(files, skip_unreadable=True)
    assert (len(skipping), skipping.skipped["input"].tolist()) == (5, [str(files[3])])
    files[3].write_bytes(sound)
    assert_same_tables(kt.track_holes(files, output=path), kt.track_holes(MAPS[:6]))


def test_a_damaged_chunk_costs_only_its_own_map(path, tmp_path):
    import h5py

    cube = tmp_path / "cube.nc"
    MAPS.astype("u1").to_netcdf(
        cube, engine="h5netcdf", encoding={"mask": {"zlib": True, "chunksizes": (1, 90, 180)}}
    )
    with h5py.File(cube, "a") as file:
        file["mask"].id.write_direct_chunk((9, 0, 0), b"not deflated")
    with pytest.raises(kt.InputError, match=r"cube\.nc"):
        kt.track_holes(cube, output=path)
    assert len(kt.open_catalogue(path)) == 9
    for _ in range(2):
        catalogue = kt.track_holes(cube, output=path, skip_unreadable=True)
        assert (len(catalogue), len(catalogue.skipped)) == (13, 1)


def test_a_new_grid_is_put_on_the_catalogue_s(path):
    maps = stack([caps((10, 100, 12))] * 2)
    kt.track_holes(maps[:1], output=path)
    catalogue = kt.track_holes(maps[1:, ::2, ::2].roll(lon=20, roll_coords=True), output=path)
    assert (catalogue.regions["id"].tolist(), catalogue.labels().shape) == ([1, 1], maps.shape)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "'persistent' or 'published'"),
        ({"windw_days": 3}, "unknown setting 'windw_days'.*window_days"),
        ({"settings": {"vote_threshold": 2}}, "vote_threshold = 2"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(kt.InputError, match=message):
        kt.track_holes(MAPS, **options)
