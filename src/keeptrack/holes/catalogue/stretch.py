"""Consecutive maps of a catalogue, as NumPy records. The tables are made from these.

It reads what its own maps need and no more. It imports no pandas, so that the daily command can use it.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from keeptrack.holes.catalogue import rates
from keeptrack.holes.catalogue.link_events import events_from_links
from keeptrack.holes.catalogue.moments import Moment, as_period, as_time
from keeptrack.holes.catalogue.sightings import Groups, fixes_of, sightings_of
from keeptrack.holes.catalogue.store import conclusions, queries, solution
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.survey import Survey, survey_of
from keeptrack.holes.records import State
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere import sun

_MAPS_AT_ONCE = 2048
_NS_PER_DAY = 86_400 * 10**9


@dataclass(frozen=True, eq=False)
class Stretch:
    """The frames of `span`. The other fields say what the file held when it was opened."""

    database: Database
    span: range
    stored: int
    revision: int
    pending: np.ndarray

    @classmethod
    def whole(cls, database: Database) -> Self:
        with database.snapshot():
            stored = database.frame_count()
            return cls(
                database, range(stored), stored, database.revision(), solution.pending_events(database)
            )

    def reading(self) -> AbstractContextManager[Database]:
        return self.database.snapshot(self.revision)

    def part(self, span: range) -> Self:
        return self if span == self.span else replace(self, span=span)

    def pieces(self, maps: int = _MAPS_AT_ONCE) -> Iterator[Self]:
        """There is always at least one."""
        for start in range(0, max(len(self.span), 1), maps):
            yield self.part(self.span[start : start + maps])

    def during(self, start: Moment | None, end: Moment | None) -> Self:
        """A date as `end` includes its day."""
        first, stop = self.span.start, self.span.stop
        with self.reading() as database:
            if start is not None:
                first = min(max(first, database.frame_at(_nanoseconds(as_time(start)))), stop)
            if end is not None:
                stop = max(min(stop, database.frame_at(_nanoseconds(as_period(end)[1]) + 1)), first)
        return self.part(range(first, stop))

    between = during

    def extent(self) -> str:
        return ""

    def last_days(self, days: int) -> Self:
        """The last map, and those of this many days before it."""
        if not self.span:
            return self
        return self.during(self.time_of(self.span[-1]) - np.timedelta64(days, "D"), None)

    def time_of(self, frame: int) -> np.datetime64:
        return self.part(range(frame, frame + 1)).times[0]

    @cached_property
    def times(self) -> np.ndarray:
        with self.reading() as database:
            return database.times_ns(self.span.start, self.span.stop).view("datetime64[ns]")

    @cached_property
    def days(self) -> np.ndarray:
        return sun.to_days(self.times)

    @cached_property
    def regions(self) -> np.ndarray:
        """REGION records."""
        with self.reading() as database:
            return queries.regions(database, self.span)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.regions)

    @cached_property
    def sightings(self) -> np.ndarray:
        """SIGHTING records, one for each of `groups`."""
        return sightings_of(self.regions, self.days[self.regions["frame"] - self.span.start], self.groups)

    @cached_property
    def running_rates(self) -> rates.Rates:
        """For each of `sightings`, from the first map of each day, also of the days before this stretch."""
        sightings = self.sightings
        daily = sightings[np.isin(sightings["frame"], self._daily_frames)]
        daily = np.concatenate([self._look_back(), daily])
        return rates.running_rates(fixes_of(daily, daily["id"]), sightings["id"], sightings["day"])

    @cached_property
    def survey(self) -> Survey:
        """It is read a piece at a time, and is much smaller than `regions`."""
        pieces = ((piece.sightings, piece.maps(piece._sample(self.span.stop - 1))) for piece in self.pieces())
        return survey_of(pieces, self.database.header.layout.grid)

    @cached_property
    def events(self) -> np.ndarray:
        """The EVENT records that began in these maps, as the whole catalogue has them."""
        with self.reading() as database:
            if database.header.method == "published":
                records = events_from_links(database, self.span, self.stored)
            else:
                records = conclusions.events(database, self.span, self.stored, self.pending)
        return np.sort(records, order=["frame", "id", "kind", "other_id"])

    def maps(self, frames: np.ndarray) -> Regions:
        """These frames with their runs."""
        table = self.regions
        if len(frames) < len(self.span):
            table = table[np.isin(table["frame"], frames)]
        with self.reading() as database:
            return queries.with_runs(database, frames, self.times[frames - self.span.start], table)

    def states(self, ids: np.ndarray) -> np.ndarray:
        """The `State` of each hole, as it was known at the last of these maps."""
        with self.reading() as database:
            return conclusions.states_at(database, self.span.stop - 1, ids)

    def open_among(self, ids: np.ndarray) -> np.ndarray:
        return ids[self.states(ids) == State.OPEN]

    def lives(self, ids: np.ndarray) -> np.ndarray:
        """The `first` and the `last` frame of each hole, in the whole catalogue."""
        with self.reading() as database:
            return queries.lives(database, ids, self.stored)

    @cached_property
    def _daily_frames(self) -> np.ndarray:
        """Those that are the first of their day in the whole catalogue."""
        with self.reading() as database:
            return _first_of_each_day(database, self.span)

    def _sample(self, last_frame: int) -> np.ndarray:
        """The first frame of each day, and `last_frame` if it is one of these."""
        if last_frame in self.span:
            return np.union1d(self._daily_frames, [last_frame])
        return self._daily_frames

    def _look_back(self) -> np.ndarray:
        """The sightings before these maps that their rates rest on."""
        if not self.span or self.span.start == 0:
            return self.sightings[:0]
        earliest = self.times[0].astype("datetime64[D]") - np.timedelta64(rates.LOOK_BACK_DAYS, "D")
        with self.reading() as database:
            before = self.part(range(database.frame_at(_nanoseconds(earliest)), self.span.start))
            regions = queries.regions_of_frames(database, before._daily_frames)
        return sightings_of(regions, before.days[regions["frame"] - before.span.start], Groups(regions))


def _first_of_each_day(database: Database, span: range) -> np.ndarray:
    start = max(span.start - 1, 0)
    dates = database.times_ns(start, span.stop) // _NS_PER_DAY
    frames = start + np.flatnonzero(np.diff(dates, prepend=dates[:1] - 1))
    return frames[frames >= span.start]


def _nanoseconds(time: np.datetime64) -> int:
    return int(time.astype("datetime64[ns]").astype(np.int64))
