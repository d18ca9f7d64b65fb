"""Times as headers, netCDF files and people write them, turned into UTC."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from keeptrack._util.errors import InputError

NO_TIME = np.datetime64("NaT", "ns")
STATE_A_TIME = (
    "it states no time. Add one to it, give the time with --time (time=...), "
    "or pass a CSV list with the columns 'file' and 'time'."
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = (
    r"(?P<year>\d{4})[-/.: ]\s*(?P<month>\d\d?|[a-z]{3,9})[-/.: ]\s*(?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})\.?[-/, ]*(?P<year>\d{4}|\d\d(?![\d:]))",
    r"(?P<month>[a-z]{3,9})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{4})",
    r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)",
)
_CLOCK = (
    r"(?:(?:[t_, -]*| at )(?P<hour>\d\d?)h?"
    r"(?:[:.-]?(?P<minute>\d\d?)m?(?:[:.-]?(?P<seconds>\d\d?(?:[.,]\d*)?)s?)?)?)?"
    r" *(?P<half>[ap])?(?(half)\.?m\.?)"
    r"[_ ]*(?P<zone>z|utc?|gmt|tai)? *(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SECONDS = {
    "week": 604_800.0,
    **dict.fromkeys(("day", "d"), 86_400.0),
    **dict.fromkeys(("hour", "hr", "h"), 3_600.0),
    **dict.fromkeys(("minute", "min"), 60.0),
    **dict.fromkeys(("second", "sec", "s"), 1.0),
    **dict.fromkeys(("millisecond", "msec", "ms"), 1e-3),
    **dict.fromkeys(("microsecond", "usec", "us"), 1e-6),
    **dict.fromkeys(("nanosecond", "ns"), 1e-9),
}
_UNIX_EPOCH = datetime(1970, 1, 1)
_JULIAN_EPOCHS = {"jd": 2_440_587.5, "mjd": 40_587.0}
_YEARS = 1700, 2250  # Within reach of datetime64[ns].


def parse_time(text: str, day_first: bool | None = None) -> np.datetime64:
    """One date, with or without a time of day. A date such as 01/02/2024 needs `day_first`."""
    moment = _parse(text, day_first)
    if not _YEARS[0] <= moment.year <= _YEARS[1]:
        raise InputError(f"the time {text!r} is not between {_YEARS[0]} and {_YEARS[1]}. Correct its year.")
    return np.datetime64(moment, "ns")


def day_comes_first(texts: Sequence[str]) -> bool | None:
    """The order that some date of a column proves, such as 25/01/2011; None if none does."""
    for text in texts:
        parts = _match(text)
        if parts and parts.get("first") and max(int(parts["first"]), int(parts["second"])) > 12:
            return int(parts["first"]) > 12
    return None


def decode_times(numbers: np.ndarray, units: str, calendar: str = "standard") -> np.ndarray:
    """Numbers in CF units, such as "hours since 2011-01-20", or Julian dates."""
    if not np.isfinite(numbers).all() or (numbers == np.iinfo(np.int64).min).any():  # xarray's NaT
        raise InputError("a map's time is missing. Give every map a time, or remove those without.")
    name = re.sub(r"[\W_]|(date|day)s?$", "", units.lower()).replace("julian", "jd").replace("modified", "m")
    if name in _JULIAN_EPOCHS:
        milliseconds = np.round((numbers.astype(float) - _JULIAN_EPOCHS[name]) * 86_400e3)
        return decode_times(milliseconds, "ms since 1970-01-01")
    unit, since, origin = (part.strip() for part in units.lower().partition(" since "))
    step = _SECONDS.get(unit) or _SECONDS.get(unit.removesuffix("s"))
    if not since or step is None:
        raise InputError(
            f"its times are numbers in the units {units!r}, which give no date. "
            "Set the units to, for example, 'hours since 2011-01-20 00:00'."
        )
    start_us = (_epoch(origin, calendar.lower()) - _UNIX_EPOCH) // timedelta(microseconds=1)
    years = 1970 + (start_us / 1e6 + numbers.astype(float) * step) / 31_556_952
    if ((years < _YEARS[0]) | (years > _YEARS[1] + 1)).any():
        raise InputError(f"a time is not between {_YEARS[0]} and {_YEARS[1]}. Check the times and units.")
    whole = numbers.astype(np.int64)
    if step < 1e-6:
        offsets_us, rest_ns = np.divmod(whole, 1000)
    else:
        step_us, rest_ns = round(step * 1e6), np.zeros_like(whole)
        offsets_us = whole * step_us + np.round((numbers - whole) * float(step_us)).astype(np.int64)
    # An origin that xarray wrote can have nanoseconds, which `datetime` lacks.
    if beyond_us := re.search(r"\.\d{6}(\d{1,3})", origin):
        rest_ns = rest_ns + int(beyond_us[1].ljust(3, "0"))
    return ((offsets_us + start_us) * 1000 + rest_ns).astype("datetime64[ns]")


def show_time(time: np.datetime64) -> str:
    return str(np.datetime_as_string(time, unit="s"))


def _epoch(origin: str, calendar: str) -> datetime:
    if calendar not in ("standard", "gregorian", "proleptic_gregorian", "utc"):
        raise InputError(f"its calendar is {calendar!r}, which has no real dates. Use the standard calendar.")
    start = _parse(re.sub(r"^\d{1,3}(?=-\d\d?-\d\d?\b)", lambda year: year[0].zfill(4), origin), None)
    if calendar != "proleptic_gregorian" and start < datetime(1582, 10, 15):
        raise InputError(f"its times count from {origin}, in the Julian calendar. Count from a later date.")
    return start


def _match(text: str) -> dict[str, str] | None:
    plain = " ".join(text.lower().split())
    matches = (re.fullmatch(_WEEKDAY + date + _CLOCK, plain) for date in _DATES)
    return next((match.groupdict("") for match in matches if match), None)


def _parse(text: str, day_first: bool | None) -> datetime:
    unreadable = InputError(f"{text!r} cannot be read as a time. Write it like 2011-01-20T18:00:00.")
    parts = _match(text)
    if parts is None:
        raise unreadable
    if len(parts["year"]) == 2:
        raise InputError(f"{text!r} has a year of two digits. Write it like 2011-01-20T18:00:00.")
    day, month = _day_and_month(text, parts, day_first)
    hour, seconds = int(parts["hour"] or 0), float(parts["seconds"].replace(",", ".") or 0)
    if seconds >= 61 or (parts["half"] and not 1 <= hour <= 12):
        raise unreadable
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    try:
        moment = datetime(int(parts["year"]), month, day, hour, int(parts["minute"] or 0))
    except ValueError:
        raise unreadable from None
    ahead = timedelta(hours=int(parts["hours"] or 0), minutes=int(parts["minutes"] or 0))
    fraction_us = int(re.split("[.,]", parts["seconds"] + ".")[1][:6].ljust(6, "0"))
    moment += timedelta(seconds=int(seconds), microseconds=fraction_us)
    moment += ahead if parts["sign"] == "-" else -ahead
    return moment - _tai_lead(moment) if parts["zone"] == "tai" else moment


def _day_and_month(text: str, parts: dict[str, str], day_first: bool | None) -> tuple[int, int]:
    if "month" in parts:
        month = parts["month"]
        named = _MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else 0
        return int(parts["day"]), int(month) if month.isdigit() else named
    first, second = int(parts["first"]), int(parts["second"])
    if day_first is None:
        # No convention puts the month first between dots.
        if first != second and max(first, second) <= 12 and parts["mark"] != ".":
            raise InputError(f"{text!r} could be day/month or month/day. Write it like 2011-01-20T18:00:00.")
        day_first = second <= 12
    return (first, second) if day_first else (second, first)


def _tai_lead(tai: datetime) -> timedelta:
    """TAI − UTC, from the table that comes with Astropy's ERFA. `astropy.time` might download a newer one."""
    import erfa

    leads = [
        timedelta(seconds=float(lead))
        for year, month, lead in erfa.leap_seconds.get()
        if datetime(year, month, 1) + timedelta(seconds=float(lead)) <= tai
    ]
    return leads[-1] if leads else timedelta(0)
