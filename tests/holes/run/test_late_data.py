"""Magnetograms and second views that arrive after their map end in the tables of one long run."""

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.run import detecting
from tests.holes.readers import builders as b
from tests.holes.scenes import assert_same_tables, brightness, caps, magnetograms, restless, stack, write_each

MASKS = stack(restless(1, 9).values)
EUV = brightness(stack([caps((20, 100 + day, 14), (-35, 250, 9 + day % 3)) for day in range(9)]))
FIELDS = magnetograms(MASKS)
DETECT = {"detect": True, "scale": "linear"}

pytestmark = pytest.mark.usefixtures("near_checkpoints")


def add(path, maps, br=None, **settings):
    with kt.HoleTracker(path, settings=settings) as tracker:
        return tracker.add(maps, br)


@pytest.mark.parametrize("delay", [1, 3])
@pytest.mark.parametrize(
    ("maps", "settings"),
    [(MASKS, {}), (MASKS, {"method": "published"}), (EUV, DETECT)],
    ids=["masks", "published", "euv"],
)
def test_late_magnetograms_end_as_one_long_run(path, tmp_path, maps, settings, delay):
    files, fields = write_each(maps, tmp_path / "maps"), write_each(FIELDS, tmp_path / "br")
    (tmp_path / "empty").mkdir()
    for day in range(1, len(files) + delay + 1):
        daily = kt.track_holes(
            files[:day], br=fields[: max(day - delay, 0)] or tmp_path / "empty", output=path, **settings
        )
    long_run = kt.track_holes(files, br=fields, **settings)
    assert_same_tables(daily, long_run)
    pd.testing.assert_frame_equal(daily.frames, long_run.frames)
    assert daily.regions["net_flux_mx"].notna().all()


def test_a_map_that_is_not_given_again_is_read_as_it_was_then(path, tmp_path):
    MASKS[:4].where(MASKS[:4], 7).to_dataset().assign(other=MASKS[:4]).to_netcdf(tmp_path / "first.nc")
    add(path, tmp_path / "first.nc", variable="mask", values="class:1")
    update = add(path, MASKS[4:], FIELDS)
    assert (update.added, update.completed, update.skipped) == (5, 4, [])
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(MASKS, br=FIELDS))


def test_maps_in_memory_are_completed_when_they_are_given_again():
    with kt.HoleTracker() as tracker:
        tracker.add(MASKS[:5])
        assert tracker.add(MASKS, FIELDS).completed == 5
        assert tracker.add(MASKS, FIELDS).changed is None
    assert_same_tables(tracker.catalogue, kt.track_holes(MASKS, br=FIELDS))


@pytest.mark.parametrize("fate", ["deleted", "rewritten"])
def test_a_map_whose_input_is_gone_stays_and_the_run_says_so(path, tmp_path, fate):
    files = write_each(MASKS[:3], tmp_path / "maps")
    before = kt.track_holes(files, output=path).regions
    files[1].unlink()
    if fate == "rewritten":
        (~MASKS[1:2]).to_netcdf(files[1])
    update = add(path, files[2], FIELDS[:3])
    ((name, reason),) = update.skipped
    assert (update.completed, "2020-01-02" in name, "stays as it is" in reason) == (2, True, True)
    after = kt.open_catalogue(path).regions
    assert after.groupby("frame")["net_flux_mx"].count().astype(bool).tolist() == [True, False, True]
    assert after.query("frame == 1")["area_sr"].sum() == pytest.approx(
        before.query("frame == 1")["area_sr"].sum(), rel=0.05
    )


def test_a_farther_magnetogram_replaces_none_and_a_revised_one_does(path, tmp_path):
    files, fields = write_each(MASKS[:4], tmp_path / "maps"), write_each(FIELDS[:4], tmp_path / "br")
    add(path, files, fields)
    before = path.read_bytes()
    for file in (*files, *fields):
        file.touch()
    assert add(path, files, fields[:1]).completed == add(path, files, fields).completed == 0
    assert path.read_bytes() == before
    revised = FIELDS[:4].where(FIELDS.time[:4] != FIELDS.time[2], -FIELDS[2])
    assert add(path, files, write_each(revised, tmp_path / "br")).completed == 1
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(files, br=revised))


def view(folder, spacecraft, day, minute):
    lon = {"A": 70.0, "B": -80.0}[spacecraft]
    when = {"DATE-OBS": f"2011-02-{15 + day}T06:{minute:02}:00"}
    header = b.disk_header(96, DETECTOR="EUVI", OBSRVTRY=spacecraft, HGLN_OBS=lon, **when)
    return b.write_fits(folder / f"{spacecraft}{day}.fits", b.disk_brightness(header), header)


@pytest.mark.parametrize("minute", [27, 30, 35])
@pytest.mark.parametrize("given", ["all", "only the new"])
def test_a_second_view_completes_its_map(path, tmp_path, minute, given):
    settings, so_far = {"detect": True, "grid": "180x90"}, []
    for day in range(3):
        new = [view(tmp_path, "A", day, 30), *([view(tmp_path, "B", day - 1, minute)] if day else [])]
        so_far += new
        update = add(path, so_far if given == "all" else new, **settings)
        assert (update.added, update.completed, update.skipped) == (1, min(day, 1), [])
    daily, long_run = kt.open_catalogue(path), kt.track_holes(so_far, **settings)
    assert_same_tables(daily, long_run)
    pd.testing.assert_frame_equal(daily.frames, long_run.frames)
    before = path.read_bytes()
    so_far[0].touch()
    assert (add(path, so_far, **settings).completed, path.read_bytes()) == (0, before)


def test_a_second_view_is_not_counted_twice_when_the_first_is_gone(path, tmp_path):
    first, second = view(tmp_path, "A", 0, 30), view(tmp_path, "B", 0, 33)
    add(path, first, detect=True, grid="180x90")
    moved = first.rename(tmp_path / "moved")
    update = add(path, second)
    assert (update.added, update.completed, "inputs are gone" in update.skipped[0][1]) == (0, 0, True)
    moved.rename(first)
    assert add(path, second).completed == 1
    assert kt.open_catalogue(path).skipped.empty


def test_the_daily_command_says_which_ids_late_data_changed(path, tmp_path, command):
    write_each(stack([caps((0, 100, 12))] * 2), tmp_path / "maps")
    fields = (FIELDS[:2] * 0 + np.array([5, -5])[:, None, None]).assign_attrs(units="G")
    write_each(fields[:1], tmp_path / "br")
    line = ("holes", "track", "maps", "--br", "br", "-o", path)
    assert command(*line).returncode == 0
    write_each(fields, tmp_path / "br")
    result = command(*line)
    assert "Completed 1 stored map" in result.stderr
    assert "1 became 2" in result.stdout


def test_only_new_files_are_opened_and_only_new_maps_detected(path, tmp_path, monkeypatch):
    cube, detected, find_holes = tmp_path / "euv.nc", [], detecting.find_holes
    EUV[:8].to_netcdf(cube)
    add(path, cube, **DETECT)
    EUV.to_netcdf(cube)
    monkeypatch.setattr(detecting, "find_holes", lambda *given: detected.append(1) or find_holes(*given))
    assert (add(path, cube, **DETECT).added, len(detected)) == (1, 1)
    monkeypatch.setattr("keeptrack.holes.readers.inputs.open_file", None)
    assert add(path, cube, **DETECT).already_stored == 9
    assert add(path, EUV.astype(float), **DETECT).already_stored == 9
    with pytest.raises(kt.InputError, match="has changed"):
        add(path, EUV.roll(lon=9), **DETECT)


REVISED = (-FIELDS[1:2]).assign_attrs(units="G")
WITH_REVISION = FIELDS[:3].where(FIELDS.time[:3] != FIELDS.time[1], -FIELDS[1])


@pytest.mark.parametrize("given", ["in memory", "in a file alone", "in a file that comes first"])
def test_a_revised_magnetogram_is_used(path, tmp_path, given):
    files, fields = write_each(MASKS[:3], tmp_path / "maps"), write_each(FIELDS[:3], tmp_path / "br")
    add(path, files, fields)
    REVISED.to_netcdf(new := tmp_path / "br" / "final.nc")
    br = {"in memory": REVISED, "in a file alone": new, "in a file that comes first": new.parent}[given]
    update = add(path, files, br)
    assert (update.completed, update.skipped) == (1, [])
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(files, br=WITH_REVISION))


def test_a_second_magnetogram_for_one_time_is_listed_as_unused_until_the_first_goes(path, tmp_path):
    files, fields = write_each(MASKS[:3], tmp_path / "maps"), write_each(FIELDS[:3], tmp_path / "br")
    add(path, files, fields)
    REVISED.to_netcdf(tmp_path / "br" / "revised.nc")
    for _ in range(2):
        update = add(path, files, tmp_path / "br")
        ((name, reason),) = update.skipped
        assert (update.completed, "revised.nc" in name, "map001.nc counts" in reason) == (0, True, True)
    fields[1].unlink()
    assert add(path, files, tmp_path / "br").completed == 1
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(files, br=WITH_REVISION))
    assert kt.open_catalogue(path).skipped.empty


def test_a_revised_magnetogram_for_a_map_that_was_in_memory_is_listed_as_unused():
    with kt.HoleTracker() as tracker:
        tracker.add(MASKS[:2], FIELDS[:2])
        update = tracker.add(MASKS[2:3], WITH_REVISION)
    ((name, reason),) = update.skipped
    assert (update.completed, "2020-01-02" in name, reason[:6]) == (0, True, "unused")


def test_a_correction_follows_a_map_to_which_a_second_view_gives_another_time(path, tmp_path):
    add(path, [view(tmp_path, "A", day, 30) for day in range(2)], detect=True, grid="180x90")
    with kt.HoleTracker(path) as tracker:
        tracker.separate(tracker.catalogue.history["id"][0], "2011-02-16")
        assert tracker.add(view(tmp_path, "B", 1, 27)).unapplied == []
        assert tracker.catalogue.corrections["time"][0] == tracker.catalogue.times[1]
