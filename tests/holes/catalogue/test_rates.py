import numpy as np
import pandas as pd
import pytest

import keeptrack as kt
from keeptrack.holes.catalogue.tables import rates
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.sun import CARRINGTON_DEG_DAY
from tests.holes.scenes import LAT, START, cap, caps, from_earth, stack

RATE_COLUMNS = ["rate_deg_day", "rate_error_deg_day"]


def fixes_at(days, lons):
    """A hole for each row of `lons`."""
    ids = np.arange(len(lons)).repeat(len(days))
    places = pd.DataFrame({"id": ids, "day": np.tile(days, len(lons)), "lon": lons.ravel() % 360, "lat": 0.0})
    shape = {"area_sr": 1.0, "east_deg": 9, "west_deg": 9, "polar": False}
    return places.assign(**shape, cut=False, weight=1.0, from_meridian=np.nan)


def flickering(days, drifts, seed=0):
    random = np.random.default_rng(seed)
    frames = []
    for day in days:
        holes = [(20, 10 + 90 * number + drift * day) for number, drift in enumerate(drifts)]
        fringe = caps(*((*hole, 13) for hole in holes))
        frames.append(caps(*((*hole, 10) for hole in holes)) | (fringe & (random.random(fringe.shape) < 0.5)))
    return stack(frames, days)


def test_the_filter_is_generalised_least_squares():
    random = np.random.default_rng(0)
    days, lons = np.cumsum(random.uniform(0.5, 4, 9)), random.normal(100, 2, (1, 9))
    sums, _ = rates._whitened_sums(fixes_at(days, lons), np.array([0]), np.array([9]))
    design = np.column_stack([np.ones(9), days])
    for wander, (time_time, time_lon, _) in zip(rates._WANDER.ravel(), sums[0, ..., 0].T, strict=True):
        weights = np.linalg.inv(np.eye(9) + wander * np.minimum.outer(days, days))
        covariance = np.linalg.inv(design.T @ weights @ design)
        assert time_lon / time_time == pytest.approx((covariance @ design.T @ weights @ lons[0])[1])
        assert 1 / time_time == pytest.approx(covariance[1, 1])


@pytest.mark.parametrize("count", [5, 15, 40])
@pytest.mark.parametrize("memory", [0, 0.4])
def test_twice_the_error_holds_the_true_rate(count, memory):
    noise = np.random.default_rng(count).normal(0, 0.3, (2000, count))
    for day in range(1, count):
        noise[:, day] += memory * noise[:, day - 1]
    days = np.arange(float(count))
    rate, error = rates.lifelong_rates(fixes_at(days, noise - 0.4 * days)).dropna().to_numpy().T
    assert 0.9 <= np.mean(np.abs(rate - CARRINGTON_DEG_DAY + 0.4) < 2 * error) <= 0.99


@pytest.mark.parametrize("method", ["persistent", "published"])
def test_rates_are_measured_and_owe_nothing_to_latitude(method):
    drifts = [-0.6, 0, 0.5]
    tracks = kt.track_holes(flickering(np.arange(16), drifts), method).tracks.sort_values("lon")
    np.testing.assert_allclose(tracks["rate_deg_day"] - CARRINGTON_DEG_DAY, drifts, atol=0.08)
    assert tracks["rate_error_deg_day"].between(0.003, 0.08).all()


def test_cut_sightings_do_not_mislead():
    tracks = kt.track_holes(from_earth(flickering(np.arange(40), [-0.3]))).tracks
    assert tracks["rate_deg_day"].item() == pytest.approx(CARRINGTON_DEG_DAY - 0.3, abs=0.05)


def test_what_the_sightings_do_not_measure_is_nan():
    polar = np.broadcast_to(LAT[:, None] > 65, cap(0, 0, 1).shape)
    frames = [polar | cap(30, 100, 8)] + [polar | cap(-30, 200, 8)] * 3 + [polar] * 3
    catalogue = kt.track_holes(stack(frames), "published")
    assert len(catalogue.tracks) == 3
    for table in (catalogue.tracks, catalogue.history, catalogue.regions):
        assert table[RATE_COLUMNS].isna().all(axis=None)


def test_running_rates_know_nothing_later_and_agree_in_parts():
    maps = flickering(np.append(np.arange(0, 6, 0.4), np.arange(6, 130, 5)), [-0.1, 0.2])
    catalogue = kt.track_holes(maps, "published")
    history = catalogue.history
    assert history["rate_deg_day"][:12].isna().all()
    assert history["rate_deg_day"][-20:].notna().all()
    early = kt.track_holes(maps[:22], "published").history
    pd.testing.assert_frame_equal(early, history[: len(early)], check_exact=True)
    pieces = pd.concat([piece.history for piece in catalogue.pieces(7)], ignore_index=True)
    pd.testing.assert_frame_equal(pieces, history, check_exact=True)


@pytest.mark.parametrize("step_days", [1, 0.25])
def test_one_passage_gives_no_rate_and_the_next_a_true_one(step_days):
    """The centroid runs ahead of the hole on the disk, as real ones do, and strays near the limb."""
    days = np.arange(0, 42, step_days)
    west = (13.2 * (days - 6) + 180) % 360 - 180
    lons = sun.earth_lon(sun.to_days(START) + 6) - 0.2 * days + west / 15 + 6 * (west > 58) * (days > 20)
    maps = from_earth(stack([cap(0, lon, 12) for lon in lons], days), 88)
    catalogue = kt.track_holes(maps, "published", window_days=30)
    history = catalogue.history
    assert history.loc[history["time"] < np.datetime64("2020-01-20"), RATE_COLUMNS].isna().all(axis=None)
    assert catalogue.during(None, "2020-01-20").tracks["rate_deg_day"].isna().all()
    for table in (history, catalogue.tracks):
        assert table["rate_deg_day"].iloc[-1] == pytest.approx(CARRINGTON_DEG_DAY - 0.2, abs=0.02)


def test_errors_are_honest_where_the_limb_hides_holes():
    scene = simulate_sun(150, seed=1, view_deg=75, hiding=0.1, lineage=0, flicker_deg=1, grid=(180, 90))
    catalogue = kt.track_holes(scene.maps["mask"])
    labels, truth = catalogue.labels().values, scene.maps["truth"].values
    tracks = catalogue.tracks.dropna(subset="rate_deg_day")
    true_rates = [scene.rates[np.bincount(truth[labels == id]).argmax()] for id in tracks["id"]]
    assert len(tracks) >= 5
    assert np.mean((tracks["rate_deg_day"] - true_rates).abs() < 2 * tracks["rate_error_deg_day"]) >= 0.85
