"""Times as users give them."""

import re
from datetime import date
from typing import TypeAlias

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import parse_time, show_time

Moment: TypeAlias = str | date | np.datetime64
"""A time in UTC: text, a date or datetime, or NumPy's or pandas's own."""

_NS_PER_SECOND = 10**9
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/](\d\d?))?")


def as_time(given: Moment) -> np.datetime64:
    if hasattr(given, "values"):  # One time of an xarray coordinate.
        given = given.values
    return parse_time(given.isoformat() if isinstance(given, date) else str(given))


def is_year_or_month(given: Moment | None) -> bool:
    return bool(_YEAR_OR_MONTH.fullmatch(str(given).strip()))


def as_period(given: Moment) -> tuple[np.datetime64, np.datetime64]:
    """The first and the last nanosecond that it names: a year, a month or a date stands for all of it."""
    if parts := _YEAR_OR_MONTH.fullmatch(str(given).strip()):
        year, month = parts.groups()
        first, unit = parse_time(f"{year}-{month or 1}-1"), "M" if month else "Y"
    else:
        first = as_time(given)
        is_date = ":" not in str(given) and first == first.astype("datetime64[D]")
        unit = "D" if is_date else "ns"
    following = first.astype(f"datetime64[{unit}]") + 1
    return first, following.astype("datetime64[ns]") - 1


def time_of_map(database: Database, given: Moment) -> int:
    """The time, in nanoseconds, of the one map that a time or a date names."""
    first, last = (int(moment.astype("datetime64[ns]").astype(np.int64)) for moment in as_period(given))
    slack = _NS_PER_SECOND - 1 if first == last else 0  # Times are shown without their fractions.
    start, stop = database.frame_at(first - slack), database.frame_at(last + slack + 1)
    found = database.times_ns(start, stop).tolist()
    if first == last and first in found:
        return first
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{database.name} has {len(found)} maps for {given}, from {_shown(found[0])} to "
            f"{_shown(found[-1])}. Give the time of one."
        )
    around = " and ".join(map(_shown, database.times_ns(max(start - 1, 0), start + 1).tolist()))
    raise InputError(f"{database.name} has no map for {given}. The nearest: {around or 'none'}.")


def _shown(time_ns: int) -> str:
    return show_time(np.datetime64(time_ns, "ns"))
