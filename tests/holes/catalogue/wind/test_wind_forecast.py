import sys

import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.wind import streams
from keeptrack.holes.catalogue.wind.peaks import find_streams
from keeptrack.holes.sphere import sun
from tests.holes.scenes import LAT, LON, cap, caps, from_earth, magnetograms, stack, times_at

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
DAYS = 40
NOW = pd.Timestamp(times_at(DAYS - 1))
POLES = (90, 0, 25), (-90, 0, 25)


def crossing_in(days, lat=5, radius=15):
    """A hole that faces Earth this long after the last map."""
    return lat, sun.earth_lon(sun.to_days(NOW.to_numpy()) + days), radius


def steady(*holes):
    return stack([caps(*POLES, *holes)] * DAYS)


def wind(peak_days=None):
    """Slow wind from long before the last map until long after, perhaps with one stream."""
    times = pd.date_range(NOW - 100 * DAY, NOW + 30 * DAY, freq="h")
    days = (times - NOW) / DAY
    return pd.Series(
        380.0 if peak_days is None else 380 + 250 * np.exp(-((days - peak_days) ** 2) / 2), times
    )


def width(rows):
    return rows["high_km_s"] - rows["low_km_s"]


def at_day(rows, days):
    return rows.iloc[int(days * 24)]


@pytest.fixture(scope="module")
def catalogue():
    maps = from_earth(steady(crossing_in(2)))
    return kt.track_holes(maps, br=magnetograms(maps))


def test_the_table_is_hourly_from_the_last_map(catalogue):
    rows = catalogue.wind_forecast()
    assert list(rows) == ["time", "speed_km_s", "low_km_s", "high_km_s", "id"]
    assert rows["time"].tolist() == pd.date_range(NOW, periods=27 * 24, freq="h").tolist()
    assert ((rows["low_km_s"] > 200) & (rows["low_km_s"] < rows["speed_km_s"])).all()
    assert (rows["speed_km_s"] < rows["high_km_s"]).all()
    pd.testing.assert_frame_equal(catalogue.wind_forecast(days=2), rows[:48])


def test_a_stream_follows_its_holes_crossing_by_four_days(catalogue):
    rows = catalogue.wind_forecast()
    (stream,) = streams(catalogue, rows).to_dict("records")
    assert stream["id"] == catalogue.history.query("abs(lat) < 30")["id"].unique().item()
    assert (stream["polarity"], stream["under_way"]) == (1, False)
    assert 5.5 < (stream["peak"] - NOW) / DAY < 7
    assert stream["peak"] - 2 * DAY < stream["arrival"] < stream["peak"] < stream["end"]
    assert stream["peak_low_km_s"] < stream["speed_km_s"] < stream["peak_km_s"] < stream["peak_high_km_s"]
    assert stream["speed_km_s"] > 500
    assert at_day(rows, 18)["id"] == 0
    assert at_day(rows, 18)["speed_km_s"] < 420


@pytest.mark.parametrize("west_deg", [-100, 60, 180])
def test_any_observers_maps_give_earths_wind(catalogue, west_deg):
    maps = steady(crossing_in(2))
    lons = sun.earth_lon(sun.to_days(maps.time.values)) + west_deg
    rows = kt.track_holes(maps.where(np.array([cap(0, lon, 70) for lon in lons]))).wind_forecast()
    assert abs(rows["speed_km_s"].argmax() - catalogue.wind_forecast()["speed_km_s"].argmax()) < 6


def test_nothing_later_than_the_issue_is_used():
    at = NOW - 9.7 * DAY
    maps, speeds = (
        steady(crossing_in(2), crossing_in(4.5, radius=8)),
        wind(-20).resample("10min").interpolate(),
    )
    expected = kt.track_holes(maps.sel(time=slice(at))).wind_forecast(at, speeds[:at])
    assert expected["id"].nunique() == 3

    maps[maps.time > at] = caps(*POLES, crossing_in(3, radius=30))  # The two holes merge.
    speeds[speeds.index > at] = 900
    pd.testing.assert_frame_equal(kt.track_holes(maps).wind_forecast(at, speeds), expected)


def test_hindsight_refuses_a_time_of_issue():
    catalogue = kt.retrack(kt.track_holes(steady()[:5]), hindsight=True)
    assert len(catalogue.wind_forecast()) == 27 * 24
    with pytest.raises(InputError, match="already know later maps"):
        catalogue.wind_forecast(at="2020-01-03")


@pytest.mark.parametrize("days", [0, -1, np.nan, 1000])
def test_the_horizon_is_checked(catalogue, days):
    with pytest.raises(InputError, match="days ahead"):
        catalogue.wind_forecast(days=days)


@pytest.mark.parametrize("measured", [None, wind()[: NOW - 95 * DAY], wind()[NOW + HOUR :], wind() * np.nan])
def test_it_says_when_it_has_only_the_maps(catalogue, measured):
    rows = catalogue.wind_forecast(measured=measured)
    assert rows.attrs["basis"].startswith("From the maps alone")
    pd.testing.assert_frame_equal(rows, catalogue.wind_forecast())


def test_a_measured_stream_returns_a_rotation_later(catalogue):
    plain, returning = (catalogue.wind_forecast(measured=wind(days)) for days in (None, 18 - 27.25))
    gain = returning["speed_km_s"] - plain["speed_km_s"]
    assert gain.argmax() / 24 == pytest.approx(18, abs=0.5)
    assert 50 < gain.max() < 250
    assert "measured up to 2020-02-09 00:00" in returning.attrs["basis"]


def test_the_rotation_before_stands_in_for_one_that_is_missing(catalogue):
    plain, returning = (
        catalogue.wind_forecast(measured=wind(days)[: NOW - 25 * DAY]) for days in (None, 18 - 54.5)
    )
    assert at_day(returning, 18)["speed_km_s"] > at_day(plain, 18)["speed_km_s"] + 20


def test_gaps_and_daily_values_change_little(catalogue):
    speeds = wind(-9)
    expected = catalogue.wind_forecast(measured=speeds)["speed_km_s"]
    for sparse in (speeds[::24], speeds.where(speeds.index.hour < 12)):
        assert (catalogue.wind_forecast(measured=sparse)["speed_km_s"] - expected).abs().max() < 15


def test_the_forecast_starts_from_the_latest_measurement(catalogue):
    rows = catalogue.wind_forecast(measured=wind(0))
    assert at_day(rows, 0)["speed_km_s"] == pytest.approx(630, abs=10)
    assert at_day(width(rows), 0) < at_day(width(rows), 12) / 2
    assert streams(catalogue, rows)["under_way"].tolist()[:2] == [True, False]


@pytest.mark.parametrize("measured", [None, wind()])
def test_the_interval_widens_where_the_sun_was_not_seen_lately(measured):
    maps = steady()
    seen = kt.track_holes(maps).wind_forecast(measured=measured)
    is_source = np.abs((LON - crossing_in(1)[1] + 180) % 360 - 180) < 50
    maps = maps.astype(float)
    maps[10:, :, is_source] = np.nan
    partly = kt.track_holes(maps).wind_forecast(measured=measured)
    stopped = kt.track_holes(maps[:10]).wind_forecast(NOW, measured)
    for rows in (partly, stopped):
        assert at_day(width(rows), 5) > 1.05 * at_day(width(seen), 5)
    assert at_day(width(partly), 19) == pytest.approx(at_day(width(seen), 19), rel=0.03)


def test_a_year_old_map_foretells_no_stream(catalogue):
    rows = catalogue.wind_forecast(at=NOW + 365 * DAY)
    assert streams(catalogue, rows).empty
    assert (rows["id"] == 0).all()


@pytest.mark.parametrize("value", [0, 1])
def test_one_odd_map_gives_possible_speeds(value):
    one = from_earth(stack([np.full((len(LAT), len(LON)), value)]))
    rows = kt.track_holes(one).wind_forecast(measured=wind())
    assert rows["speed_km_s"].between(270, 850).all()


def test_a_stream_lasts_while_it_is_above_half_its_height():
    times = pd.date_range(NOW, periods=12, freq="h")
    speeds = pd.Series([600, 500, 400, 400, 440, 520, 510, 600, 510, 400, 420, 400], times)
    hours = (find_streams(speeds) - NOW) // HOUR
    assert hours.to_numpy().tolist() == [[0, 0, 1], [5, 7, 8]]


def test_the_benchmark_agrees_with_the_shared_score(data, monkeypatch):
    from benchmarks import wind as benchmark

    monkeypatch.syspath_prepend(data.parent / "scores")
    monkeypatch.delitem(sys.modules, "wind", raising=False)
    import wind as shared

    maps = benchmark.track("scss-2012-2013").during("2013-01-01", "2013-03-31")
    replayed = benchmark.replay(maps, benchmark.read_wind())
    own = benchmark.scores(benchmark.foresee(benchmark.model.fitted_model(), *replayed))
    table = shared.table(shared.hours(maps.wind_forecast, pd.DatetimeIndex(maps.times), shared.read_wind()))
    np.testing.assert_allclose(own[:3], table[own.columns][:3])
    assert own["gain"].iloc[3] == pytest.approx(table["error"].iloc[4] - table["error"].iloc[3])
