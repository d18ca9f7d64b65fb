"""Times as users give them."""

from datetime import date
from typing import TypeAlias

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import parse_time, show_time

Moment: TypeAlias = str | date | np.datetime64
"""A time in UTC: text, a date or datetime, or NumPy's or pandas's own."""

_NS_PER_SECOND = 10**9
_LAST_NS_OF_DAY = np.timedelta64(86_400 * _NS_PER_SECOND - 1, "ns")


def as_time(given: Moment) -> np.datetime64:
    if hasattr(given, "values"):  # One time of an xarray coordinate.
        given = given.values
    return parse_time(given.isoformat() if isinstance(given, date) else str(given))


def as_period(given: Moment) -> tuple[np.datetime64, np.datetime64]:
    """The first and the last moment that it names: a date stands for its whole day."""
    moment = as_time(given)
    if ":" not in str(given) and moment == moment.astype("datetime64[D]"):
        return moment, moment + _LAST_NS_OF_DAY
    return moment, moment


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
