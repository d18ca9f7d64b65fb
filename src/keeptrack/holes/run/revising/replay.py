"""Computing the solution again, from any map onwards.

This one mechanism serves late maps and magnetograms, removals, other settings and hindsight.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.store import corrections, solution, sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.held import HeldMaps
from keeptrack.holes.methods.registry import METHODS
from keeptrack.holes.records import EVENT
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.run.revising.changes import Earlier, changed_ids, keep_numbers
from keeptrack.holes.run.revising.corrections import apply_corrections, note_what_is_meant
from keeptrack.holes.run.solving import MAPS_AT_ONCE, Solver

Progress = Callable[[int, int], None]
"""Called with the number of maps done, and the number in all."""


class _Archive(NamedTuple):
    """A catalogue's maps in order of time, whether or not they have a solution yet."""

    database: Database
    times_ns: np.ndarray

    def observations(self, start: int, stop: int) -> Observations:
        return self.database.observations_between(*self.times_ns[start:stop][[0, -1]].tolist())


def revise(
    database: Database, earliest_ns: int, progress: Progress | None, new_times: dict[int, int]
) -> pd.DataFrame:
    """Replay a catalogue in place, and return the IDs that changed.

    `new_times` gives, by its former time, that of each map to which a further view has given another.
    """
    start = _start(database, earliest_ns)
    old_ns = database.times_ns(start, database.frame_count()).tolist()
    now_ns = np.array([new_times.get(time_ns, time_ns) for time_ns in old_ns], np.int64)
    now_ns[1:][now_ns[1:] == now_ns[:-1]] = sources.NO_TIME  # Of two maps that became one, the first counts.
    earlier = Earlier(
        start,
        now_ns,
        partial(database.regions, prefix="old_"),
        corrections.first_renames(database),
        corrections.highest_number(database),
    )
    note_what_is_meant(database, database)
    replay(database, start, progress)
    if database.header.hindsight:
        keep_numbers(database, earlier)
    return changed_ids(database, start, earlier)


def replay(database: Database, start: int, progress: Progress | None) -> None:
    """Solve the stored observations from this frame on. The old solution from there stays set aside."""
    maps = _Archive(database, sources.maps(database)["time_ns"])
    is_held = np.isin(maps.times_ns, sources.times_without_observations(database))
    old_pending, old_count = solution.pending_events(database), database.frame_count()
    old_last_ns = database.times_ns(old_count - 1, old_count)
    solution.set_aside(database, start)
    corrections.undo(database)
    held = HeldMaps(database, start, maps.times_ns, is_held)
    archive = maps if database.header.hindsight else None

    solver = None
    for first, stop in _stretches(start, is_held, held):
        if is_held[first]:
            solution.append(database, held.solution(first, stop), first)
            solver = None
        else:
            solver = solver or Solver(database, held.last_id, archive)
            solver.add(maps.observations(first, stop))
        if progress:
            progress(stop - start, len(is_held) - start)

    if not is_held[-1:].any():
        (solver or Solver(database, archive=archive)).save()
    elif maps.times_ns[-1] in old_last_ns:
        solution.put_pending_events(database, held.redated(old_pending))
    else:
        solution.put_pending_events(database, np.zeros(0, EVENT))
    apply_corrections(database)


def _start(database: Database, earliest_ns: int) -> int:
    """The last frame before the change for which the method's memory is stored, or can be rebuilt."""
    if database.header.hindsight:
        return 0
    frame = database.frame_at(earliest_ns)
    remembered = solution.last_memory_frame(database, frame, METHODS[database.header.method].revision)
    return frame if remembered is None else remembered


def _stretches(start: int, is_held: np.ndarray, held: HeldMaps) -> list[tuple[int, int]]:
    """Ranges of frames that are all held or all free, and few enough to keep in memory."""
    frames, is_held = np.arange(start, len(is_held)), is_held[start:]
    begins = (frames - start) % MAPS_AT_ONCE == 0
    begins |= np.diff(is_held, prepend=False)
    begins |= is_held & ~held.is_unbroken()
    return list(pairwise([*frames[begins].tolist(), start + len(frames)]))
