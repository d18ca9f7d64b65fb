import astropy.units as u
import numpy as np
from astropy.time import Time
from astropy.utils import iers
from sunpy.coordinates import sun as ephemeris
from sunpy.sun import constants, models

from keeptrack.holes.sphere import sun


def test_the_closed_forms_agree_with_sunpy():
    times = np.datetime64("1972-01-01", "s") + np.arange(0, 19_000, 97).astype("timedelta64[D]")
    days = sun.to_days(times)
    with iers.conf.set_temp("auto_download", False), iers.conf.set_temp("auto_max_age", None):
        moments = Time(times)
        assert np.abs((sun.earth_lon(days) - ephemeris.L0(moments).deg + 180) % 360 - 180).max() < 0.02
        np.testing.assert_allclose(sun.earth_lat(days), ephemeris.B0(moments).deg, atol=0.01)
        np.testing.assert_allclose(
            sun.carrington_rotation(days), ephemeris.carrington_rotation_number(moments), atol=1e-4, rtol=0
        )
        np.testing.assert_allclose(
            sun.earth_distance_m(days), ephemeris.earth_distance(moments).to_value(u.m), rtol=2e-4
        )


def test_the_constants_are_sunpy_s():
    lat = np.array([0, 30, 60, 90])
    rates = models.differential_rotation(1 * u.day, lat * u.deg, model="howard").deg
    np.testing.assert_allclose(sun.differential_rate(lat), rates, atol=1e-3)
    assert constants.radius.to_value(u.km) == sun.RADIUS_KM


def test_nanoseconds_come_and_go_for_one_time_or_many():
    times = np.array(["1970-01-01T00:00:01", "2011-02-15"], "datetime64[s]")
    assert sun.to_ns(times).tolist() == [10**9, 1_297_728_000 * 10**9]
    np.testing.assert_array_equal(sun.from_ns(sun.to_ns(times)), times)
    assert isinstance(sun.to_ns(times[0]), np.integer)
    assert isinstance(sun.from_ns(10**9), np.datetime64)
