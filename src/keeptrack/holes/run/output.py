"""The catalogue that a tracker writes, which need not exist yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import made_meanwhile
from keeptrack._util.interrupts import interruptible
from keeptrack.holes.catalogue.store import corrections
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import Header
from keeptrack.holes.catalogue.store.writer import Writer, keeping_writers_out
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.run.revising.replay import Progress, revise
from keeptrack.holes.run.solving import Solver
from keeptrack.holes.run.update import Update
from keeptrack.holes.sphere.grid import Layout


class Output:
    def __init__(self, path: Path | None, overwrite: bool) -> None:
        """Without a `path`, the catalogue is kept in memory."""
        exists = path is not None and path.exists()
        self.path, self.is_replacing = path, exists and overwrite
        self._writer = Writer.open(path) if path and exists and not overwrite else None
        self._solver: Solver | None = None
        """Kept from one call to the next, for as long as maps are only appended."""
        self._is_closed = False
        if path and self.is_replacing:
            with keeping_writers_out(path):
                pass

    @property
    def exists(self) -> bool:
        return self._writer is not None

    @property
    def writer(self) -> Writer:
        if self._writer is None:
            name = self.path or "the tracker"
            raise InputError(f"{name}: there is no catalogue yet. Add a map first, or check the name.")
        return self._writer

    @property
    def database(self) -> Database:
        return self.writer.database

    @contextmanager
    def creating(self, header: Header) -> Iterator[None]:
        """A file appears with what the block has written, and only if it succeeds."""
        if self.path is None:
            self._writer = Writer.in_memory(header)
            yield
            return
        try:
            with Writer.whole(self.path, header, self.is_replacing) as self._writer:
                yield
                self.commit()
                written = self.database.frame_count()
        finally:
            self._writer = self._solver = None
        self._writer, self.is_replacing = Writer.open(self.path), False
        if self.database.frame_count() != written:
            raise made_meanwhile(self.path)

    @contextmanager
    def transaction(self, update: Update | None = None) -> Iterator[None]:
        """Commit what the block leaves, or drop that. An error tells of IDs that were changed before it."""
        if self._is_closed:
            raise InputError("this tracker is closed. Open another on the same catalogue to carry on.")
        with interruptible():
            try:
                if self._writer:
                    self._writer.check_lock()
                yield
                if self._writer:
                    self.commit()
            except BaseException as error:
                self.forget_solver()
                if self._writer:
                    self._writer.roll_back()
                if update and update.changed is not None:
                    error.add_note(update.describe_replay())
                raise

    def take_grid(self, layout: Layout) -> None:
        """Only a catalogue that has lost all its maps is ever given another."""
        if not layout.matches(self.database.header.layout):
            self.writer.change_header(replace(self.database.header, layout=layout))
            self.forget_solver()

    def solve(self, observations: Observations) -> None:
        """Give the holes of the next maps their IDs."""
        self._solver = self._solver or Solver(self.database)
        self._solver.add(observations)

    def replay(
        self,
        earliest_ns: int,
        update: Update,
        progress: Progress | None,
        new_times: dict[int, int] | None = None,
    ) -> None:
        """Track again from the earliest map that changed, commit, and tell `update` what came of it."""
        self.forget_solver()
        changed = revise(self.database, earliest_ns, progress, new_times or {})
        self.commit()
        update.changed, update.unapplied = changed, corrections.unapplied(self.database)

    def forget_solver(self) -> None:
        self._solver = None

    def commit(self) -> None:
        if self._solver:
            self._solver.save()
        self.writer.commit()

    def close(self) -> None:
        self._is_closed = True
        if self._writer:
            self._writer.close()
