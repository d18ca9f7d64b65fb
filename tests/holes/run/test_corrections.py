"""IDs that were mended by hand stay mended, and no other hole is renumbered."""

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.methods.registry import METHODS
from tests.holes.run.places import hole_at
from tests.holes.scenes import assert_same_tables, caps, events_of, ids_by_frame, stack

STEADY, EARLY, LATE, NEWCOMER = (-40, 20, 12), (10, 100, 10), (10, 160, 8), (45, 280, 9)
# Hole 2 goes, and 3 comes some way off. The newcomer follows later.
MAPS = stack([caps(STEADY, EARLY)] * 4 + [caps(STEADY, LATE)] * 10 + [caps(STEADY, LATE, NEWCOMER)] * 4)

pytestmark = pytest.mark.usefixtures("near_checkpoints")


@pytest.fixture(params=METHODS)
def tracker(request, path):
    with kt.HoleTracker(path, request.param) as tracker:
        tracker.add(MAPS[:13])
        yield tracker


def test_joined_ids_are_one_hole_in_every_table_and_in_later_maps(tracker):
    tracker.join(2, 3)
    tracker.add(MAPS)
    catalogue = tracker.catalogue
    assert ids_by_frame(catalogue) == [[1, 2]] * 14 + [[1, 2, 4]] * 4
    assert catalogue.tracks[["id", "fate"]].values.tolist() == [[1, "open"], [2, "open"], [4, "open"]]
    assert events_of(catalogue) == [(14, "birth", 4, 0)]
    assert set(np.unique(catalogue.labels())) == {0, 1, 2, 4}
    first, *_, last = catalogue.regions.query("id == 2")["region"]
    assert len(catalogue.lineage(first, last)) == 18
    assert catalogue.explain(2, MAPS.time[6].values)[0].candidates["id"][0] == 2
    assert catalogue.corrections[["kind", "id", "other_id", "applied"]].values.tolist() == [
        ["join", 2, 3, True]
    ]


def test_a_separated_hole_takes_a_number_that_no_other_ever_gets(tracker):
    key = tracker.separate(1, "2020-01-06")
    tracker.add(MAPS)
    catalogue = tracker.catalogue
    assert ids_by_frame(catalogue) == [[1, 2]] * 4 + [[1, 3]] + [[3, 4]] * 9 + [[3, 4, 5]] * 4
    assert catalogue.tracks.query("fate == 'open'")["id"].tolist() == [3, 4, 5]
    assert not {1, 4} & {id for event in events_of(catalogue) for id in event[2:]}
    tracker.withdraw(key)
    tracker.remove(MAPS.time[1])
    assert ids_by_frame(tracker.catalogue)[-1] == [1, 3, 5]
    assert tracker.catalogue.corrections.empty


def test_withdrawing_restores_every_table(tracker):
    keys = [tracker.join(3, 2), tracker.separate(3, "2020-01-03"), tracker.separate(1, "2020-01-09")]
    assert ids_by_frame(tracker.catalogue) == [[1, 3]] * 2 + [[1, 4]] * 6 + [[4, 5]] * 5
    for key in keys:
        tracker.withdraw(key)
    assert_same_tables(tracker.catalogue, kt.track_holes(MAPS[:13], tracker.catalogue.method))


def test_corrections_hold_through_replays_even_of_their_own_map(tracker):
    tracker.join(2, 3)
    tracker.separate(1, MAPS.time[8])
    expected = ids_by_frame(tracker.catalogue)
    for frame in (8, 4, 0):
        tracker.remove(MAPS.time[frame])
        del expected[frame]
        assert ids_by_frame(tracker.catalogue) == expected
    tracker.add(MAPS[:13], insert_late=True)
    assert ids_by_frame(tracker.catalogue) == [[1, 2]] * 8 + [[2, 4]] * 5


def test_after_retrack_they_apply_to_the_same_sightings(tracker):
    tracker.join(2, 3)
    tracker.separate(1, MAPS.time[8])
    for method in METHODS:
        assert ids_by_frame(kt.retrack(tracker.catalogue, method=method)) == ids_by_frame(tracker.catalogue)
    only_large = kt.retrack(tracker.catalogue, min_area_sr=0.11)
    assert only_large.corrections["applied"].tolist() == [False, True]
    assert ids_by_frame(only_large) == [[1]] * 8 + [[4]] * 5


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("join", (1, 1), "both IDs"),
        ("join", (1, 99), "no hole with the ID 99"),
        ("separate", (2, "2020-01-10"), "not seen from"),
        ("separate", (3, "2020-01-02"), "not seen before"),
        ("join", (1, 2**70), "no hole with the ID 1180"),
        ("separate", (-(2**70), "2020-01-02"), "no hole with the ID -1180"),
        ("withdraw", (2**70,), "no correction 1180"),
        ("withdraw", (1,), "no correction 1"),
    ],
)
def test_a_correction_that_means_nothing_is_refused(tracker, path, action, arguments, message):
    with pytest.raises(kt.InputError, match=message):
        getattr(tracker, action)(*arguments)
    assert tracker.catalogue.corrections.empty


def test_the_command_makes_lists_and_withdraws_them(path, command):
    kt.track_holes(MAPS, output=path)
    assert command("holes", "correct", path, "--join", 2, 3).stdout.splitlines()[1].split()[:5] == (
        ["1", "join", "2", "3", "True"]
    )
    assert "separate" in command("holes", "correct", path, "--separate", 1, "2020-01-06").stdout
    assert "join" not in command("holes", "correct", path, "--withdraw", 1).stdout
    assert ids_by_frame(kt.open_catalogue(path))[-1] == [3, 4, 5]


def test_a_join_outlives_the_map_that_showed_its_hole_best(path):
    """Its middle in that map is no hole in the others."""
    maps = stack([caps(EARLY)] * 3 + [caps((10, 190, 8), STEADY)] * 3 + [caps((10, 179, 14), STEADY)])
    with kt.HoleTracker(path, "published") as tracker:
        tracker.add(maps)
        tracker.join(1, hole_at(tracker.catalogue, 6, 10, 190))
        meant = tracker.catalogue.labels().values[:6] == 1
        assert tracker.remove(maps.time[6]).unapplied == []
        np.testing.assert_array_equal(tracker.catalogue.labels() == 1, meant)


def test_a_join_is_not_applied_to_a_larger_hole_that_took_its_sightings(caplog):
    maps = stack([caps((0, 100, 25), (0, 290, 8))] * 3 + [caps((0, 100, 25), (0, 145, 8))] * 3)
    with kt.HoleTracker(method="published") as tracker:
        tracker.add(maps)
        key = tracker.join(*(hole_at(tracker.catalogue, *place) for place in ((0, 0, 290), (3, 0, 145))))
    wider = kt.retrack(tracker.catalogue, widen_lon_deg=30)
    assert not wider.corrections["applied"].item()
    assert hole_at(wider, 0, 0, 290) != hole_at(wider, 0, 0, 100) == hole_at(wider, 3, 0, 145)
    assert f"Correction {key} is not applied" in caplog.text
    assert kt.retrack(wider, widen_lon_deg=tracker.settings.widen_lon_deg).corrections["applied"].item()


def test_a_join_is_not_applied_to_an_older_hole_that_took_its_sightings():
    days = [*range(8), 16, 17]
    with kt.HoleTracker(method="published") as tracker:
        tracker.add(stack([caps(STEADY)] * 6 + [caps(EARLY)] * 2 + [caps(STEADY)] * 2, days))
        tracker.join(2, 3)
    patient = kt.retrack(tracker.catalogue, window_days=20)
    assert ids_by_frame(patient) == [[1]] * 6 + [[2]] * 2 + [[1]] * 2
    assert not patient.corrections["applied"].item()


def test_a_join_is_not_applied_if_most_of_one_hole_is_gone():
    with kt.HoleTracker(method="published") as tracker:
        tracker.add(stack([caps(EARLY), caps((10, 160, 9))] + [caps((10, 160, 6))] * 6))
        tracker.join(1, 2)
    assert ids_by_frame(kt.retrack(tracker.catalogue, min_area_sr=0.05))[:3] == [[1], [2], []]


def test_a_join_holds_for_every_part_into_which_a_replay_cuts_its_hole():
    maps = stack([caps(EARLY)] * 2 + [caps(LATE)] * 5, [0, 1, 2, 3, 8, 13, 14])
    with kt.HoleTracker(method="published") as tracker:
        tracker.add(maps)
        tracker.join(1, 2)
        tracker.remove(maps.time[4])
    assert ids_by_frame(tracker.catalogue) == [[1]] * 6


def test_a_join_made_on_the_first_day_outlives_that_day_s_map(path):
    with kt.HoleTracker(path) as tracker:
        tracker.add(MAPS[:5])
        tracker.join(2, 3)
        tracker.add(MAPS[:13])
        tracker.remove(MAPS.time[4])
        assert ids_by_frame(tracker.catalogue) == [[1, 2]] * 12


def test_withdrawing_one_join_of_two_parts_that_hole_again(tracker):
    tracker.add(MAPS)
    first, _ = tracker.join(2, 3), tracker.join(2, 4)
    tracker.withdraw(first)
    assert ids_by_frame(tracker.catalogue)[-1] == [1, 2, 3]


def test_a_separation_whose_only_sighting_is_removed_leaves_no_id_behind(tracker):
    tracker.add(MAPS)
    key = tracker.separate(2, MAPS.time[3])
    update, catalogue = tracker.remove(MAPS.time[3]), tracker.catalogue
    assert (update.unapplied, "not applied" in update.describe_replay()) == ([key], True)
    assert_same_tables(catalogue, kt.track_holes(MAPS.drop_isel(time=3), catalogue.method))


def test_the_command_says_which_corrections_a_removal_leaves_unapplied(path, command):
    with kt.HoleTracker(path) as tracker:
        tracker.add(MAPS)
        tracker.separate(2, MAPS.time[3])
    assert "Correction 1 is not applied" in command("holes", "remove", path, "2020-01-04").stdout
