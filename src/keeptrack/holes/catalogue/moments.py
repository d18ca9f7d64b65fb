"""Times as users give them."""

import re
from datetime import date
from typing import TypeAlias

import numpy as np

from keeptrack.holes.readers.times import parse_time

Moment: TypeAlias = str | date | np.datetime64
"""A time in UTC: text, a date or datetime, or NumPy's or pandas's own."""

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
