from collections import Counter

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import keeptrack as kt
from benchmarks.accuracy import SCENES, event_counts
from keeptrack.holes.methods.persistent import method
from keeptrack.holes.score import identity_score
from keeptrack.holes.simulate import LIFELIKE, simulate_sun
from keeptrack.holes.sphere import sun
from tests.holes.scenes import (
    LAT,
    LON,
    START,
    assert_same_tables,
    caps,
    events_of,
    from_earth,
    ids_by_frame,
    restless,
    stack,
)

HOLE, EMPTY = caps((10, 100, 12)), caps()
FACING = float(sun.earth_lon(sun.to_days(START)))
LARGE, SMALL = (0, 100, 14), (0, 132, 8)
APART = caps(LARGE, SMALL)
JOINED = APART | ((np.abs(LAT)[:, None] < 3) & (np.abs(LON - 118) < 10))
FUSED = APART | caps((0, 116, 14))


def drifting(lat, drift, days, lon=FACING, radius=10):
    return stack([caps((lat, lon + drift * day, radius)) for day in days], days)


class TestVisibility:
    def test_a_hole_returns_from_the_far_side(self):
        catalogue = kt.track_holes(from_earth(drifting(40, -1.0, range(60))))
        assert catalogue.tracks["id"].tolist() == [1]
        assert catalogue.events["kind"].tolist() == ["hidden", "return", "hidden", "return"]

    def test_the_limb_is_not_shrinkage(self):
        history = kt.track_holes(from_earth(drifting(0, 0, np.arange(0, 7, 0.25), radius=15))).history
        assert history["visible_fraction"].min() < 0.2
        np.testing.assert_allclose(
            history["area_sr"] / history["visible_fraction"], history["area_sr"][0], rtol=0.05
        )

    def test_a_hole_that_comes_over_the_limb_is_not_born_and_its_size_is_unknown(self):
        catalogue = kt.track_holes(from_earth(drifting(0, 0, range(10), lon=FACING - 120)))
        assert events_of(catalogue) == []
        assert np.isnan(catalogue.regions["visible_fraction"][0])
        assert catalogue.regions["visible_fraction"].iloc[-1] == 1

    def test_a_hole_that_never_returns_is_not_said_to_have_died(self):
        catalogue = kt.track_holes(from_earth(stack([caps((0, FACING, 10))] * 12 + [EMPTY] * 30)))
        assert catalogue.events["kind"].tolist() == ["hidden"]
        assert catalogue.tracks["fate"].tolist() == ["unseen"]

    def test_birth_and_death_in_plain_view(self):
        maps = stack([EMPTY] * 2 + [HOLE] * 3 + [EMPTY] * 9)
        assert events_of(kt.track_holes(maps)) == [(2, "birth", 1, 0), (5, "death", 1, 0)]
        assert kt.track_holes(maps).events["provisional"].tolist() == [False, False]
        assert kt.track_holes(maps[:7]).events["provisional"].tolist() == [False, True]

    def test_blank_maps_age_nothing(self):
        maps = stack([HOLE, *[np.full(HOLE.shape, np.nan)] * 30, HOLE])
        assert events_of(kt.track_holes(maps)) == [(1, "hidden", 1, 0), (31, "return", 1, 0)]

    def test_a_tip_at_the_edge_of_the_view_may_be_smaller_than_a_hole(self):
        speck = caps((1, 101, 1))
        assert [
            len(kt.track_holes(stack([frame])).regions)
            for frame in (speck, np.where(LON > 100, speck, np.nan))
        ] == [0, 1]

    def test_lobes_of_a_polar_hole_meet_out_of_view(self):
        lobes = caps((-90, 0, 12), *((-72, lon, 12) for lon in (0, 120, 240)))
        assert kt.track_holes(from_earth(stack([lobes] * 40))).tracks["id"].tolist() == [1]


class TestTime:
    @pytest.mark.parametrize("cadence", [1 / 12, 1, 27.27])
    def test_one_missed_map_breaks_nothing(self, cadence):
        catalogue = kt.track_holes(stack([HOLE, HOLE, EMPTY, HOLE], np.arange(4) * cadence))
        assert (ids_by_frame(catalogue)[-1], events_of(catalogue)) == ([1], [])

    def test_nothing_outlives_the_longest_absence(self):
        assert ids_by_frame(kt.track_holes(stack([HOLE] * 3, [0, 59, 120]))) == [[1], [1], [2]]
        catalogue = kt.track_holes(stack([HOLE] * 2, [0, 1000]))
        assert (len(catalogue.links), events_of(catalogue)) == (0, [])

    @pytest.mark.parametrize(("north", "ids"), [(0, [1]), (8, [2])])
    def test_after_a_rotation_without_it_a_hole_must_be_in_its_very_place(self, north, ids):
        frames = [caps((0, 100, 4))] * 2 + [EMPTY, caps((north, 103, 4))]
        assert ids_by_frame(kt.track_holes(stack(frames, np.arange(4) * 27.27)))[-1] == ids

    def test_an_outage_is_not_time_in_view(self):
        maps = stack([HOLE, HOLE, EMPTY, EMPTY, caps((10, 106, 12))], [0, 1, 13, 14, 15])
        assert ids_by_frame(kt.track_holes(maps))[-1] == [1]


class TestMotion:
    @pytest.mark.parametrize(("lat", "drift"), [(45, 0), (45, -1.4), (0, 0.15), (-20, 2.5)])
    def test_the_catalogue_measures_the_rate(self, lat, drift):
        (track,) = kt.track_holes(drifting(lat, drift, range(45))).tracks.itertuples()
        assert track.rate_deg_day == pytest.approx(14.1844 + drift, abs=0.05)

    @pytest.mark.parametrize(("days_seen", "holes"), [(1, 2), (20, 1)])
    def test_the_rate_is_learnt(self, days_seen, holes):
        """After a long gap, a fast hole is found again only if it was watched for long enough before."""
        assert (
            len(kt.track_holes(drifting(40, 1.0, [*range(days_seen), days_seen + 25], radius=7)).tracks)
            == holes
        )

    @pytest.mark.parametrize("drift", [0, -1.4])
    def test_small_holes_are_followed_from_rotation_to_rotation(self, drift):
        assert len(kt.track_holes(drifting(45, drift, np.arange(6) * 27.27, radius=7)).tracks) == 1

    def test_crossings_are_when_the_hole_faces_earth(self):
        catalogue = kt.track_holes(from_earth(drifting(30, -0.5, range(45), lon=FACING - 30)))
        crossings, (track,) = catalogue.crossings, catalogue.tracks.itertuples()
        days = sun.to_days(crossings["time"].values)
        lon = FACING - 30 - 0.5 * (days - sun.to_days(START))
        np.testing.assert_allclose((lon - sun.earth_lon(days) + 180) % 360, 180, atol=2)
        assert crossings["predicted"].tolist() == [False, False, True]
        assert [track.last_crossing, track.next_crossing] == crossings["time"][1:].tolist()

    def test_a_polar_cap_has_no_crossings_though_only_its_near_side_shows(self):
        catalogue = kt.track_holes(from_earth(stack([caps((90, 0, 25), (-90, 0, 25))] * 30), 80))
        assert (len(catalogue.tracks), len(catalogue.crossings)) == (2, 0)

    def test_an_ended_track_has_no_next_crossing(self):
        assert pd.isna(kt.track_holes(stack([HOLE] + [EMPTY] * 9)).tracks["next_crossing"]).all()


def kinds_and_ids(catalogue, *kinds):
    return [event[1:] for event in events_of(catalogue, *kinds)]


def id_at(catalogue, frame, lat, lon):
    return int(catalogue.labels()[frame].sel(lat=lat, lon=lon, method="nearest"))


class TestContact:
    def test_holes_that_touch_are_cut_where_they_meet(self):
        catalogue = kt.track_holes(stack([APART] * 3 + [JOINED] * 40))
        assert (ids_by_frame(catalogue), events_of(catalogue)) == ([[1, 2]] * 43, [])
        assert [id_at(catalogue, -1, 1, lon) for lon in (113, 125)] == [1, 2]
        assert np.array_equal(catalogue.labels()[-1] > 0, JOINED)
        assert catalogue.history.groupby("frame")["complex"].nunique().tolist() == [2] * 3 + [1] * 40

    def test_a_small_connected_hole_is_not_cut_in_two(self):
        ends, bar = caps((1, 101, 3), (1, 117, 3)), caps(*((1, lon, 3) for lon in range(101, 118, 2)))
        catalogue = kt.track_holes(stack([ends] * 4 + [bar] * 2))
        assert ids_by_frame(catalogue) == [[1, 2]] * 4 + [[1]] * 2

    def test_holes_that_come_back_from_the_far_side_as_one_merge_at_once(self):
        maps = stack([caps((0, 100, 10), (0, 128, 7))] * 4 + [HOLE * np.nan] * 9 + [caps((0, 112, 24))])
        assert events_of(kt.track_holes(maps), "merge") == [(13, "merge", 1, 2)]

    def test_ground_that_a_hole_has_long_left_goes_to_the_neighbour_that_takes_it(self):
        small, neighbour = caps((0, 92, 7)), caps((0, 138, 9))
        frames = (
            [caps((0, 100, 16)) | neighbour] * 3 + [small | neighbour] * 13 + [small | caps((0, 127, 20))]
        )
        assert id_at(kt.track_holes(stack(frames)), -1, 1, 111) == 2

    def test_a_sliver_is_not_cut_off(self):
        reaching = caps(LARGE) | ((np.abs(LAT)[:, None] < 2) & (np.abs(LON - 116) < 10))
        assert ids_by_frame(kt.track_holes(stack([APART] * 3 + [reaching])))[-1] == [1]

    def test_what_comes_loose_from_a_cap_at_low_latitudes_is_another_hole(self):
        tongue = (np.abs(LON - 100) < 14) & (LAT[:, None] > 20)
        frames = [caps((90, 0, 22)) | tongue] * 9 + [caps((90, 0, 22), (32, 100, 10))]
        catalogue = kt.track_holes(stack(frames))
        assert id_at(catalogue, -1, 32, 100) != id_at(catalogue, -1, 85, 100) == id_at(catalogue, 0, 85, 100)

    def test_a_cap_is_cut_from_its_extension_at_the_neck_whatever_its_latitude(self):
        for neck_lat in (42, 58):
            half_width = 3 + np.abs(LAT[:, None] - neck_lat)
            hourglass = (np.abs(LON - 100) * np.cos(np.radians(LAT[:, None])) < half_width.clip(max=14)) & (
                LAT[:, None] > 15
            )
            labels = kt.track_holes(stack([caps((90, 0, 20)) | hourglass] * 3)).labels()[-1].sel(lon=101)
            assert labels.lat[labels == labels[-1]].min() == pytest.approx(neck_lat, abs=3)

    @pytest.mark.parametrize(("lat", "ids"), [(57, [2]), (38, [1, 2])])
    def test_only_a_hole_at_high_latitude_merges_with_a_cap(self, lat, ids):
        apart = caps((90, 0, 14), (lat, 100, 6))
        catalogue = kt.track_holes(
            stack([apart] * 4 + [apart | caps(*((step, 100, 8) for step in range(lat, 80)))] * 12)
        )
        assert ids_by_frame(catalogue)[-1] == ids

    def test_a_cap_and_its_extension_are_two_holes(self):
        neck = (np.abs(LON - 100) < 10) & (LAT[:, None] > 30)
        catalogue = kt.track_holes(stack([caps((90, 0, 22), (25, 100, 14)) | neck] * 20))
        assert ids_by_frame(catalogue) == [[1, 2]] * 20
        assert id_at(catalogue, -1, 25, 100) != id_at(catalogue, -1, 85, 100)

    @pytest.mark.parametrize("cadence", [1 / 12, 1])
    @pytest.mark.parametrize(("usual", "brief", "ids"), [(FUSED, APART, [1]), (APART, FUSED, [1, 2])])
    def test_a_few_maps_apart_or_together_are_no_event(self, cadence, usual, brief, ids):
        catalogue = kt.track_holes(stack([usual] * 3 + [brief] * 3 + [usual] * 3, np.arange(9) * cadence))
        assert (events_of(catalogue), catalogue.tracks["id"].tolist()) == ([], ids)


class TestLineage:
    def test_the_larger_piece_keeps_the_id(self):
        catalogue = kt.track_holes(stack([JOINED] * 3 + [APART] * 10))
        assert kinds_and_ids(catalogue) == [("split", 1, 2)]
        assert catalogue.events["time"][0] == catalogue.tracks["first_seen"][1]
        assert catalogue.regions.tail(2).set_index("id")["lon"].round().to_dict() == {1: 100, 2: 132}
        assert catalogue.tracks["origin"].tolist() == ["unseen", "split"]

    def test_a_split_is_provisional_before_it_has_lasted(self):
        (event,) = kt.track_holes(stack([JOINED] * 3 + [APART] * 4)).events.itertuples()
        assert (event.kind, event.id, event.provisional) == ("split", 1, True)

    def test_the_larger_hole_keeps_the_id(self):
        catalogue = kt.track_holes(stack([APART] * 3 + [FUSED] * 12))
        assert (kinds_and_ids(catalogue), ids_by_frame(catalogue)[-1]) == ([("merge", 1, 2)], [1])
        assert catalogue.tracks["fate"].tolist() == ["open", "merge"]

    @pytest.mark.parametrize("cadence", [1 / 12, 1, 2])
    @pytest.mark.parametrize(("first", "then", "kind"), [(FUSED, APART, "split"), (APART, FUSED, "merge")])
    def test_a_lasting_change_is_first_provisional_and_then_settled(self, cadence, first, then, kind):
        days = np.arange(0, 26, cadence)
        maps = stack([first if day < 10 else then for day in days], days)
        assert kt.track_holes(maps[days <= 18]).events["kind"].tolist() == [kind]
        (event,) = kt.track_holes(maps).events.itertuples()
        assert (event.kind, event.id, event.other_id, event.provisional) == (kind, 1, 2, False)
        assert 13 <= days[event.frame] <= 22

    def test_a_newcomer_does_not_take_over_an_established_hole(self):
        old, newcomer = (0, 100, 12), (0, 135, 13)
        frames = [caps(old)] * 30 + [caps(old, newcomer)] * 2 + [caps(old, newcomer, (0, 117, 14))] * 8
        assert kinds_and_ids(kt.track_holes(stack(frames)), "merge") == [("merge", 1, 2)]

    def test_a_small_hole_that_moves_into_a_large_one_has_merged(self):
        lons = [140] * 8 + [135, 130, 125, 120] + [115] * 10
        catalogue = kt.track_holes(stack([caps(LARGE, (0, lon, 5)) for lon in lons]))
        assert kinds_and_ids(catalogue) == [("merge", 1, 2)]

    def test_three_ways(self):
        whole, three = caps((0, 100, 36)), caps((0, 100, 10), (0, 72, 6), (0, 128, 7))
        catalogue = kt.track_holes(stack([whole] * 2 + [three] * 12 + [whole] * 20))
        assert sorted(kinds_and_ids(catalogue)) == [
            ("merge", 1, 2),
            ("merge", 1, 3),
            ("split", 1, 2),
            ("split", 1, 3),
        ]

    @pytest.mark.parametrize("gap_deg", [3, 8, 16])
    def test_a_hole_that_fades_near_another_has_died(self, gap_deg):
        fading = [caps(LARGE, (0, 114 + gap_deg + radius, radius)) for radius in [8] * 5 + [7, 6, 5, 4, 3.5]]
        catalogue = kt.track_holes(stack([APART] * 2 + fading + [caps(LARGE)] * 12))
        assert events_of(catalogue) == [(12, "death", 2, 0)]

    def test_a_crumb_does_not_inherit_a_large_hole(self):
        maps = stack([caps((0, 100, 22))] * 10 + [caps((0, 110, 3.5))] * 10)
        assert ids_by_frame(kt.track_holes(maps)) == [[1]] * 10 + [[2]] * 10

    @pytest.mark.parametrize("undrawn", [4, 6])
    @pytest.mark.parametrize(("north", "west"), [(8, 0), (0, -8), (-6, 6)])
    def test_a_small_hole_that_was_left_undrawn_may_come_back_8_degrees_away(self, undrawn, north, west):
        frames = [caps((0, 130, 3.5))] * 3 + [EMPTY] * undrawn + [caps((north, 130 + west, 3.5))] * 2
        catalogue = kt.track_holes(stack([frame | caps((0, 100, 14)) for frame in frames]))
        assert (ids_by_frame(catalogue)[-1], events_of(catalogue)) == ([1, 2], [])

    def test_a_part_far_from_the_rest_splits_off_at_once(self):
        band = caps(*((0, lon, 7) for lon in range(100, 141, 5)))
        catalogue = kt.track_holes(stack([band] * 5 + [caps((0, 100, 7), (0, 140, 5))]))
        assert events_of(catalogue) == [(5, "split", 1, 2)]

    def test_a_birth_beside_a_death_is_another_hole(self):
        maps = stack([HOLE] * 10 + [EMPTY] + [caps((10, 122, 8))] * 10)
        assert events_of(kt.track_holes(maps)) == [(10, "death", 1, 0), (11, "birth", 2, 0)]


class TestLineageAtTheLimb:
    @staticmethod
    def with_limb(frame, lon):
        """Everything east of `lon` is out of view."""
        return np.where(lon < LON, frame, np.nan)

    def test_the_larger_piece_keeps_the_id_though_little_of_it_shows(self):
        catalogue = kt.track_holes(stack([JOINED] * 3 + [self.with_limb(APART, 108)] * 9 + [APART] * 2))
        assert kinds_and_ids(catalogue) == [("split", 1, 2)]
        assert catalogue.regions.tail(2).set_index("id")["lon"].round().to_dict() == {1: 100, 2: 132}

    def test_tips_that_prove_to_be_one_hole_did_not_merge(self):
        horned = caps((0, 100, 24), (16, 124, 8), (-16, 124, 8))
        maps = stack([self.with_limb(horned, 126)] + [horned] * 6)
        assert ids_by_frame(kt.track_holes(maps)) == [[1, 2]] + [[1]] * 6
        assert events_of(kt.track_holes(maps)) == events_of(kt.track_holes(maps[:2])) == []

    def test_a_birth_beside_a_hole_that_shrank_out_of_view_is_no_split(self):
        before, shrunk = caps((0, 100, 16)), caps((0, 103, 13))
        frames = [before] * 9 + [self.with_limb(shrunk, 112)] + [shrunk | caps((0, 136, 9))] * 6
        assert events_of(kt.track_holes(stack(frames))) == [(10, "birth", 2, 0)]


def partition(labels):
    """The labels renumbered in order of first appearance, so that only who shares an ID matters."""
    return pd.factorize(np.asarray(labels).ravel())[0]


class TestOneBadMap:
    @staticmethod
    def spoilt(maps, frame, fault):
        bad = maps["mask"].copy()
        if fault == "speckle":
            bad.values[frame][np.random.default_rng(0).random(bad.shape[1:]) < 0.05] = 1
        else:
            bad.values[frame][maps["truth"].values[frame] % 2 == 1] = 0
        return bad

    def test_speckle_is_left_out(self):
        speckle = EMPTY.copy()
        speckle[::2, ::2] = True
        (area_sr,) = kt.track_holes(stack([HOLE | speckle])).regions["area_sr"]
        assert area_sr == pytest.approx(kt.track_holes(stack([HOLE])).regions["area_sr"][0], rel=0.2)

    @pytest.mark.parametrize("fault", ["speckle", "half missed"])
    @pytest.mark.parametrize("cadence", [1 / 12, 1])
    def test_the_other_maps_share_their_ids_as_before(self, fault, cadence):
        maps = simulate_sun(30, cadence, seed=1, lineage=0, dropout=0).maps
        masks = maps["mask"], self.spoilt(maps, 24, fault)
        clean, spoilt = (kt.track_holes(mask).labels().drop_isel(time=24) for mask in masks)
        assert np.array_equal(partition(clean), partition(spoilt))


class TestHindsight:
    @staticmethod
    def both(frames):
        catalogue = kt.track_holes(stack(frames))
        return catalogue, kt.retrack(catalogue, hindsight=True)

    def test_a_split_is_dated_to_its_beginning(self):
        catalogue, final = self.both([FUSED] * 10 + [APART] * 25)
        assert kinds_and_ids(final) == [("split", 1, 2)]
        assert 10 == final.events["frame"][0] < catalogue.events["frame"][0]
        assert ids_by_frame(final) == [[1]] * 10 + [[1, 2]] * 25
        assert final.regions.query("reason == 'split'")["frame"].tolist() == [10]

    def test_a_merge_is_dated_to_its_beginning(self):
        _, final = self.both([APART] * 10 + [FUSED] * 12)
        assert events_of(final) == [(10, "merge", 1, 2)]
        assert [set(ids) for ids in ids_by_frame(final)] == [{1, 2}] * 10 + [{1}] * 12

    def test_a_piece_that_soon_fades_was_never_a_hole(self):
        later_birth = caps(LARGE, (40, 250, 9))
        catalogue, final = self.both([FUSED] * 10 + [APART] * 12 + [caps(LARGE)] * 12 + [later_birth])
        assert kinds_and_ids(catalogue) == [("split", 1, 2), ("death", 2, 0), ("birth", 3, 0)]
        assert kinds_and_ids(final) == [("birth", 3, 0)]
        assert "rejoined" in set(final.regions["reason"])
        assert final.regions.query("frame > 0 and id == 1")["region"].isin(final.links["target"]).all()

    def test_the_tips_of_one_hole_have_one_id(self):
        horned = caps((0, 100, 24), (16, 124, 8), (-16, 124, 8))
        _, final = self.both([np.where(LON > 126, horned, np.nan)] + [horned] * 6)
        assert final.tracks["id"].tolist() == [1]

    def test_it_does_not_matter_how_much_is_held_at_once(self, monkeypatch):
        catalogue = kt.track_holes(restless(0, 14))
        whole = kt.retrack(catalogue, hindsight=True)
        monkeypatch.setattr(method, "_MAPS_AT_ONCE", 4)
        assert_same_tables(kt.retrack(catalogue, hindsight=True), whole)


@pytest.mark.parametrize("cadence", [1 / 12, 1])
def test_daily_runs_equal_one_long_run(cadence, tmp_path):
    scene = simulate_sun(40, cadence, seed=2, view_deg=70, lineage=0.7, grid=(180, 90), **LIFELIKE)
    for stop in range(5, 41, 7):
        resumed = kt.track_holes(scene.maps["mask"][:stop], output=tmp_path / "run.sqlite")
    assert_same_tables(resumed, kt.track_holes(scene.maps["mask"]))


class TestPolarity:
    @staticmethod
    def field(*frames):
        return (
            stack([np.broadcast_to(frame, HOLE.shape) for frame in frames])
            .rename("br")
            .assign_attrs(units="G")
        )

    def test_opposite_pieces_are_not_grouped(self):
        maps, field = stack([caps((0, 91, 8), (0, 109, 8))]), np.where(LON < 100, 3.0, -3.0)
        assert len(kt.track_holes(maps).regions) == 1
        assert kt.track_holes(maps, br=self.field(field)).regions["polarity"].tolist() == [1, -1]
        assert kt.track_holes(maps * np.sign(field), values="signed").regions["polarity"].tolist() == [1, -1]

    def test_opposite_holes_are_not_matched(self):
        catalogue = kt.track_holes(stack([HOLE] * 3), br=self.field(3.0, 3.0, -3.0))
        assert ids_by_frame(catalogue) == [[1], [1], [2]]
        assert catalogue.explain(2)[0].candidates["verdict"].tolist() == ["opposite polarity"]

    def test_the_poles_of_2011(self, data):
        catalogue = kt.track_holes(data / "consensus-2011/mask.nc", br=data / "consensus-2011/br.nc")
        regions = catalogue.regions.query("area_sr > 0.03")
        assert set(regions.query("lat > 70")["polarity"]) == {-1}
        assert set(regions.query("lat < -70")["polarity"]) == {1}
        assert catalogue.frames["magnetogram"].str.endswith("br.nc").all()


class TestScores:
    @pytest.mark.parametrize("name", SCENES)
    def test_own_scenes(self, name):
        target, options = SCENES[name]
        maps = simulate_sun(seed=100, lineage=0, **options).maps
        slack = 0.02 if name == "earth-daily" else 0  # The target is a mean, and these seeds scatter.
        assert identity_score(maps["truth"], kt.track_holes(maps["mask"]).labels()) >= target - slack

    def test_the_events_of_lifelike_scenes(self):
        scenes = [simulate_sun(150, seed=seed, lineage=0.5, **LIFELIKE) for seed in (100, 101)]
        counts = sum((event_counts(scene, kt.track_holes(scene.maps["mask"])) for scene in scenes), Counter())
        for kinds in (("split", "merge"), ("birth", "death")):
            hits, found, true = (
                sum(counts[kind, what] for kind in kinds) for what in ("hits", "found", "true")
            )
            assert hits >= 0.9 * max(found, true) > 8

    @pytest.mark.parametrize("name", SCENES)
    def test_sample_scenes(self, data, name):
        maps = xr.load_dataset(data / "scenes" / f"{name}.nc")
        assert identity_score(maps["truth"], kt.track_holes(maps["mask"]).labels()) >= SCENES[name][0]

    def test_the_published_ids(self, data):
        maps = xr.load_dataset(data / "chmap-2010.nc")
        assert identity_score(maps["published_id"], kt.track_holes(maps["mask"]).labels()) >= 0.92
