"""Measured speeds, from a Series, a table or an OMNI2 file."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from keeptrack._util.delimited import Table, read_table
from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack._util.numerals import is_number
from keeptrack.holes.readers.times import day_comes_first, parse_time

Measured: TypeAlias = "pd.Series | PathLike"

_POSSIBLE_KM_S = 150, 3000
_NINES_KM_S = 999, 999.9, 999.99  # The only fill values that a real wind could have.
_MOST_KINDS_OF_FILL = 2

_OMNI2_LEAST_COLUMNS, _OMNI2_SPEED_COLUMN = 55, 24
_OMNIWEB_HEADER = [["year"], ["doy"], ["hr"], []]  # It numbers its variables.
_SPEED_NAMES = ("speed", "velocity", "v", "vsw", "vp")
_OTHER_SPEEDS = ("thermal", "alfven", "sound", "sigma", "error", "std", "flag", "x", "y", "z")
_UNIT_WORDS = ("km", "s", "kms")
_TIME_NAMES = ("date", "time", "datetime", "timestamp", "epoch", "utc", "ut")
_CALENDAR_NAMES = {
    "year": ("year", "yr", "yyyy"),
    "month": ("month", "mo"),
    "day": ("day", "doy", "da", "dd"),
    "hour": ("hour", "hr", "hh"),
    "minute": ("minute", "min", "mn"),
}
_ADVICE = "Give a table with the columns 'time' and 'speed', or an OMNI2 file such as omni2_2024.dat."


def read_speeds(measured: Measured) -> pd.Series:
    """Hourly speeds in km/s by time in UTC, ascending, without gaps' rows or fill values.

    Each is the mean over the hour that ends at its time, so that none knows a later measurement.

    Parameters
    ----------
    measured
        A Series of speeds by time, a text table of time and speed, or an OMNI2 text file.
    """
    if isinstance(measured, pd.Series):
        name, speeds = "`measured`", _from_series(measured)
    elif isinstance(measured, str | os.PathLike):
        name, speeds = str(measured), _from_file(measured)
    else:
        raise InputError(f"`measured` is a {type(measured).__name__}. Give a Series of speeds, or a file.")

    real = speeds[speeds.between(*_POSSIBLE_KM_S) & ~speeds.round(2).isin(_NINES_KM_S)]
    if real.empty and speeds.nunique() > _MOST_KINDS_OF_FILL:
        raise InputError(
            f"{name} has no speed between {_POSSIBLE_KM_S[0]} and {_POSSIBLE_KM_S[1]}. Give speeds in km/s."
        )
    hours = pd.DatetimeIndex(real.index, name="time").as_unit("ns").ceil("h")
    return real.groupby(hours).mean().rename("speed_km_s")


def _from_series(series: pd.Series) -> pd.Series:
    if isinstance(series.index, pd.DatetimeIndex):
        times = series.index.tz_convert(None) if series.index.tz else series.index
    elif series.empty or not pd.api.types.is_numeric_dtype(series.index):
        times = _parse_times([str(time) for time in series.index])
    else:
        raise InputError("`measured` is indexed by numbers. Index it by time, as with `set_index('time')`.")
    try:
        return pd.Series(series.to_numpy(float, na_value=np.nan), times)
    except (TypeError, ValueError):
        raise InputError("`measured` holds values that are not numbers. Give speeds in km/s.") from None


def _from_file(path: PathLike) -> pd.Series:
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file of wind speeds. {_ADVICE}")
    table = read_table(path, (*_TIME_NAMES, *_SPEED_NAMES, "year"))
    if len(table.header) == 1 and table.values is None:
        table = _split_at_last_blank(table)
    words = [re.findall(r"[a-z]+", name.lower()) for name in table.header]
    if not any(words) or words == _OMNIWEB_HEADER:
        words = _implied_header(table)
    column = _speed_column(table, words)
    words[column] = []
    return pd.Series(table.numbers([column])[:, 0], _times_of_rows(table, words))


def _split_at_last_blank(table: Table) -> Table:
    """Times hold blanks too, so a table that has no other delimiter is read as one column."""
    header, *rows = ([*row[0].rsplit(maxsplit=1), "", ""][:2] for row in [table.header, *table.rows])
    if is_number(header[1]):  # What was taken for a header is the first row.
        return replace(table, header=["", ""], rows=[header, *rows], lines=[table.lines[0] - 1, *table.lines])
    return replace(table, header=header, rows=rows)


def _implied_header(table: Table) -> list[list[str]]:
    """OMNI2's files have no header, and OMNIWeb's listings do not name their variable."""
    width = len(table.header)
    if width >= _OMNI2_LEAST_COLUMNS:
        names = {0: "year", 1: "doy", 2: "hour", _OMNI2_SPEED_COLUMN: "speed"}
        return [[names.get(column, "")] for column in range(width)]
    usual = {2: "time speed", 3: "date time speed", 4: "year doy hour speed"}
    if width not in usual or (width == 4 and _could_be_month_and_day(*table.numbers([1, 2]).T)):
        raise InputError(f"{table.path} has {width} columns and no header. {_ADVICE}")
    return [[name] for name in usual[width].split()]


def _could_be_month_and_day(second: np.ndarray, third: np.ndarray) -> bool:
    return bool(second.max() <= 12 and third.min() > 0)


def _speed_column(table: Table, words: list[list[str]]) -> int:
    """That with the plainest name: 'speed' before 'flow speed', and that before 'v'."""
    words = [[] if set(name) & set(_OTHER_SPEEDS) else name for name in words]
    words = [[word for word in name if word not in _UNIT_WORDS] for name in words]
    exact = [[column for column, name in enumerate(words) if name == [word]] for word in _SPEED_NAMES]
    partial = [_columns_named(words, (word,)) for word in _SPEED_NAMES]
    columns = next(filter(None, exact + partial), [])
    if len(columns) == 1:
        return columns[0]
    if columns:
        names = " and ".join(repr(table.header[column]) for column in columns)
        raise InputError(f"{table.path}: {names} could each be the wind's speed. Name one 'speed'.")
    raise InputError(f"{table.path} has no column of speeds among {table.header}. {_ADVICE}")


def _columns_named(words: list[list[str]], names: tuple[str, ...]) -> list[int]:
    return [column for column, name in enumerate(words) if set(name) & set(names)]


def _times_of_rows(table: Table, words: list[list[str]]) -> pd.DatetimeIndex:
    first_words = [name[:1] for name in words]
    calendar = {
        part: columns[0]
        for part, names in _CALENDAR_NAMES.items()
        if (columns := _columns_named(first_words, names))
    }
    if {"year", "day"} <= calendar.keys():
        return _calendar_times(table, calendar)

    columns = _columns_named(words, _TIME_NAMES)
    if not columns and not table.header[0]:  # As pandas saves an index without a name.
        columns = [0]
    if not columns or table.values is not None:
        raise InputError(f"{table.path} has no column of times such as 2024-01-20T18:00. {_ADVICE}")
    # A date and a time of day may stand in two columns, in either order.
    clocks = [column for column in columns if re.match(r"\d\d?:\d\d", table.rows[0][column])]
    columns = [column for column in columns if column not in clocks][:1] + clocks[:1]
    try:
        times = _parse_times([" ".join(row[column] for column in columns).strip() for row in table.rows])
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None
    if "hour" in calendar and (times.dropna() == times.dropna().normalize()).all():
        return times + pd.to_timedelta(table.numbers([calendar["hour"]])[:, 0], unit="h")
    return times


def _parse_times(texts: list[str]) -> pd.DatetimeIndex:
    """Empty texts give no time."""
    if all(re.match(r"\d{4}-\d\d-\d\d|$", text) for text in texts):
        with suppress(ValueError):  # Many times faster than reading them one by one.
            return pd.to_datetime(texts, format="ISO8601", utc=True).tz_convert(None)
    day_first = day_comes_first(texts)
    return pd.DatetimeIndex([parse_time(text, day_first) if text else pd.NaT for text in texts])


def _calendar_times(table: Table, columns: dict[str, int]) -> pd.DatetimeIndex:
    """Without a month, the day is that of the year."""
    parts = pd.DataFrame(table.numbers(list(columns.values())), columns=list(columns))
    limits = {"year": (1700, 2250), "day": (1, 366), "hour": (0, 24), "minute": (0, 59)}
    sound = pd.concat([parts[part].between(*limits[part]) for part in limits if part in parts], axis=1)
    if "month" in parts:
        times = pd.to_datetime(parts, errors="coerce")
    else:
        times = pd.to_datetime(parts.assign(month=1, day=1), errors="coerce")
        times += pd.to_timedelta(parts["day"].clip(*limits["day"]) - 1, unit="D")
        times = times.mask((parts["day"] == 366) & (times.dt.day_of_year != 366))
    if len(wrong := np.flatnonzero(times.isna() | ~sound.all(axis=1))):
        stated = ", ".join(f"{part} {value:g}" for part, value in parts.iloc[wrong[0]].items())
        raise InputError(f"{table.path}, line {table.lines[wrong[0]]}: {stated} is no time. {_ADVICE}")
    return pd.DatetimeIndex(times)
