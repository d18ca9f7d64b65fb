"""The times of stored maps, as users see them and give them."""

import re

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.moments import Moment, as_period
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.sphere import sun

_NS_PER_SECOND = 10**9
_WITH_SECONDS = re.compile(r"\d:\d\d:\d\d")


def shown(time_ns: int) -> str:
    return show_time(np.datetime64(int(time_ns), "ns"))


def time_of_map(database: Database, given: Moment) -> int:
    """The time, in nanoseconds, of the one map in the day, the minute or the second that is given."""
    first, last = sun.to_ns(np.array(as_period(given))).tolist()
    if first == last:
        frame = database.frame_at(first)
        if first in database.times_ns(frame, frame + 1):
            return first
        if _WITH_SECONDS.search(str(given)):  # Times are shown without their fractions.
            first, last = first - _NS_PER_SECOND + 1, last + _NS_PER_SECOND - 1
        else:
            last += 60 * _NS_PER_SECOND - 1
    start, stop = database.frame_at(first), database.frame_at(last + 1)
    found = database.times_ns(start, stop).tolist()
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{database.name} has {len(found)} maps for {given}, from {shown(found[0])} to "
            f"{shown(found[-1])}. Give the time of one."
        )
    around = " and ".join(map(shown, database.times_ns(max(start - 1, 0), start + 1).tolist()))
    raise InputError(f"{database.name} has no map for {given}. The nearest: {around or 'none'}.")
