"""A method, kept in step with the end of a catalogue's solution."""

from keeptrack.holes.catalogue.store import corrections, solution
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.methods.contract import Archive, Method, Numbers
from keeptrack.holes.methods.registry import METHODS
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.sun import NS_PER_DAY

CHECKPOINT_MAPS = 256
"""The method's memory is kept at every multiple of this, so that a replay need not go far back."""
MAPS_AT_ONCE = 128


class Solver:
    def __init__(self, database: Database, last_id: int = 0, archive: Archive | None = None) -> None:
        """New IDs follow `last_id` and all that are stored. With an `archive`, the method uses hindsight."""
        header = database.header
        self._database, self._frame = database, database.frame_count()
        numbers = Numbers(max(last_id, solution.last_id(database)), corrections.reserved_numbers(database))
        self._method: Method = METHODS[header.method](header.layout.grid, header.settings, numbers, archive)
        self._saved_frame: int | None = None
        self._from_the_start = self._frame == 0
        if self._from_the_start:
            return
        memory = solution.load_memory(database, self._frame, self._method.revision)
        if memory is None:
            self._rebuild_memory()
        else:
            self._method.restore(memory)

    def add(self, observations: Observations) -> None:
        """Identify the holes of the next maps, and store the solution."""
        database, start = self._database, 0
        first_new_region = database.first_region(self._frame)
        while start < len(observations):
            stop = min(len(observations), start + CHECKPOINT_MAPS - self._frame % CHECKPOINT_MAPS)
            some = observations.between(start, stop)
            found = self._method.identify(some, self._frame, database.first_region(self._frame))
            solution.append(database, found, self._frame)
            self._frame, start = self._frame + len(some), stop
            if self._frame % CHECKPOINT_MAPS == 0:
                self._save_memory(keep=True)
        corrections.apply_to_new_regions(database, first_new_region)

    def save(self) -> None:
        """Store what a commit needs beside the maps, unless that is done."""
        if self._saved_frame == self._frame:
            return
        self._saved_frame = self._frame
        solution.put_pending_events(self._database, self._method.pending_events())
        self._save_memory(keep=False)

    def _save_memory(self, keep: bool) -> None:
        if self._database.header.hindsight or self._frame == 0:
            return
        memory, revision = self._method.memory(), self._method.revision
        if memory is None:
            return
        if self._from_the_start:  # So that a replay may begin there, which needs no memory.
            solution.save_memory(self._database, 0, revision, {}, keep=True)
            self._from_the_start = False
        solution.save_memory(self._database, self._frame, revision, memory, keep)

    def _rebuild_memory(self) -> None:
        """Pass over the stored maps with their IDs held fixed."""
        database = self._database
        first_ns, last_ns = (int(database.times_ns(frame, frame + 1)[0]) for frame in (0, self._frame - 1))
        lookback_ns = min(self._method.lookback_days * NS_PER_DAY, last_ns - first_ns)
        for start in range(database.frame_at(last_ns - round(lookback_ns)), self._frame, MAPS_AT_ONCE):
            stop = min(start + MAPS_AT_ONCE, self._frame)
            self._method.remember(database.regions(start, stop, corrected=False))
        self._method.keep_only(solution.unended(database))
        self._save_memory(keep=True)
