"""Catalogues that a release stored. Every later release must open them whole, and carry on from them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes import detection
from tests.holes.scenes import LON, caps, events_of, ids_by_frame, stack

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED_MAPS = 8


def scene():
    """What was tracked: a hole that splits, one that is born, and one that is hidden in the last two maps."""
    first, then = caps((0, 110, 26), (40, 330, 9)), caps((0, 100, 14), (0, 132, 8), (40, 330, 9), (-50, 0, 8))
    frames = [first] * 2 + [then] * 4 + [np.where((LON > 300) & (LON < 345), np.nan, then)] * 2 + [then]
    maps = stack(np.array(frames, float))
    return maps, (maps * 0 + 2).fillna(2).rename("br").assign_attrs(units="G")


EXPECTED = {
    "persistent": (
        [[1, 2]] * 2 + [[1, 1, 2, 3]] * 3 + [[1, 2, 3, 4]] + [[1, 3, 4]] * 2,
        [(2, "split", 1, 4), (2, "birth", 3, 0), (6, "hidden", 2, 0)],
    ),
    "published": (
        [[1, 2]] * 2 + [[1, 1, 2, 3]] * 4 + [[1, 1, 3]] * 2,
        [(2, "birth", 3, 0), (6, "death", 2, 0)],
    ),
}


@pytest.mark.parametrize("method", EXPECTED)
def test_format_1(method, tmp_path):
    path = shutil.copy(FIXTURES / f"{method}-format-1.sqlite", tmp_path)
    catalogue, (maps, br) = kt.open_catalogue(path), scene()
    assert (catalogue.method, catalogue.version, catalogue.settings.window_days) == (method, "0.1.0", 6)
    assert (ids_by_frame(catalogue), events_of(catalogue)) == EXPECTED[method]
    np.testing.assert_array_equal(catalogue.times, maps.time[:STORED_MAPS])
    np.testing.assert_array_equal(catalogue.labels() > 0, maps[:STORED_MAPS] == 1)
    np.testing.assert_array_equal(catalogue.observed(), maps[:STORED_MAPS].notnull())
    np.testing.assert_allclose(catalogue.regions["mean_field_g"], 2)
    assert catalogue.regions["area_sr"][0] == pytest.approx(
        2 * np.pi * (1 - np.cos(np.radians(26))), rel=0.02
    )
    assert catalogue.lineage(0, 2) == [0, 2]
    assert catalogue.explain(1, catalogue.times[1])[0].candidates["overlap"][0] == pytest.approx(1)

    carried_on = kt.track_holes(maps, method, br, path)
    assert ids_by_frame(carried_on)[-1] == EXPECTED[method][0][5]


@pytest.fixture(params=EXPECTED)
def old_path(request, tmp_path):
    return Path(shutil.copy(FIXTURES / f"{request.param}-format-1.sqlite", tmp_path))


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def stored_columns(regions):
    return regions[["time", "id", "reason", "area_sr", "lat", "lon", "net_flux_mx", "visible_fraction"]]


def test_format_1_is_upgraded_by_a_change_and_by_nothing_else(old_path):
    (maps, br), before = scene(), old_path.read_bytes()
    old = kt.open_catalogue(old_path)
    assert (old.settings.near_deg, len(old.tracks)) == (6, old.regions["id"].max())
    kt.retrack(old)
    kt.track_holes(maps[:STORED_MAPS], br=br, output=old_path)
    with pytest.raises(kt.InputError, match="brightness"):
        kt.track_holes(maps[STORED_MAPS:] * np.linspace(5.5, 90, 180), output=old_path)
    assert old_path.read_bytes() == before

    carried_on = kt.track_holes(maps, old.method, br, old_path, old.settings)
    assert (format_of(old_path), len(carried_on)) == (3, len(maps))
    assert stored_columns(carried_on.regions)[: len(old.regions)].equals(stored_columns(old.regions))
    kt.track_holes(maps, br=br, output=old_path, settings={"near_deg": 6})  # As the same file would.
    with pytest.raises(kt.InputError, match="unknown setting 'near_deg'"):
        kt.track_holes(maps, br=br, output=old_path, near_deg=6)


def test_late_data_for_format_1_is_listed_as_unused(old_path):
    (maps, br), old = scene(), kt.open_catalogue(old_path)
    with closing(sqlite3.connect(old_path)) as connection, connection:
        connection.execute("UPDATE frames SET magnetogram = NULL, magnetogram_time_ns = NULL WHERE frame = 3")
    after = kt.track_holes(maps, br=br * 3, output=old_path)
    assert stored_columns(after.regions)[: len(old.regions)].equals(stored_columns(old.regions))
    ((name, reason),) = after.skipped.values
    assert ("2020-01-04" in name, "unused" in reason, "format 1" in reason) == (True, True, True)


@pytest.mark.parametrize("frame", [0, 2, 7])
def test_maps_of_format_1_keep_their_solution_through_every_replay(old_path, frame):
    (maps, br), old = scene(), kt.open_catalogue(old_path)
    kept = stored_columns(old.regions.query("frame != @frame")).reset_index(drop=True)
    late = maps[3:4].assign_coords(time=maps.time[3:4] + np.timedelta64(12, "h"))
    with kt.HoleTracker(old_path) as tracker:
        tracker.add(maps, br)
        tracker.remove(maps.time[frame])
        tracker.add(late, insert_late=True)
        catalogue = tracker.catalogue
    regions, links = catalogue.regions, catalogue.links
    assert stored_columns(regions[regions["time"].isin(old.times)]).reset_index(drop=True).equals(kept)
    assert set(regions.loc[regions["time"] == late.time.values[0], "id"]) >= {1, 2, 3}
    assert set(ids_by_frame(catalogue)[-1]) == set(EXPECTED[old.method][0][5])
    assert (regions["frame"][links["source"]].values < regions["frame"][links["target"]].values).all()
    assert catalogue.explain(2, old.times[5])[0].candidates.loc[0, ["id", "verdict"]].tolist() == [
        2,
        "chosen",
    ]
    births = catalogue.events.query("kind == 'birth'")
    assert births[["time", "id"]].values.tolist() == [[old.times[3 if frame == 2 else 2], 3]]


def test_retracking_format_1_uses_its_regions_and_says_so(old_path, caplog):
    apart = kt.retrack(old_path, method="published")
    assert "only their stored regions" in caplog.text
    assert ids_by_frame(apart) == EXPECTED["published"][0]
    np.testing.assert_allclose(kt.retrack(apart).regions["mean_field_g"], 2)
    together = kt.retrack(old_path, method="published", widen_lon_deg=12).regions.query("frame == 3")
    assert together.sort_values("area_sr")["net_flux_mx"].isna().tolist() == [False, False, True]


def bright_scene():
    """Brightness of three steady holes, of which the last is born in the third map."""
    first = caps((0, 110, 20), (40, 330, 12))
    masks = stack([first] * 2 + [first | caps((-45, 20, 12))] * 7)
    return (200 - 150.0 * masks).rename("euv"), (masks * 0 + 2.0).rename("br").assign_attrs(units="G")


@pytest.mark.parametrize("method", EXPECTED)
def test_format_2(method, tmp_path):
    """Its second map was removed, hole 2 was separated, and a join was withdrawn."""
    path = shutil.copy(FIXTURES / f"{method}-format-2.sqlite", tmp_path)
    catalogue, (euv, br) = kt.open_catalogue(path), bright_scene()
    ids = [[1, 2]] + [[1, 2, 3]] * 2 + [[1, 3, 4]] * 4
    assert (catalogue.method, catalogue.version, ids_by_frame(catalogue)) == (method, "0.2.0", ids)
    assert catalogue.corrections[["kind", "id", "other_id"]].values.tolist() == [["separate", 2, 4]]
    np.testing.assert_array_equal(catalogue.times, euv.time[:STORED_MAPS].drop_isel(time=1))
    for regions in (catalogue.regions, kt.retrack(catalogue).regions):
        np.testing.assert_allclose(regions["mean_field_g"], 2)
        np.testing.assert_allclose(regions["min_brightness"], 0.25, rtol=0.05)
    assert ids_by_frame(kt.track_holes(euv[STORED_MAPS:], br=br, output=path, scale="linear"))[-1] == ids[-1]


def test_the_new_detector_carries_on_from_the_old_one_with_its_own_defaults(tmp_path):
    path = Path(shutil.copy(FIXTURES / "persistent-format-2.sqlite", tmp_path))
    (euv, br), before, old = bright_scene(), path.read_bytes(), kt.open_catalogue(path)
    assert (old.settings.edge_step, old.settings.contrast_power) == (0.1, 0.25)
    kt.retrack(old, settings=old.settings)
    kt.track_holes(euv[2:STORED_MAPS], output=path, scale="linear", edge_step=0.1)
    assert path.read_bytes() == before

    new = kt.track_holes(euv[2:], br=br, output=path, settings=old.settings)
    assert (format_of(path), new.settings.edge_step) == (3, kt.Settings().edge_step)
    assert new.frames["detector"].tolist() == [1] * len(old) + [detection.REVISION]
    # A reader that was opened before the upgrade goes on too.
    assert stored_columns(new.regions)[: len(old.regions)].equals(stored_columns(old.regions))
    assert old.frames["detector"].tolist() == [1] * len(old)


def test_other_brightness_for_a_map_of_the_old_detector_is_listed_as_unused(tmp_path):
    path, (euv, _) = shutil.copy(FIXTURES / "persistent-format-2.sqlite", tmp_path), bright_scene()
    ((name, reason),) = kt.track_holes(euv[2:3].roll(lon=9), output=path, scale="linear").skipped.values
    assert ("2020-01-03" in name, "earlier detector" in reason) == (True, True)


@pytest.fixture
def joined(tmp_path):
    """Six maps of a steady hole and of two that were joined, the second by a point that only the last has."""
    return shutil.copy(FIXTURES / "joined-format-2.sqlite", tmp_path)


def test_a_chosen_setting_stays_and_one_that_is_gone_stops_nothing(joined):
    old = kt.open_catalogue(joined)
    assert (old.settings.memory_days, old.settings.crumb_share) == (9, 0.04)
    next_map = stack([caps((-40, 20, 20))], [6])
    for catalogue in (kt.retrack(old), kt.track_holes(next_map, output=joined)):
        assert catalogue.settings.memory_days == 9


def test_a_stored_value_that_is_no_longer_allowed_stops_nothing(joined):
    with closing(sqlite3.connect(joined)) as connection, connection:
        connection.execute(
            "UPDATE meta SET value = json_set(value, '$.group_deg', -1) WHERE key = 'settings'"
        )
    assert kt.open_catalogue(joined).settings.group_deg == -1
    assert kt.retrack(joined).settings.group_deg == kt.Settings().group_deg


@pytest.mark.parametrize("removed", ["2020-01-01", "2020-01-06"])
def test_a_join_of_format_2_holds_to_its_sightings(joined, removed):
    assert ids_by_frame(kt.retrack(joined, hindsight=True)) == [[1, 2]] * 6
    with kt.HoleTracker(joined) as tracker:
        assert tracker.remove(removed).unapplied == []
        assert ids_by_frame(tracker.catalogue) == [[1, 2]] * 5


@pytest.mark.parametrize("method", EXPECTED)
def test_format_3(method, tmp_path):
    """As for format 2, but each map states an observer."""
    path = shutil.copy(FIXTURES / f"{method}-format-3.sqlite", tmp_path)
    catalogue, (euv, br) = kt.open_catalogue(path), bright_scene()
    ids = [[1, 2]] + [[1, 2, 3]] * 2 + [[1, 3, 4]] * 4
    assert (catalogue.method, ids_by_frame(catalogue)) == (method, ids)
    assert catalogue.corrections[["kind", "id", "other_id"]].values.tolist() == [["separate", 2, 4]]
    for one in (catalogue, kt.retrack(catalogue)):
        assert (ids_by_frame(one), set(one.frames["detector"])) == (ids, {2})
        np.testing.assert_array_equal(one.database.observations(0, 7).observers, [[[5, 40]]] * 7)
        np.testing.assert_allclose(one.regions["mean_field_g"], 2)
    assert ids_by_frame(kt.track_holes(euv[STORED_MAPS:], br=br, output=path, scale="linear"))[-1] == ids[-1]
