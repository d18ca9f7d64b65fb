"""The wind on the holes page, and what the page says of its observer."""

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.catalogue.wind import streams
from keeptrack.holes.sphere import sun
from keeptrack.report.holes import write_holes_report
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.holes.page.film import film_of
from keeptrack.report.holes.page.viewpoints import view_in_words
from tests.holes.scenes import cap, caps, from_earth, stack, times_at
from tests.report.browsing import listed, on_chart, on_map, picked, tip_at, traces


@pytest.fixture(scope="module")
def catalogue():
    return kt.track_holes(stack([caps((0, 200, 25), (5, 320, 22))] * 4))


def drawn(page, name):
    (trace,) = traces(page, "wind", name)
    return [value for value in trace["y"] if value is not None]


def test_the_forecast_is_drawn_with_its_band_and_says_that_it_rests_on_maps_alone(show, catalogue):
    page, forecast = show(catalogue), catalogue.wind_forecast()
    assert "maps alone" in page.inner_text("#basis")
    assert drawn(page, "forecast") == pytest.approx(forecast["speed_km_s"].tolist(), abs=0.1)
    assert drawn(page, "band") == pytest.approx(
        [*forecast["high_km_s"], *forecast["low_km_s"][::-1]], abs=0.1
    )
    assert drawn(page, "measured") == []


def test_a_click_on_a_stream_or_its_row_picks_its_hole(show, catalogue):
    page, expected = show(catalogue), streams(catalogue, catalogue.wind_forecast())
    assert listed(page, "streams") == expected["id"].tolist()
    assert set(expected["id"]) == {1, 2}
    for stream in expected.itertuples():
        page.mouse.click(*on_chart(page, "wind", stream.peak, 300))
        assert (picked(page), page.input_value("#time")) == (stream.id, "3")
    peak = on_chart(page, "wind", stream.peak, stream.speed_km_s)
    assert f"forecast {stream.speed_km_s:.0f} km/s" in tip_at(page, peak)
    assert f"\t{round(stream.peak_km_s, -1):.0f}\t" in page.locator("#streams tbody tr").last.inner_text()
    page.locator("#streams tbody tr").first.click()
    assert picked(page) == expected["id"][0]


def test_measured_wind_is_drawn_beside_the_forecast_that_it_changes(show, catalogue):
    hours = pd.date_range(times_at(-60)[()], times_at(5)[()], freq="h")
    speeds = pd.Series(500 + 100 * np.sin(np.arange(len(hours)) / 50), hours).drop(hours[-200:-150])
    page = show(catalogue, wind=speeds)
    assert "measured up to 2020-01-04" in page.inner_text("#basis")
    assert drawn(page, "measured") == pytest.approx(speeds[times_at(3 - 27)[()] :].tolist(), abs=0.1)
    assert traces(page, "wind", "measured")[0]["y"].count(None) == 2  # At the gap, and at the end.
    forecast = catalogue.wind_forecast(measured=speeds)
    assert drawn(page, "forecast") == pytest.approx(forecast["speed_km_s"].tolist(), abs=0.1)


def test_the_page_never_replaces_the_wind_file(catalogue, tmp_path):
    (wind := tmp_path / "wind.html").write_text("time,speed\n2020-01-01 00:00,400\n")
    with pytest.raises(kt.InputError, match="is an input too"):
        write_holes_report(catalogue, wind, wind=wind, overwrite=True)


def from_the_west(maps):
    """As a spacecraft 90° ahead of Earth sees them."""
    days = sun.to_days(maps.time.values)
    return maps.where(np.array([cap(0, lon + 90, 70) for lon in sun.earth_lon(days)]))


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        (lambda maps: maps, "The whole Sun"),
        (from_earth, "One side of the Sun (33%), from Earth"),
        (from_the_west, "One side of the Sun (33%), from 90° west of Earth"),
        (lambda maps: maps.sel(lat=slice(-30, 30)), "50% of the Sun in a map, on average"),
    ],
)
def test_only_the_whole_sun_is_called_so(seen, words):
    film = film_of(Window(kt.track_holes(seen(stack([caps((0, 200, 25))] * 2)))), None)
    assert view_in_words(film.maps) == words


def test_angles_of_view_are_the_observers_and_the_meridian_is_earths(show):
    lon = (sun.earth_lon(sun.to_days(times_at(0))) + 110) % 360
    page = show(kt.track_holes(from_the_west(stack([caps((0, lon, 10))]))))
    assert page.inner_text("#disk-caption") == "As seen from 90° west of Earth"
    assert page.locator("#disk-ids span").all_inner_texts() == ["1"]
    tip = tip_at(page, on_map(page, 0, lon))
    assert "seen 20° from disk centre" in tip
    assert "° west of Earth's central meridian" in tip
