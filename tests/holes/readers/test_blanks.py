"""Zeros in place of the far side."""

import numpy as np
import pytest
import xarray as xr

import keeptrack as kt
from keeptrack.holes.score import identity_score
from keeptrack.holes.sphere import sun
from tests.holes.readers import builders as b

HOLES = [(25, 5, 12), (-30, 70, 10), (10, 130, 9), (-15, 200, 12), (35, 260, 10), (-5, 310, 8)]
LAT = b.LAT[:, None]


def series(holes=HOLES, days=30, reach=180, start=b.TIME, far=0.0):
    """Daily masks, with `far` beyond `reach` degrees from the centre of Earth's view."""
    times = np.datetime64(start, "ns") + np.arange(days) * np.timedelta64(1, "D")
    mask = np.any([b.cap(LAT, b.LON, *hole) for hole in holes], axis=0)
    views = [b.cap(LAT, b.LON, sun.earth_lat(day), sun.earth_lon(day), reach) for day in sun.to_days(times)]
    return xr.DataArray(np.where(views, mask, far), {"time": times, "lat": b.LAT, "lon": b.LON})


@pytest.mark.parametrize("reach", [65, 75, 88])
def test_zeros_for_the_far_side_are_refused_and_the_advice_gives_the_clean_result(tmp_path, reach):
    zeros, output = series(days=40, reach=reach), tmp_path / "run.sqlite"
    with pytest.raises(kt.InputError, match="--view earth"):
        kt.track_holes(list(zeros), output=output, skip_unreadable=True)
    assert not output.exists()
    followed, clean = (
        kt.track_holes(zeros, view="Earth"),
        kt.track_holes(series(days=40, reach=reach, far=np.nan)),
    )
    np.testing.assert_array_equal(followed.labels(), clean.labels())
    assert len(followed.tracks) == len(HOLES)
    assert kt.track_holes(zeros, view="whole").observed().all()


def test_a_daily_run_is_stopped_too(tmp_path):
    def add_each_day():
        for one in series(reach=75):
            with kt.HoleTracker(tmp_path / "run.sqlite") as tracker:
                tracker.add(one)

    with pytest.raises(kt.InputError, match="Earth's side"):
        add_each_day()
    assert len(kt.open_catalogue(tmp_path / "run.sqlite")) < 10


def test_zeros_that_follow_a_marked_far_side_are_refused_at_once(tmp_path):
    marked, output = series(days=2, reach=75, far=np.nan), tmp_path / "run.sqlite"
    kt.track_holes(marked[0], output=output)
    with pytest.raises(kt.InputError, match="in the catalogue leave it unobserved"):
        kt.track_holes(marked[1].fillna(0), output=output)
    assert len(kt.track_holes(marked[1].fillna(0), output=output, view="earth")) == 2


def test_one_map_is_enough_if_a_polar_hole_is_cut_off():
    with pytest.raises(kt.InputError, match="cut off at 80°"):
        kt.track_holes(series([(-90, 0, 30)], days=1, reach=80))


@pytest.mark.parametrize("lon", range(0, 360, 40))
def test_a_whole_sun_with_one_hole_is_not_taken_for_a_near_side(lon):
    box = series(days=12, start="2011-06-01")  # Earth is over the equator, so a meridian can follow the limb.
    box.values[:] = (abs(LAT) < 35) & ((b.LON - lon) % 360 < 40)
    for maps in (box, series([(20, lon, 25)], days=12), series([(70, lon, 15), (-10, lon, 10)], days=12)):
        with kt.HoleTracker() as tracker:
            assert sum(tracker.add(one).added for one in maps) == 12


@pytest.mark.parametrize(("scale", "quiet", "dark"), [("linear", 200, 50), ("log", 150, 110)])
@pytest.mark.parametrize("blank", [0, -999, -np.inf])
def test_a_blank_far_side_is_no_hole_in_brightness(scale, quiet, dark, blank):
    clean = series(days=1, reach=80, far=np.nan)
    euv = (quiet + (dark - quiet) * clean) * np.random.default_rng(0).lognormal(0, 0.02, clean.shape)
    xr.testing.assert_equal(kt.detect_holes(euv.fillna(blank), scale), kt.detect_holes(euv, scale))


def test_a_lost_patch_is_unobserved_but_scattered_or_clipped_zeros_are_dark():
    euv = 200 - 199 * series(days=1)
    euv.values[0, ::2, ::2] *= euv.values[0, ::2, ::2] > 1
    euv.values[0, 5:10, 40:50] = euv.values[0, :, 120] = 0
    linear, log = (kt.read_maps(euv, values="brightness", settings={"scale": s}) for s in ("linear", "log"))
    assert (linear.isnull().sum(), log.isnull().sum()) == (50 + 90, 0)


def test_the_simulated_near_side_keeps_its_identities(data):
    scene = xr.load_dataset(data / "scenes" / "earth-daily.nc").isel(time=slice(100))
    with pytest.raises(kt.InputError, match="--view earth"):
        kt.track_holes(scene["mask"].fillna(0))
    labels = kt.track_holes(scene["mask"].fillna(0), view="earth").labels()
    assert identity_score(scene["truth"].values, labels.values) > 0.98
