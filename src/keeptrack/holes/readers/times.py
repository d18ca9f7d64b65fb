"""Times as headers, netCDF files and people write them, turned into UTC.

The libraries do the reading. What is here repairs solar spellings, and refuses what they would guess at.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
from dateutil import parser

from keeptrack._util.errors import InputError

NO_TIME = np.datetime64("NaT", "ns")
STATE_A_TIME = (
    "it states no time. Add one to it, give the time with --time (time=...), "
    "or pass a CSV list with the columns 'file' and 'time'."
)

_EXAMPLE = "Write it like 2011-01-20T18:00:00."
_YEARS = 1700, 2250  # Within reach of datetime64[ns].
_YEAR_FIRST = re.compile(r"(\d{4})[-/.: ] ?(\d\d?)[-/.: ] ?(\d\d?)T?")
_YEAR_LAST = re.compile(r"\b(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_RESPELLINGS = (
    (r"_", " "),
    (r"(\d)H:?(\d\d?)M(?::?([\d.]+)S)?", lambda clock: ":".join(filter(None, clock.groups()))),  # 23h:00m:00s
    (r"([ T]\d\d?)([-.])(\d\d)\2(\d\d) ?Z?$", r"\1:\3:\4"),  # 23-00-00, as in file names
    (r"([ T]\d\d?)[-.](\d\d)$", r"\1:\2"),
    (r"([AP])\.M\.?", r"\1M"),
    (r"(UTC?|GMT) ?(?=[+-])", ""),  # dateutil gives "UTC+2" the opposite sign, as POSIX does.
    (r"(?<=\d) ?UT$", " UTC"),
)
_ROUNDING = np.timedelta64(2, "us")
_JULIAN_EPOCHS = {"jd": 2_440_587.5, "mjd": 40_587.0}
_SHORT_UNITS = {"d": "days", "h": "hours", "hr": "hours", "min": "minutes", "s": "seconds", "sec": "seconds"}
_SHORT_UNITS |= {"ms": "milliseconds", "msec": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


def parse_time(text: str, day_first: bool | None = None) -> np.datetime64:
    """One date, with or without a time of day. A date such as 01/02/2024 needs `day_first`."""
    plain, in_tai = re.subn(r"[ _]*TAI$", "", " ".join(text.upper().split()))
    plain, leap_second = re.subn(r"(?<=\d:59:)60", "59", plain)
    try:
        moment = _read(plain, day_first)
    except InputError as error:
        raise InputError(f"{text!r} {error}. {_EXAMPLE}") from None
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} cannot be read as a time. {_EXAMPLE}") from None
    if not _YEARS[0] <= moment.year <= _YEARS[1]:
        raise InputError(f"the time {text!r} is not between {_YEARS[0]} and {_YEARS[1]}. Correct its year.")
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    if in_tai:
        moment -= _tai_lead(moment - _tai_lead(moment))
    return np.datetime64(moment + timedelta(seconds=leap_second), "ns")


def day_comes_first(texts: Sequence[str]) -> bool | None:
    """The order that some date of a column proves, such as 25/01/2011; None if none does."""
    for parts in filter(None, map(_YEAR_LAST.search, texts)):
        if max(int(parts[1]), int(parts[3])) > 12:
            return int(parts[1]) > 12
    return None


def decode_times(numbers: np.ndarray, units: str, calendar: str = "standard") -> np.ndarray:
    """Numbers in CF units, such as "hours since 2011-01-20", or Julian dates."""
    import xarray as xr

    name = re.sub(r"[\W_]|(date|day)s?$", "", units.lower()).replace("julian", "jd").replace("modified", "m")
    if name in _JULIAN_EPOCHS:
        numbers = np.round((numbers.astype(float) - _JULIAN_EPOCHS[name]) * 86_400e3)
        units = "milliseconds since 1970-01-01"
    unit, since, origin = (part.strip() for part in units.lower().partition(" since "))
    if not since:
        raise InputError(
            f"its times are numbers in the units {units!r}, which give no date. "
            "Set the units to, for example, 'hours since 2011-01-20 00:00'."
        )
    # Some count from the year 1, which nanoseconds cannot reach.
    ancient = re.fullmatch(r"(\d{1,3}|0\d{3}|1[0-6]\d\d)(-\d\d?-\d\d?\b.*)", origin)
    if ancient:
        origin = ancient[1].zfill(4) + ancient[2]
    elif not re.fullmatch(r"\d{4}-\d\d?-\d\d?([ t]\d[\d:.]*)?", origin):
        origin = str(parse_time(origin))
    unit = _SHORT_UNITS.get(unit) or _SHORT_UNITS.get(unit.removesuffix("s"), unit)
    are_fractions = numbers.dtype.kind == "f"
    numbers = numbers.astype(float if are_fractions else np.int64)
    if unit.startswith("week"):
        numbers, unit = numbers * 7, "days"
    attrs = {
        "units": f"{unit} since {origin.upper()}",
        "calendar": calendar.lower().replace("utc", "standard"),
    }
    coder = xr.coders.CFDatetimeCoder(use_cftime=False, time_unit="us" if ancient else "ns")
    try:
        times = coder.decode(xr.Variable("time", numbers, attrs)).values
    except (ValueError, OverflowError, KeyError):
        raise InputError(
            f"its times, in {units!r} of the calendar {calendar!r}, are no real dates. Count days, hours or "
            f"seconds, in the standard calendar, from a date between {_YEARS[0]} and {_YEARS[1]}."
        ) from None
    return checked_times(times, are_fractions)


def checked_times(times: np.ndarray, from_fractions: bool) -> np.ndarray:
    """Times in nanoseconds. Those decoded from fractions are rid of their rounding errors."""
    if np.isnat(times).any():
        raise InputError("a map's time is missing. Give every map a time, or remove those without.")
    years = times.astype("datetime64[Y]").astype(int) + 1970
    if ((years < _YEARS[0]) | (years > _YEARS[1])).any():
        raise InputError(f"a time is not between {_YEARS[0]} and {_YEARS[1]}. Check the times and units.")
    if from_fractions:
        times = (times + np.timedelta64(500, "ns")).astype("datetime64[us]")
        milliseconds = (times + np.timedelta64(500, "us")).astype("datetime64[ms]")
        times = np.where(abs(times - milliseconds) <= _ROUNDING, milliseconds, times)
    return times.astype("datetime64[ns]")


def show_time(time: np.datetime64) -> str:
    return str(np.datetime_as_string(time, unit="s"))


def _read(text: str, day_first: bool | None) -> datetime:
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)  # A hundred times faster than dateutil.
    if parts := _YEAR_FIRST.match(text):
        text = f"{date(*map(int, parts.groups()))} {text[parts.end() :]}"
    elif parts := _YEAR_LAST.search(text):
        text = f"{_year_last(parts, day_first)} {text[parts.end() :]}"
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    # Whatever the text leaves out is taken from the default, so two defaults show it.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in defaults)
    if one != other:
        raise ValueError(text)
    if f"{one.year:04}" not in text:
        raise InputError("has a year of two digits")
    return one


def _year_last(parts: re.Match[str], day_first: bool | None) -> date:
    first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
    if day_first is None:
        # No convention puts the month first between dots.
        if first != second and max(first, second) <= 12 and parts[2] != ".":
            raise InputError("could be day/month or month/day")
        day_first = second <= 12
    return date(year, second, first) if day_first else date(year, first, second)


def _zone(name: str | None, offset_s: int | None) -> timezone | None:
    if offset_s is not None:
        return timezone(timedelta(seconds=offset_s))
    if name:
        raise InputError(f"is in the zone {name}, a name that several zones may have")
    return None


def _tai_lead(utc: datetime) -> timedelta:
    """TAI − UTC, from the table that comes with Astropy's ERFA. `astropy.time` might download a newer one."""
    from erfa import ufunc

    return timedelta(seconds=float(ufunc.dat(utc.year, utc.month, utc.day, 0)[0]))
