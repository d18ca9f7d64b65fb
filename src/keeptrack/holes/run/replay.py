"""Computing the solution again, from any map onwards.

This one mechanism serves late maps and magnetograms, removals, other settings and hindsight.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from keeptrack.holes.catalogue.store import corrections, solution
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.held import HeldMaps
from keeptrack.holes.catalogue.store.observations import StoredMaps
from keeptrack.holes.methods.registry import METHODS
from keeptrack.holes.records import EVENT
from keeptrack.holes.run.correcting import apply_corrections
from keeptrack.holes.run.solver import MAPS_AT_ONCE, Solver

Progress = Callable[[int, int], None]
"""Called with the number of maps done, and the number in all."""


def replay(database: Database, earliest_ns: int, progress: Progress | None = None) -> int:
    """Bring the solution up to date with observations that changed at or after this time.

    Returns the first frame that was solved again. The old solution from there on stays set aside.
    """
    maps = StoredMaps(database)
    start, is_held = _start(database, earliest_ns), maps.held()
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
    return start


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
