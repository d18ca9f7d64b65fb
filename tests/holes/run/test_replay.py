"""Retracking and removal give the tables of a direct run, from the catalogue alone."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.methods.registry import METHODS
from tests.holes.scenes import (
    assert_same_tables,
    brightness,
    caps,
    from_earth,
    ids_by_frame,
    magnetograms,
    restless,
    stack,
    write_each,
)

MAPS = restless(1, 14)
INPUTS = {
    "masks": (from_earth(MAPS, 100), {"br": magnetograms(MAPS)}),
    "signed": (MAPS * np.sign(MAPS.lat), {"values": "signed"}),
    "euv": (brightness(MAPS), {"br": magnetograms(MAPS), "detect": True, "scale": "linear"}),
}
each_method = pytest.mark.parametrize("method", METHODS)

pytestmark = pytest.mark.usefixtures("near_checkpoints")


@each_method
@pytest.mark.parametrize("kind", INPUTS)
def test_retracking_equals_a_direct_run(method, kind):
    (maps, options), (other,) = INPUTS[kind], set(METHODS) - {method}
    stored = kt.track_holes(maps, other, min_area_sr=0.1, **options)
    again = kt.retrack(stored, method=method, min_area_sr=0.001)
    direct = kt.track_holes(maps, method, min_area_sr=0.001, **options)
    assert_same_tables(again, direct)
    assert again.labels().equals(direct.labels())
    assert (again.method, again.settings) == (method, direct.settings)


def test_the_command_needs_no_input_and_its_catalogue_carries_on(path, tmp_path, command):
    files = write_each(MAPS[:9], tmp_path / "maps")
    kt.track_holes(files, output=path)
    for file in files:
        file.unlink()
    before = path.read_bytes()
    (tmp_path / "long.toml").write_text("window_days = 20")
    options = ("--method", "published", "--config", "long.toml")
    assert command("holes", "retrack", path, "-o", "other.sqlite", *options).returncode == 0
    assert path.read_bytes() == before
    carried_on = kt.track_holes(MAPS[9:], output=tmp_path / "other.sqlite")
    assert_same_tables(carried_on, kt.track_holes(MAPS, "published", window_days=20))


def test_a_part_is_retracked_as_if_there_were_no_other_maps():
    part = kt.track_holes(MAPS).during(MAPS.time[3], MAPS.time[9])
    assert_same_tables(kt.retrack(part), kt.track_holes(MAPS[3:10]))


@pytest.mark.parametrize("setting", [{"hole_threshold": 0.2}, {"seed_depth": 4}, {"grid": "90x45"}])
def test_a_setting_that_needs_the_inputs_is_refused(setting, path):
    with pytest.raises(kt.InputError, match=f"{next(iter(setting))} = .*needs the input files"):
        kt.retrack(kt.track_holes(MAPS[:2]), path, **setting)
    assert not list(path.parent.iterdir())


@each_method
@pytest.mark.parametrize("removed", [0, 5, 8, 13])
def test_after_a_removal_the_tables_are_those_of_a_run_without_the_map(method, removed, path):
    kt.track_holes(MAPS, method, output=path)
    with kt.HoleTracker(path) as tracker:
        tracker.remove(MAPS.time[removed])
        assert_same_tables(tracker.catalogue, kt.track_holes(MAPS.drop_isel(time=removed), method))
        tracker.add(MAPS, insert_late=True)
        assert_same_tables(tracker.catalogue, kt.track_holes(MAPS, method))


def test_a_misdated_map_is_removed_as_the_refusal_says_and_stays_out(path, tmp_path, command):
    files = write_each(MAPS[:6], tmp_path / "maps")
    MAPS[:1].assign_coords(time=[np.datetime64("2105-03-04T05:06:07")]).to_netcdf(files[0])
    kt.track_holes(files[:3], output=path)
    refusal = command("holes", "track", "maps", "-o", path.name).stderr
    advice = refusal.split("`keeptrack ")[1].split("`")[0]
    assert command(*advice.split()).returncode == 0
    for _ in range(2):
        assert "was removed" in command("holes", "track", "maps", "-o", path.name).stderr
        files[0].touch()
    daily, direct = kt.open_catalogue(path), kt.track_holes(files[1:])
    assert_same_tables(daily, direct)
    pd.testing.assert_frame_equal(daily.frames, direct.frames)
    assert len(kt.track_holes(files[0], output=path, insert_late=True)) == 6


def test_a_removal_names_one_map():
    with kt.HoleTracker() as tracker:
        tracker.add(stack([caps((0, 100, 12))] * 3, [0, 0.5, 1.25]))
        with pytest.raises(kt.InputError, match="2 maps for 2020-01-01"):
            tracker.remove("2020-01-01")
        with pytest.raises(kt.InputError, match=r"no map .* 2020-01-01T12:00:00 and 2020-01-02T06:00:00"):
            tracker.remove("2020-01-01 13:00")
        for time in ("2020-01-02", "2020-01-01 00:00", "2020-01-01"):
            tracker.remove(time)
        assert len(tracker.catalogue) == 0
        assert tracker.add(MAPS).added == len(MAPS)
    assert_same_tables(tracker.catalogue, kt.track_holes(MAPS))


@pytest.mark.parametrize(
    "damage",
    ["DELETE FROM memories", "UPDATE memories SET revision = -1", "UPDATE memories SET memory = x'00'"],
)
def test_a_lost_memory_is_rebuilt_with_the_ids_held(path, damage):
    maps = stack([caps((0, 100, 12))] * 3 + [caps((0, 100, 12), (40, 300, 9))] * 7)
    before = kt.track_holes(maps[:7], output=path).regions
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(damage)
    after = kt.track_holes(maps, output=path)
    assert after.regions[: len(before)].equals(before)
    assert ids_by_frame(after)[-1] == [1, 2]


def test_a_tracker_takes_the_stored_method_and_settings(path, tmp_path):
    MAPS.to_dataset().assign(other=~MAPS).to_netcdf(tmp_path / "maps.nc")
    kt.track_holes(MAPS[:5], "published", output=path, window_days=2, variable="mask")
    with kt.HoleTracker(path) as tracker:
        tracker.add(tmp_path / "maps.nc")
    assert_same_tables(tracker.catalogue, kt.track_holes(MAPS, "published", window_days=2))


@pytest.mark.parametrize("given", ["folder", "glob", "every file"])
def test_a_removed_map_stays_out_until_it_is_named_itself(path, tmp_path, given):
    files = write_each(MAPS[:6], tmp_path / "maps")
    kt.track_holes(files[:3] + files[4:], output=path)
    inputs = {"folder": tmp_path / "maps", "glob": tmp_path / "maps" / "*.nc", "every file": files}[given]
    with kt.HoleTracker(path) as tracker:
        tracker.remove(MAPS.time[1])
        for added in (1, 0):
            update = tracker.add(inputs, insert_late=True)
            assert (update.added, "was removed" in update.skipped[0][1]) == (added, True)
            files[1].touch()
        assert_same_tables(tracker.catalogue, kt.track_holes(MAPS[[0, 2, 3, 4, 5]]))
        assert tracker.add(files[1], insert_late=True).skipped == []
        assert_same_tables(tracker.catalogue, kt.track_holes(MAPS[:6]))


def test_a_cube_that_brings_a_late_map_does_not_bring_back_a_removed_one():
    with kt.HoleTracker() as tracker:
        tracker.add(MAPS.drop_isel(time=3))
        tracker.remove(MAPS.time[1])
        tracker.add(MAPS, insert_late=True)
    np.testing.assert_array_equal(tracker.catalogue.times, MAPS.time.drop_isel(time=1))


def test_a_map_is_removed_by_its_minute():
    seconds = np.array([43_177, 43_200, 43_230, 43_270, 43_280])
    with kt.HoleTracker() as tracker:
        tracker.add(stack([caps((0, 100, 12))] * 5, seconds / 86_400))
        for minute in ("11:59", "12:00", "12:00"):
            tracker.remove(f"2020-01-01 {minute}")
        with pytest.raises(kt.InputError, match="2 maps for 2020-01-01 12:01"):
            tracker.remove("2020-01-01 12:01")
        with pytest.raises(kt.InputError, match="no map"):
            tracker.remove("2020-01-01 12:01:00")


def test_a_long_replay_shows_progress_serves_readers_and_ends_with_a_summary(path, monkeypatch):
    monkeypatch.setattr("keeptrack.holes.run.revising.replay.MAPS_AT_ONCE", 8)
    newcomers = [caps((day % 3 * 30 - 30, day // 3 * 35, 6)) for day in range(30)]
    kt.track_holes(stack(newcomers), "published", output=path)
    seen = []

    def read_meanwhile(done, total):
        with closing(sqlite3.connect(path, timeout=0)) as reader:
            seen.append((done, total, *reader.execute("SELECT count(*) FROM frames").fetchone()))

    with kt.HoleTracker(path) as tracker:
        tracker._output.database.rows("PRAGMA cache_size = 1")  # As if the catalogue were very large.
        update = tracker.remove("2020-01-01", progress=read_meanwhile)
    assert seen == [(done, 29, 30) for done in (8, 16, 24, 29)]
    *listed, summary = update.describe_replay().splitlines()
    assert (len(update.changed), len(listed), "29 regions of 29 holes" in summary) == (29, 11, True)
