import gzip

import numpy as np
import pandas as pd
import pytest

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.wind import read_speeds

TIMES = pd.date_range("2020-02-13 22:00", periods=3, freq="h", name="time", unit="ns")
SPEEDS = pd.Series([400.0, 410.5, 620.0], TIMES, name="speed_km_s")


def assert_right(measured, expected=SPEEDS):
    pd.testing.assert_series_equal(read_speeds(measured), expected, check_freq=False)


def written(tmp_path, header, row):
    path = tmp_path / "wind.txt"
    path.write_text(header + "".join(row.format(t=time, v=speed) + "\n" for time, speed in SPEEDS.items()))
    return path


@pytest.mark.parametrize(
    "series",
    [
        SPEEDS[::-1],
        SPEEDS.tz_localize("UTC").tz_convert("Asia/Kolkata"),
        SPEEDS.set_axis(TIMES.as_unit("s")).astype("Float32"),
        SPEEDS.set_axis(TIMES.astype(str)).astype(object),
        pd.concat([SPEEDS - 5, SPEEDS + 5]),
    ],
)
def test_any_series_of_speeds_by_time(series):
    assert_right(series)


@pytest.mark.parametrize("fill", [np.nan, 9999, 99999.9, -9999.9, -1e31, 0, 999.9, np.float32(999.9), np.inf])
def test_fill_values_are_gaps(fill):
    assert_right(SPEEDS.mask(TIMES.hour == 23, fill), SPEEDS.iloc[[0, 2]])
    assert read_speeds(pd.Series(fill, TIMES)).empty


def test_an_hour_holds_the_minutes_before_it():
    minutes = pd.Series(
        [300, 400, 500], pd.to_datetime(["2020-01-01 00:30", "2020-01-01 01:00", "2020-01-01 01:01"])
    )
    assert read_speeds(minutes).to_dict() == {
        pd.Timestamp("2020-01-01 01:00"): 350,
        pd.Timestamp("2020-01-01 02:00"): 500,
    }


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time,speed\n", "{t},{v}"),
        (",speed_km_s\n", "{t},{v}"),
        ("", "{t:%Y-%m-%dT%H:%MZ},{v}"),
        ("", "{t} {v}"),
        ("time speed\n", "{t:%Y-%m-%dT%H:%M}   {v}"),
        ("Selected parameters:\n 1 SW Plasma Speed, km/s\n\nYEAR DOY HR    1\n", "{t:%Y %j %H} {v}"),
        ("time_tag,density,speed,temperature\n", "{t}.000,5.1,{v},80000"),
        ("Wind at L1\n\nFlow speed (km/s)\tDate\n", "{v}\t{t:%d/%m/%Y %H:%M}"),
        ("Time,Date,V\n", "{t:%H:%M},{t:%d %b %Y},{v}"),
        ("date,hour,Vsw\n", "{t:%Y-%m-%d},{t.hour},{v}"),
        ("Epoch,thermal_speed,bulk_speed\n", "{t},40,{v}"),
        ("year,month,day,hour,speed\n", "{t.year},{t.month},{t.day},{t.hour},{v}"),
        ("YEAR DOY HR V\n", "{t.year} {t.day_of_year} {t.hour} {v}"),
        ("", "{t.year} {t.day_of_year:3} {t.hour:2} {v}"),
    ],
)
def test_tables_as_people_save_them(tmp_path, header, row):
    assert_right(written(tmp_path, header, row))


def test_a_gzipped_table(tmp_path):
    (tmp_path / "wind.csv.gz").write_bytes(gzip.compress(SPEEDS.to_csv().encode()))
    assert_right(tmp_path / "wind.csv.gz")


@pytest.mark.parametrize("words", [55, 57])
def test_omni2_has_the_speed_in_word_25(tmp_path, words):
    start = "{t.year}{t.day_of_year:4}{t.hour:3} 2544 51 52  60  35" + " 999.9" * 14 + "  80000. 333.3"
    path = written(tmp_path, "", start + "{v:6.1f}" + " 444.4" * (words - 25))
    filled = start.format(t=TIMES[-1] + pd.Timedelta(hours=1)) + " 9999." + " 999.9" * (words - 25)
    path.write_text(path.read_text() + filled + "\n")
    assert_right(path)


@pytest.mark.parametrize(
    ("header", "row", "words"),
    [
        ("time,density\n", "{t},{v}", "no column of speeds"),
        ("time,speed ACE,speed Wind\n", "{t},{v},{v}", "could each be"),
        ("time,speed\n", "{t.hour},{v}", "no column of times"),
        ("time,speed\n", "01/02/2020 {t:%H:%M},{v}", "day/month or month/day"),
        ("time,speed\n", "{t},{v}e3", "km/s"),
        ("year,doy,hour,speed\n", "2019,366,{t.hour},{v}", "line 2.*no time"),
        ("", "2020 2 {t.day} {v}", "no header"),
        ("time density\n", "{t} {v}", "no column of speeds"),
        ("", "{t} 5.1 {v}", "cannot be read as a time"),
        ("", "1,2,3,4,5,{v}", "no header"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, header, row, words):
    with pytest.raises(InputError, match=words):
        read_speeds(written(tmp_path, header, row))


@pytest.mark.parametrize(
    "measured", [SPEEDS.reset_index(drop=True), SPEEDS.to_frame(), SPEEDS.map("{} km/s".format)]
)
def test_what_is_no_series_of_speeds_is_refused(measured):
    with pytest.raises(InputError, match="`measured`"):
        read_speeds(measured)
