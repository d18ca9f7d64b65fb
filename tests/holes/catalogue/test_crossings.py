import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.sphere import sun
from tests.holes.scenes import LAT, LON, START, cap, caps, from_earth, stack

FIRST_DAY = sun.to_days(START)
POLAR = np.broadcast_to(LAT[:, None] > 62, (len(LAT), len(LON)))
METHODS = ["persistent", "published"]


def facing(day):
    return sun.earth_lon(FIRST_DAY + day)


def days_of(times):
    return sun.to_days(np.asarray(times)) - FIRST_DAY


def finger(lon):
    return (LAT[:, None] > 5) & (np.abs((LON - lon + 180) % 360 - 180) < 10)


@pytest.mark.parametrize("method", METHODS)
def test_a_drifting_hole_crosses_when_it_faces_earth(method):
    catalogue = kt.track_holes(
        stack([caps((10, 8 - 0.4 * day, 12)) for day in range(0, 60, 2)], range(0, 60, 2)), method
    )
    days = days_of(catalogue.crossings["time"])
    assert catalogue.crossings["predicted"].tolist() == [False, False, True]
    np.testing.assert_allclose((facing(days) - 8 + 0.4 * days + 180) % 360, 180, atol=0.5)


def test_a_hole_coming_over_the_east_limb_is_still_to_cross():
    catalogue = kt.track_holes(from_earth(stack([caps((10, facing(10), 30))] * 38)))
    for day, crossing in [*((day, 10) for day in range(3, 10)), *((day, 37.3) for day in range(11, 37))]:
        row = catalogue.outlook(at=catalogue.times[day], days=30).iloc[0]
        assert days_of(row["crossing"]) == pytest.approx(crossing, abs=2.5 if day < 7 else 0.5), day


def test_a_hole_that_returns_further_east_crosses_once_and_no_sooner_than_what_shows():
    frames = [cap(0, facing(3) - 55 * (day > 15), 35) for day in range(38)]
    catalogue = kt.track_holes(from_earth(stack(frames)), "published", window_days=30)
    sliver = catalogue.history.query("frame > 15").iloc[0]
    assert (sliver["id"], sliver["cut"]) == (1, True)
    crossing = days_of(catalogue.outlook(at=sliver["time"])["crossing"])
    assert crossing == pytest.approx([sliver["frame"] - sliver["stonyhurst_lon"] / 13.2], abs=0.1)
    assert days_of(catalogue.crossings.query("not predicted")["time"]) == pytest.approx([3, 34.5], abs=0.2)


def test_a_hole_that_jumps_still_crosses_once_a_rotation():
    frames = [cap(0, facing(3) - 55 * (day > 15), 35) for day in range(0, 38, 8)]
    catalogue = kt.track_holes(stack(frames, range(0, 38, 8)), "published", window_days=30)
    assert catalogue.crossings["id"].tolist() == [1, 1]


def test_the_extensions_of_one_cap_have_their_own_rates():
    frames = [POLAR | finger(facing(3) - day) | finger(facing(15) + day) for day in range(20)]
    outlook = kt.track_holes(stack(frames), "published").outlook()
    days = days_of(outlook["crossing"])
    assert (facing(days) - [facing(3), facing(15)] + [1, -1] * days + 180) % 360 == pytest.approx(180, abs=2)


def test_an_extension_that_stays_out_of_sight_is_given_up():
    frames = [POLAR | finger(facing(3))] * 6 + [np.where(LAT[:, None] > 50, POLAR, np.nan)] * 40
    catalogue = kt.track_holes(stack(frames), "published")
    assert [len(catalogue.outlook(at=catalogue.times[day], days=27)) for day in (35, 45)] == [1, 0]


@pytest.mark.parametrize(
    ("method", "view"), [("persistent", from_earth), *((method, lambda maps: maps) for method in METHODS)]
)
def test_each_extension_of_a_cap_has_crossings(method, view):
    catalogue = kt.track_holes(view(stack([POLAR | finger(facing(6)) | finger(facing(18))] * 26)), method)
    crossings = catalogue.crossings.sort_values("time")
    slack = 0.5 if view is from_earth else 0.1  # One passage does not show that these turn rigidly.
    np.testing.assert_allclose(days_of(crossings["time"]), [6, 18, 33.3, 45.3], atol=slack)
    outlook = catalogue.outlook()
    np.testing.assert_array_equal(outlook["crossing"], crossings["time"][2:])
    passing_days = (outlook["trailing_edge"] - outlook["leading_edge"]) / pd.Timedelta(days=1)
    np.testing.assert_allclose(passing_days, 20 / 13.2, atol=0.2)
    assert outlook["lat"].between(15, 45).all()


def test_an_extension_across_the_seam_is_one():
    (row,) = kt.track_holes(stack([POLAR | finger(4)] * 6), "published").outlook(days=20).itertuples()
    edges = facing(days_of(np.array([row.leading_edge, row.crossing, row.trailing_edge], "M8[ns]")))
    np.testing.assert_allclose(edges, [14, 4, 354], atol=0.5)


def test_the_ragged_edge_of_a_cap_does_not_cross():
    catalogue = kt.track_holes(stack([POLAR | cap(60, 100, 16)] * 3), "published")
    assert catalogue.history["lat_min"].max() < 45
    assert catalogue.outlook().empty


def test_an_extension_that_has_gone_is_not_forecast():
    catalogue = kt.track_holes(stack([POLAR | finger(facing(3))] * 6 + [POLAR] * 3), "published")
    assert catalogue.tracks["fate"].tolist() == ["open"]
    assert days_of(catalogue.crossings["time"]) == pytest.approx([3], abs=0.1)
    assert catalogue.outlook().empty


@pytest.mark.parametrize("method", METHODS)
def test_a_provisional_death_is_neither_open_nor_forecast(method):
    other, hole = cap(-30, 300, 10), cap(0, 100, 10)
    catalogue = kt.track_holes(stack([other | hole] * 4 + [other, other, other | hole]), method)
    absent = kt.track_holes(stack([other | hole] * 4 + [other, other]), method)
    gone = absent.tracks.query("lat > -10").iloc[0]
    assert (gone["fate"], gone["provisional"]) == ("death", True)
    assert pd.isna(gone["next_crossing"])
    assert gone["id"] not in absent.outlook()["id"].tolist()
    pd.testing.assert_frame_equal(catalogue.outlook(at=absent.times[-1]), absent.outlook())
    assert catalogue.tracks["fate"].tolist() == ["open", "open"]
    assert gone["id"] in catalogue.outlook()["id"].tolist()
