import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun
from tests.holes.scenes import LAT, LON, START, cap, caps, stack

TIMES = ["east_limb", "leading_edge", "crossing", "trailing_edge"]


@pytest.fixture(scope="module")
def maps():
    return simulate_sun(60, 2, view_deg=70, dropout=0.15, grid=(120, 60)).maps["mask"]


def test_the_times_are_those_of_the_limb_the_edges_and_the_centroid():
    holes = stack([caps((0, 100, 20))] * 6)
    field = (holes * 0 - 3.0).rename("br").assign_attrs(units="G")
    outlook = kt.track_holes(holes, br=field).outlook()
    assert list(outlook) == [
        "id",
        *TIMES,
        "chance",
        "area_sr",
        "area_low_sr",
        "area_high_sr",
        "lat",
        "polarity",
        "own_area_sr",
    ]
    facing = sun.earth_lon(sun.to_days(outlook[TIMES].to_numpy()[0]))
    np.testing.assert_allclose(facing, [210, 120, 100, 80], atol=0.5)
    (row,) = outlook.itertuples()
    assert (row.polarity, round(row.lat)) == (-1, 0)
    assert row.area_low_sr < 2 * np.pi * (1 - np.cos(np.radians(20))) < row.area_high_sr


def test_a_large_steady_hole_is_likelier_than_a_speck_seen_once():
    steady = cap(30, 100, 15)
    outlook = kt.track_holes(stack([steady] * 9 + [steady | cap(-30, 100, 4)])).outlook().sort_values("id")
    assert 0 < outlook["chance"].iloc[1] < 0.5 < outlook["chance"].iloc[0] < 1


def test_a_longer_outlook_has_each_passage_less_sure_than_the_last():
    outlook = kt.track_holes(stack([caps((0, 100, 10))] * 6)).outlook(days=110)
    np.testing.assert_allclose(np.diff(sun.to_days(outlook["crossing"].to_numpy())), [27.27] * 3, atol=0.1)
    assert outlook["chance"].is_monotonic_decreasing


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_at_a_time_it_knows_no_later_map(maps, method):
    catalogue = kt.track_holes(maps, method)
    for count in (1, 14, 33, 55):
        then = kt.track_holes(maps[:count], method)
        for at in (then.times[-1], then.times[-1] + np.timedelta64(30, "h")):
            pd.testing.assert_frame_equal(catalogue.outlook(at=at), then.outlook(), check_exact=True)


def test_it_agrees_with_the_tracks(maps):
    catalogue = kt.track_holes(maps)
    coming = catalogue.outlook(days=40).groupby("id")["crossing"].min()
    tracks = catalogue.tracks.set_index("id").query("fate == 'open' and hole_class == 'isolated'")
    assert len(tracks) > 2
    np.testing.assert_array_equal(coming[tracks.index], tracks["next_crossing"])


def test_what_cannot_be_forecast_is_refused(maps):
    catalogue = kt.track_holes(maps[:5])
    with pytest.raises(kt.InputError, match="no map up to 2001"):
        catalogue.outlook(at="2001-01-01")
    for days in (0, -3, np.nan, 10**9):
        with pytest.raises(kt.InputError, match="days ahead"):
            catalogue.outlook(days=days)
    final = kt.retrack(catalogue, hindsight=True)
    with pytest.raises(kt.InputError, match="hindsight"):
        final.outlook(at=catalogue.times[2])
    assert len(final.outlook())


def test_a_sun_without_holes_has_an_empty_outlook():
    catalogue = kt.track_holes(stack([caps()] * 2))
    assert catalogue.outlook().dtypes["crossing"] == "datetime64[ns]"
    assert [len(table) for table in (catalogue.outlook(), catalogue.tracks, catalogue.crossings)] == [0, 0, 0]
    assert catalogue.totals["area_sr"].tolist() == [0, 0]


def test_a_passage_is_under_way_until_its_stream_has_passed_even_if_the_hole_has_died():
    hole = cap(0, sun.earth_lon(sun.to_days(START) + 3), 13)  # Its trailing edge crosses on day 4.
    catalogue = kt.track_holes(stack([hole & (day < 6) for day in range(11)]))
    for day, count in ((2, 1), (5, 1), (8, 1), (10, 0)):
        at = catalogue.times[day]
        assert len(catalogue.outlook(at, days=10, under_way=True)) == count
        assert len(catalogue.outlook(at, days=10)) == (day < 3)
    assert catalogue.outlook(catalogue.times[8], under_way=True)["chance"].item() == 0.99


def test_an_extension_has_its_own_area_beside_that_of_its_id():
    finger = (LAT[:, None] > 5) & (np.abs(LON - 100) < 10)
    catalogue = kt.track_holes(stack([cap(90, 0, 30) | finger] * 20), "published")
    (row,) = catalogue.outlook(days=20).itertuples()
    low_sr = np.radians(20) * (np.sin(np.radians(46)) - np.sin(np.radians(6)))
    assert row.own_area_sr / row.area_sr == pytest.approx(low_sr / catalogue.history["area_sr"][0])
    assert row.chance <= 0.99


def test_a_hole_that_the_east_limb_half_hides_is_forecast_whole():
    scene = simulate_sun(84, seed=5, view_deg=75, hiding=0.1, dropout=0, lineage=0, grid=(180, 90))
    catalogue = kt.track_holes(scene.maps["mask"])
    best = catalogue.passages.query("abs(stonyhurst_lon) < 10 and hole_class == 'isolated' and frame > 4")
    ratios = []
    for hole in best.itertuples():
        outlook = catalogue.outlook(catalogue.times[hole.frame - 4], days=6)
        ratios += list(outlook.loc[outlook["id"] == hole.id, "area_sr"] / hole.area_sr)
    assert len(ratios) >= 8
    assert 0.9 < np.median(ratios) < 1.15
