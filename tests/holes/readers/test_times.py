import numpy as np
import pytest
from astropy.time import Time
from hypothesis import given
from hypothesis import strategies as st
from xarray.coding.times import encode_cf_datetime

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.times import day_comes_first, decode_times, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2011-01-25T23:00:00",
        "2011-1-25 23:00 UT",
        "2011/01/26 00:30:00.000+01:30",
        "2011:01:25_23h:00m:00s",
        "2011.01.25_23:00:34_TAI",
        "20110125T230000Z",
        "201101252300",
        "2011-01-25_23-00-00",
        "2011-01-26 01:00 UTC+2",
        "2011-01-25T22:59:60",
        "25-Jan-2011 23:00",
        "Tuesday, January 25, 2011 11:00 p.m.",
        "25.01.2011 23:00:00,0",
        "1/25/2011 11:00:00 PM",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text) == np.datetime64("2011-01-25T23:00")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "40568.5",
        "2011-13-01",
        "2011-01-25 25:00",
        "1/25/11",
        "3/4/2011",
        "0011-01-25",
        "Jan 2011",
        "2011-01-25 23:00 EST",
    ],
)
def test_doubtful_times_are_refused(text):
    with pytest.raises(InputError):
        parse_time(text)


def test_one_clear_date_settles_a_column():
    assert parse_time("03/04/2011", day_comes_first(["03/04/2011", "13/04/2011"])) == np.datetime64(
        "2011-04-03"
    )
    assert parse_time("03/04/2011", day_comes_first(["03/04/2011", "03/14/2011"])) == np.datetime64(
        "2011-03-04"
    )


@pytest.mark.parametrize("tai", ["1997-01-01T00:00:10", "2017-01-01T00:00:20", "2017-01-01T00:00:50"])
def test_tai_agrees_with_astropy_around_leap_seconds(tai):
    assert parse_time(f"{tai}_TAI") == Time(tai, scale="tai").utc.datetime64


@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=4), st.sampled_from([1, 10**6, 60 * 10**9]))
def test_times_that_xarray_wrote_come_back_exactly(counts, step_ns):
    times = np.datetime64("2011-01-20T19:59:57", "ns") + np.array(counts, "timedelta64[ns]") * step_ns
    np.testing.assert_array_equal(decode_times(*encode_cf_datetime(times)), times)


def test_fractions_and_julian_dates():
    expected = np.datetime64("2011-01-25T08:00")
    assert decode_times(np.array([24 + 1 / 3]), "Days since 2011-1-1 0:0:0") == expected
    assert decode_times(np.array([55_586 + 1 / 3]), "d since 1858-11-17") == expected
    assert decode_times(np.array([734_161 * 24 + 8]), "hours since 1-1-1", "proleptic_gregorian") == expected
    assert decode_times(np.array([1]), "weeks since 18 Jan 2011 08:00") == expected
    assert decode_times(np.array([2_455_586.5 + 1 / 3]), "Julian date") == expected
