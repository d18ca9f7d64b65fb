import numpy as np
import pandas as pd
import pytest
import xarray as xr

import keeptrack as kt
from benchmarks.accuracy import SCENES, event_counts
from keeptrack.holes.score import identity_score
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun
from tests.holes.scenes import LAT, LON, START, cap, caps, events_of, from_earth, ids_by_frame, stack

HOLE, EMPTY = caps((10, 100, 12)), caps()
FACING = float(sun.earth_lon(sun.to_days(START)))
LARGE, SMALL = (0, 100, 14), (0, 132, 8)
APART = caps(LARGE, SMALL)
JOINED = APART | ((np.abs(LAT)[:, None] < 3) & (np.abs(LON - 118) < 10))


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

    def test_an_outage_is_not_time_in_view(self):
        maps = stack([HOLE, HOLE, EMPTY, EMPTY, caps((10, 106, 12))], [0, 1, 13, 14, 15])
        assert ids_by_frame(kt.track_holes(maps))[-1] == [1]


class TestMotion:
    @pytest.mark.parametrize(("lat", "drift"), [(45, 0), (45, -1.4), (0, 0.15), (-20, 2.5)])
    def test_the_rate_is_learnt(self, lat, drift):
        (track,) = kt.track_holes(drifting(lat, drift, range(25))).tracks.itertuples()
        assert track.rate_deg_day == pytest.approx(14.1844 + drift, abs=0.05)
        assert abs(track.rate_deg_day - 14.1844 - drift) < 2 * track.rate_error_deg_day < 0.3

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


class TestLineage:
    def test_the_larger_piece_keeps_the_id(self):
        catalogue = kt.track_holes(stack([JOINED] * 3 + [APART] * 6))
        assert events_of(catalogue) == [(3, "split", 1, 2)]
        assert catalogue.regions.tail(2).set_index("id")["lon"].round().to_dict() == {1: 100, 2: 132}
        assert catalogue.tracks["origin"].tolist() == ["unseen", "split"]

    def test_the_larger_hole_keeps_the_id(self):
        catalogue = kt.track_holes(stack([APART] * 3 + [JOINED] * 6))
        assert (events_of(catalogue), ids_by_frame(catalogue)[-1]) == ([(3, "merge", 1, 2)], [1])
        assert catalogue.tracks["fate"].tolist() == ["open", "merge"]

    def test_a_newcomer_does_not_take_over_an_established_hole(self):
        catalogue = kt.track_holes(stack([caps(SMALL)] * 20 + [APART] + [JOINED] * 6))
        assert events_of(catalogue, "merge") == [(21, "merge", 1, 2)]

    @pytest.mark.parametrize("cadence", [1 / 12, 1])
    @pytest.mark.parametrize(("usual", "brief", "ids"), [(JOINED, APART, [1]), (APART, JOINED, [1, 2])])
    def test_a_few_maps_apart_or_together_are_no_event(self, cadence, usual, brief, ids):
        catalogue = kt.track_holes(stack([usual] * 3 + [brief] * 3 + [usual] * 3, np.arange(9) * cadence))
        assert (events_of(catalogue), catalogue.tracks["id"].tolist(), ids_by_frame(catalogue)[-1]) == (
            [],
            ids,
            ids,
        )

    @pytest.mark.parametrize(("first", "then", "kind"), [(JOINED, APART, "split"), (APART, JOINED, "merge")])
    def test_a_fresh_event_is_provisional(self, first, then, kind):
        (event,) = kt.track_holes(stack([first] * 3 + [then] * 2)).events.itertuples()
        assert (event.kind, event.frame, event.provisional) == (kind, 3, True)

    def test_three_ways(self):
        whole, three = caps((0, 100, 32)), caps((0, 100, 10), (0, 76, 6), (0, 124, 7))
        catalogue = kt.track_holes(stack([whole] * 2 + [three] * 6 + [whole] * 6))
        assert events_of(catalogue) == [
            (2, "split", 1, 2),
            (2, "split", 1, 3),
            (8, "merge", 1, 2),
            (8, "merge", 1, 3),
        ]

    def test_a_piece_that_jumps_clear_is_known_by_its_area(self):
        before, after = caps(LARGE, (0, 120, 8)), caps(LARGE, (0, 136, 8))
        assert events_of(kt.track_holes(stack([before] * 9 + [after] * 5))) == [(9, "split", 1, 2)]
        assert events_of(kt.track_holes(stack([after] * 9 + [before] * 5))) == [(9, "merge", 1, 2)]


class TestLineageAtTheLimb:
    @staticmethod
    def with_limb(frame, lon):
        """Everything east of `lon` is out of view."""
        return np.where(lon < LON, frame, np.nan)

    def test_the_larger_piece_keeps_the_id_though_little_of_it_shows(self):
        catalogue = kt.track_holes(stack([JOINED] * 3 + [self.with_limb(APART, 108)] * 6 + [APART]))
        assert events_of(catalogue) == [(3, "split", 1, 2)]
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
        assert identity_score(maps["truth"], kt.track_holes(maps["mask"]).labels()) >= target

    def test_own_splits_and_merges(self):
        scenes = [simulate_sun(200, seed=seed, lineage=0.7) for seed in (100, 101)]
        hits, found, true = np.sum([event_counts(s, kt.track_holes(s.maps["mask"])) for s in scenes], axis=0)
        assert hits >= 0.9 * max(found, true) > 15

    @pytest.mark.parametrize("name", SCENES)
    def test_sample_scenes(self, data, name):
        maps = xr.load_dataset(data / "scenes" / f"{name}.nc")
        assert identity_score(maps["truth"], kt.track_holes(maps["mask"]).labels()) >= SCENES[name][0]

    def test_the_published_ids(self, data):
        maps = xr.load_dataset(data / "chmap-2010.nc")
        assert identity_score(maps["published_id"], kt.track_holes(maps["mask"]).labels()) >= 0.94

    def test_a_real_month_thinned_and_from_earth(self, data):
        mask = xr.load_dataset(data / "consensus-2011/mask.nc")["mask"]
        whole = kt.track_holes(mask).labels().values
        assert whole.max() > 24
        assert identity_score(whole[::3], kt.track_holes(mask[::3]).labels()) >= 0.9
        view = np.array([cap(0, lon, 70, mask.lat.values, mask.lon.values) for lon in mask.earth_lon.values])
        assert identity_score(whole * view, kt.track_holes(mask.where(view)).labels()) >= 0.85
