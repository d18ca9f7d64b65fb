import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.catalogue.tables.sightings import survey_of
from keeptrack.holes.sphere import sun
from tests.holes.scenes import START, cap, caps, from_earth, stack

FIRST_DAY = sun.to_days(START)


def facing(day):
    return sun.earth_lon(FIRST_DAY + day)


def from_aside(maps, ahead_deg):
    """As an observer on the equator sees them, who is this far ahead of Earth."""
    lons = (sun.earth_lon(sun.to_days(maps.time.values)) + ahead_deg) % 360
    seen = maps.where(np.array([cap(0, lon, 75) for lon in lons]))
    return seen.assign_coords(observer_lon=("time", lons), observer_lat=("time", 0 * lons))


@pytest.mark.parametrize("view", [from_earth, lambda maps: maps])
def test_a_hole_has_a_row_for_each_passage_at_its_best_view(view):
    catalogue = kt.track_holes(view(stack([caps((20, facing(5), 10))] * 64)))
    passages = catalogue.passages
    assert passages[["id", "passage", "frame"]].to_numpy().tolist() == [[1, 1, 5], [1, 2, 32], [1, 3, 60]]
    assert passages["view_deg"][0] == pytest.approx(20 - sun.earth_lat(FIRST_DAY + 5), abs=0.3)
    assert passages["whole"].all()
    history = catalogue.history
    assert passages[list(history)].equals(history[history["frame"].isin([5, 32, 60])].reset_index(drop=True))


def test_a_hole_on_the_seam_has_one_passage_and_a_cap_one_a_rotation():
    frames = [caps((0, 2 * (-1) ** day, 12), (90, 0, 35)) for day in range(64)]
    catalogue = kt.track_holes(from_earth(stack(frames)))
    polar, low = (catalogue.passages.query(chosen) for chosen in ("lat > 45", "lat < 45"))
    assert (polar["carrington_rotation"] // 1).tolist() == [2225, 2226, 2227, 2228]
    assert not polar["whole"].any()
    assert (low["view_deg"] < 12).tolist() == [True] * 3
    assert np.diff(low["frame"]).min() > 20


def test_views_are_the_observers_and_crossings_are_earths():
    catalogue = kt.track_holes(from_aside(stack([caps((0, facing(3), 10))] * 46), 120))
    passages = catalogue.passages
    assert passages["frame"].tolist() == [12, 39]
    assert (passages["view_deg"] < 7).all()
    np.testing.assert_allclose(passages["stonyhurst_lon"], 120, atol=7)
    days = sun.to_days(catalogue.crossings["time"].to_numpy()) - FIRST_DAY
    np.testing.assert_allclose(days, [30.3, 57.7], atol=0.2)
    assert catalogue.outlook()["crossing"].tolist() == catalogue.crossings["time"][1:].tolist()


def test_the_observer_moves_on_between_the_daily_maps():
    maps = from_earth(stack([caps((0, facing(1), 10))] * 8, np.arange(8) / 4))
    catalogue = kt.track_holes(maps, "published")
    angles = survey_of(catalogue).sightings["from_meridian"]
    np.testing.assert_allclose(angles, catalogue.history["stonyhurst_lon"], atol=0.3)
