"""A catalogue with hindsight keeps the numbers of the live one."""

import numpy as np
import pytest

import keeptrack as kt
from tests.holes.run.places import hole_at
from tests.holes.scenes import caps, events_of, ids_by_frame, stack

LARGE, SMALL, LATER, FAINT = (-40, 20, 14), (10, 100, 6), (45, 280, 10), (-10, 200, 4)
MAPS = stack([caps(LARGE)] + [caps(LARGE, SMALL, FAINT)] * 3 + [caps(LARGE, LATER)] * 12)
FEWER, MORE = {"min_area_sr": 0.05}, {"min_area_sr": 0.005}


@pytest.fixture
def live():
    """Hole 1 is the large one, 2 the small and 3 the later. The faint one is too small for it."""
    with kt.HoleTracker(min_area_sr=0.025) as tracker:
        tracker.add(MAPS)
        assert ids_by_frame(tracker.catalogue) == [[1]] + [[1, 2]] * 3 + [[1, 3]] * 12
        yield tracker


def test_a_hole_keeps_its_number_in_every_table_when_an_earlier_one_goes(live):
    final = kt.retrack(live.catalogue, hindsight=True, **FEWER)
    assert ids_by_frame(final) == [[1]] * 4 + [[1, 3]] * 12
    assert events_of(final) == [(4, "birth", 3, 0)]
    assert final.tracks[["id", "fate"]].values.tolist() == [[1, "open"], [3, "open"]]
    assert final.explain(3, MAPS.time[6].values)[0].candidates["id"][0] == 3


def test_a_new_hole_gets_a_number_that_the_live_catalogue_never_used(live):
    final = kt.retrack(live.catalogue, hindsight=True, **MORE)
    assert ids_by_frame(final) == [[1]] + [[1, 2, 4]] * 3 + [[1, 3]] * 12
    early = kt.retrack(live.catalogue.during(end=MAPS.time[3]), hindsight=True, **MORE)
    assert ids_by_frame(early)[-1] == [1, 2, 4]


def test_a_little_overlap_does_not_give_a_hole_another_s_number():
    """The live catalogue has a small hole that grows at last, and after a gap takes two holes for one."""
    before = [caps((0, 100, 5))] * 10 + [caps((0, 100, 10)), caps()]
    maps = stack(before + [caps((0, 100, 10), (0, 145, 20))] * 4, [*range(12), *range(18, 22)])
    live = kt.track_holes(maps, "published", widen_lon_deg=30)
    final = kt.retrack(live, method="persistent", hindsight=True, memory_days=30, **FEWER)
    assert ids_by_frame(live)[10:13] == [[1], [], [2]]
    assert ids_by_frame(final)[10:13] == [[3], [], [2, 3]]


def test_the_numbers_last_through_a_removal_and_are_never_given_again(live, path):
    kt.retrack(live.catalogue, path, hindsight=True, **FEWER)
    with kt.HoleTracker(path) as tracker:
        assert tracker.remove(MAPS.time[0]).changed.empty
        assert ids_by_frame(tracker.catalogue)[-1] == [1, 3]
    kt.retrack(live.catalogue.during(end=MAPS.time[3]), path, hindsight=True, overwrite=True, **FEWER)
    with kt.HoleTracker(path) as tracker:
        tracker.separate(1, MAPS.time[2])
        assert ids_by_frame(tracker.catalogue)[-1] == [4]


def test_corrected_holes_keep_their_corrected_numbers(live):
    live.join(3, 2)
    live.separate(1, MAPS.time[8])
    final = kt.retrack(live.catalogue, hindsight=True, **MORE)
    before = live.catalogue.labels().values
    np.testing.assert_array_equal(final.labels().values[before > 0], before[before > 0])
    assert hole_at(final, 1, *FAINT[:2]) == 5
    assert final.corrections.equals(live.catalogue.corrections)
    assert final.tracks.query("fate == 'open'")["id"].tolist() == [3, 4]


def test_on_real_maps_each_number_stays_on_its_hole(data):
    live = kt.track_holes(data / "euvi-2007.nc", variable="mask")
    before, after = live.labels().values, kt.retrack(live, hindsight=True).labels().values
    kept = np.intersect1d(before[before > 0], after[after > 0])
    assert len(kept) > 0.9 * len(np.unique(after[after > 0]))
    for id in kept:
        was, now = before == id, after == id
        assert (was & now).sum() > min(was.sum(), now.sum()) / 2.5
