import re

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.cli.bulletin import SCREEN_LINES, bulletin, outlook_bulletin
from keeptrack.cli.bulletin.events import news
from keeptrack.cli.bulletin.situation import situation
from keeptrack.holes.sphere import sun
from tests.holes.scenes import cap, caps, from_earth, magnetograms, stack, times_at


def crossing_on(day, lat=5, radius=15):
    return lat, sun.earth_lon(sun.to_days(times_at(day))), radius


def rows_under(heading, text):
    """The cells of each row of a part's table."""
    (part,) = (part for part in text.split("\n\n") if part.startswith(heading))
    return [line.split() for line in part.splitlines()[2:] if not line.endswith(".")]


def test_a_passage_stays_until_its_stream_has_passed():
    maps = stack([caps(crossing_on(5))] * 14)
    catalogue = kt.track_holes(maps, br=magnetograms(maps))
    due, under_way, over = (bulletin(catalogue.part(range(day + 1)), None, 1) for day in (7, 9, 13))
    assert rows_under("Streams", due)[0][0] in ("2020-01-08", "2020-01-09")
    assert rows_under("Streams", due)[0][-3:] == ["1", "+", "99%"]
    assert rows_under("Holes on the disk", due)[0][:3] == ["1", "N05", "W26"]
    assert rows_under("Streams", under_way)[0][:2] == ["under", "way"]
    assert rows_under("Holes on the disk", under_way)[0][0] == "1"
    assert [row[0][:7] for row in rows_under("Streams", over)] == ["2020-02"]
    assert "No hole is crossing" in over
    assert "No hole is crossing" in outlook_bulletin(situation(catalogue, None, at="2020-03-20"), False)


def test_only_the_new_maps_events_are_news():
    old, young = crossing_on(5), crossing_on(12, lat=30)
    maps = stack([caps(old)] * 3 + [caps(old, young)] * 20)
    assert "New since the last run: 2 was born" in bulletin(kt.track_holes(maps[:4]), None, 1)
    assert bulletin(kt.track_holes(maps), None, 1).endswith("No new events since the last run.")
    assert bulletin(kt.track_holes(maps), None, len(maps)).endswith("No new events in the last 7 days.")


def test_a_death_is_told_once_although_it_is_noticed_late():
    maps = stack([caps(crossing_on(5))] * 10 + [caps()] * 20)
    lines = [news(kt.track_holes(maps[:day]), 1, 3)[0] for day in range(10, 31)]
    told = [line for line in lines if "died" in line]
    assert told[0] == "New since the last run: 1 died (provisional)."
    assert told[1:] in ([], ["New since the last run: 1 died (now confirmed)."])


def test_a_crowded_sun_fits_one_screen():
    large = [(0, lon, 11) for lon in range(0, 360, 45)]
    small = [(lat, lon, 5) for lat in (-40, 40) for lon in range(0, 360, 20)]
    catalogue = kt.track_holes(stack([caps((90, 0, 20), *large)] * 5 + [caps((90, 0, 20), *large, *small)]))
    state = situation(catalogue, None)
    for text in (bulletin(catalogue, None, 1), outlook_bulletin(state, in_full=False)):
        assert len(text.splitlines()) == SCREEN_LINES
        assert max(map(len, text.splitlines())) <= 80
        assert "100%" not in text
        assert re.search(r"Polar caps: \d+ in the north\.", text)
    assert len(rows_under("Holes still", outlook_bulletin(state, in_full=True))) > 5


def test_one_side_is_never_called_the_whole_sun():
    maps = stack([caps(crossing_on(1))] * 2)
    ahead = np.array([cap(0, lon + 40, 70) for lon in sun.earth_lon(sun.to_days(maps.time.values))])
    for view, words in [
        (maps, "1 hole on the whole Sun"),
        (from_earth(maps), "one side of the Sun, seen from Earth"),
        (maps.where(ahead), "one side of the Sun, seen from 40° west of Earth"),
        (maps.where(abs(maps.lat) < 30), "on 50% of the Sun"),
    ]:
        assert words in bulletin(kt.track_holes(view), None, 1)


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_a_sun_without_holes(method):
    speeds = pd.Series(350.0, pd.date_range("2019-11-01", "2020-01-02", freq="h"))
    text = bulletin(kt.track_holes(stack([caps()]), method=method), speeds, 1)
    assert "No stream is expected" in text
    assert "measured up to 2020-01-01 00:00" in text
