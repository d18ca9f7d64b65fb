"""Consecutive maps of a stored catalogue: choosing them by time, and reading what is stored of them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.moments import Moment, as_period
from keeptrack.holes.catalogue.store import conclusions, queries, solution
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.regions import looks
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere import sun

_MAPS_AT_ONCE = 1024


def batches(frames: np.ndarray) -> list[np.ndarray]:
    """A few of these frames at a time, for work in bounded memory. There is always at least one batch."""
    return np.split(frames, range(_MAPS_AT_ONCE, len(frames), _MAPS_AT_ONCE))


class Opened(NamedTuple):
    """What the file held when it was opened. A run may have added maps since."""

    frames: int
    revision: int
    pending_events: np.ndarray


class MapRange:
    """The frames of `span`, by default all. Choosing some costs the same in a catalogue of any size."""

    def __init__(self, database: Database, span: range | None = None, opened: Opened | None = None) -> None:
        if opened is None:
            with database.snapshot():
                pending = solution.pending_events(database)
                opened = Opened(database.frame_count(), database.revision(), pending)
        self.database, self.opened = database, opened
        self.span = range(opened.frames) if span is None else span
        header = database.header
        self.path, self.version, self.method = database.path, header.version, header.method
        self.layout, self.hindsight = header.layout, header.hindsight

    def __len__(self) -> int:
        """The number of maps."""
        return len(self.span)

    @cached_property
    def times(self) -> np.ndarray:
        """The maps' times, ascending."""
        with self.reading() as database:
            return sun.from_ns(database.times_ns(self.span.start, self.span.stop))

    @cached_property
    def days(self) -> np.ndarray:
        """`times`, as `sun.to_days` counts them."""
        return sun.to_days(self.times)

    def time_of(self, frame: int) -> np.datetime64:
        return self.part(range(frame, frame + 1)).times[0]

    def extent(self) -> str:
        """A sentence for messages."""
        if not self.span:
            return "It holds no maps yet."
        first, last = (show_time(self.time_of(self.span[end])) for end in (0, -1))
        return f"Its maps run from {first} to {last}."

    def part(self, span: range) -> Self:
        """Any frames of the file."""
        return type(self)(self.database, span, self.opened)

    def pieces(self, maps: int = _MAPS_AT_ONCE) -> Iterator[Self]:
        """The catalogue a few maps at a time, for work in bounded memory. There is always at least one piece.

        Parameters
        ----------
        maps
            How many go into each piece.
        """
        for start in range(0, max(len(self), 1), maps):
            yield self.part(self.span[start : start + maps])

    def between(self, start: Moment | None, end: Moment | None) -> Self:
        """The maps from the first moment of `start` to the last of `end`. There may be none."""
        first, stop = self.span.start, self.span.stop
        with self.reading() as database:
            if start is not None:
                first = min(max(first, database.frame_at(int(sun.to_ns(as_period(start)[0])))), stop)
            if end is not None:
                stop = max(min(stop, database.frame_at(int(sun.to_ns(as_period(end)[1])) + 1)), first)
        return self.part(range(first, stop))

    def last_days(self, days: int) -> Self:
        """The last map, and those of this many days before it."""
        if not self.span:
            return self
        return self.between(self.time_of(self.span[-1]) - np.timedelta64(days, "D"), None)

    def known_at(self, at: Moment | None) -> Self:
        """The maps up to a time, for a forecast that must know nothing later."""
        if at is None:
            return self
        name = self.database.name
        if self.hindsight:
            raise InputError(
                f"{name} was tracked with hindsight, so its IDs at {at} already know later maps. "
                "Leave out `at`, or use a catalogue tracked without hindsight."
            )
        return self.until(at)

    def until(self, at: Moment | None) -> Self:
        """The maps up to a time, of which there must be one."""
        known = self.between(None, at)
        if self.span and not known.span:
            first = show_time(self.time_of(self.span.start))
            raise InputError(f"{self.database.name} has no map up to {at}. Its first is for {first}.")
        return known

    def first_frames(self, hours: int = 24) -> np.ndarray:
        """The frames that are the file's first of their day, or of their few hours counted from midnight."""
        with_earlier = self.part(range(max(self.span.start - 1, 0), self.span.stop))
        periods = with_earlier.times.astype(f"datetime64[{hours}h]").view(np.int64)
        frames = with_earlier.span.start + np.flatnonzero(np.diff(periods, prepend=periods[:1] - 1))
        return frames[frames >= self.span.start]

    def sample(self, hours: int = 24) -> np.ndarray:
        """`first_frames`, and the last frame."""
        return np.union1d(self.first_frames(hours), np.array(self.span[-1:], int))

    def reading(self) -> AbstractContextManager[Database]:
        """The file, held still. This raises if the solution has changed since the catalogue was opened."""
        return self.database.snapshot(self.opened.revision)

    def shapes(self, start: int, stop: int) -> Regions:
        """The regions of the frames from `start` up to `stop`, with their runs on `layout.grid`."""
        with self.reading() as database:
            return database.regions(start, stop)

    def shapes_of(self, frames: np.ndarray, known: np.ndarray | None = None) -> Regions:
        """Like `shapes`, for any of these frames in ascending order.

        `known` are records of all these maps' regions, with their `frame`. They save reading the table again.
        """
        with self.reading() as database:
            if known is None:
                table = queries.regions_of_frames(database, frames)
            else:
                table = known[np.isin(known["frame"], frames)]
            return queries.with_runs(database, frames, self.times[frames - self.span.start], table)

    def viewpoints(self, frames: np.ndarray, shapes: Regions) -> list[np.ndarray]:
        """Where each of these frames was seen from, given their shapes."""
        with self.reading() as database:
            stated = queries.observers(database, frames)
        unseen = np.split(shapes.unseen, shapes.unseen_starts[1:])[:-1]
        return [looks.viewpoints(*one_map, self.layout.grid) for one_map in zip(stated, unseen, strict=True)]

    def states(self, ids: np.ndarray) -> np.ndarray:
        """The `State` of each hole, as it was known at the last of these maps."""
        with self.reading() as database:
            return conclusions.states_at(database, self.span.stop - 1, ids)
