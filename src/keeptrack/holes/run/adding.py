"""Writing a run's maps: first what revises the past, all or nothing, and then what is new, as it comes."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain, islice
from time import monotonic

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.run.changes import changed_ids
from keeptrack.holes.run.guarding import guarded
from keeptrack.holes.run.intake import Intake
from keeptrack.holes.run.observing import Observed
from keeptrack.holes.run.plan import Plan, magnetogram_name
from keeptrack.holes.run.replay import Progress, replay
from keeptrack.holes.run.solver import Solver
from keeptrack.holes.run.update import Update
from keeptrack.holes.sphere.grid import Layout

COMMIT_SECONDS = 1.0
_REMOVED = "it was removed from the catalogue. To put it back, pass --insert-late (insert_late=True)."


class Addition:
    """One call of `HoleTracker.add`. It fills in `update` as it goes."""

    def __init__(self, plan: Plan, intake: Intake, update: Update, progress: Progress | None) -> None:
        self._plan, self._intake, self._update, self._progress = plan, intake, update, progress
        self._reading = self._read_new()
        self._first: list[tuple[Batch, Observed]] = []
        self._appended = 0

    def close(self) -> None:
        """Stop the workers."""
        self._reading.close()

    def first_layout(self) -> Layout:
        """Read the first map, so that bad input is refused before any file is made."""
        self._first = list(islice(self._reading, 1))
        if not self._first:
            raise self._plan.failure or InputError(f"no map could be read. {self._plan.skipped[0][1]}")
        return self._first[0][0].layout

    def revise(self, writer: Writer, insert_late: bool) -> None:
        """Put in late maps, complete stored ones, and track again from the earliest.

        All checks come before the first write, so that a refusal leaves the file as it was.
        """
        database, plan = writer.database, self._plan
        self._intake.check_against_stored(database)
        if not insert_late:
            self._intake.leave_out_removed()
            self._intake.refuse_late(database)
        written = self._store_revisions(writer)
        if not written:
            return
        completed = written.intersection(plan.completes)
        replaced = {time_ns: plan.stored.times_ns[plan.completes[time_ns]].tolist() for time_ns in completed}
        superseded = set().union(*replaced.values()) - written
        for time_ns in superseded:
            sources.drop_map(database, time_ns)
        start = replay(database, min(written | superseded), self._progress)
        changes = changed_ids(database, start, {time_ns: old[0] for time_ns, old in replaced.items()})
        writer.commit()
        self._update.changes, self._update.completed = changes, len(completed)
        self._update.added += len(written - completed)

    def append(self, writer: Writer, solver: Solver | None, first_only: bool = False) -> Solver | None:
        """Add the new maps, committing as they come. The last commit is the caller's.

        Returns the solver, which can serve the next run too.
        """
        arrivals, self._first = chain(self._first, () if first_only else self._reading), []
        database, last_commit = writer.database, monotonic()
        total, is_saved = int(np.count_nonzero(self._intake.appending)), True
        for batch, observed in arrivals:
            solver = solver or Solver(database)
            self._intake.store(database, batch, observed)
            solver.add(observed.observations)
            self._plan.given.note_done(database, int(observed.observations.times_ns[-1]))
            self._count(observed)
            is_saved = monotonic() - last_commit >= COMMIT_SECONDS
            if is_saved:
                solver.save()
                writer.commit()
                last_commit = monotonic()
            if self._progress:
                self._progress(self._appended, total)
        if solver and not is_saved:
            solver.save()
        return solver

    def finish(self, writer: Writer) -> None:
        """Note what was left out and which files are done with, and commit."""
        database, plan, update = writer.database, self._plan, self._update
        update.description = plan.series.description
        update.skipped = [(printable(name), printable(reason)) for name, reason in plan.skipped]
        sources.note_skipped(database, update.skipped)
        # Stamps alone are not worth a write: touching a file must change nothing.
        if writer.has_changes or update.added or update.completed:
            if plan.failure is None:
                plan.given.note_done(database)
            if plan.failure is None and plan.magnetograms.given:
                plan.magnetograms.given.note_done(database)
        writer.commit()

        given_ns = np.concatenate([plan.given.known_times, plan.fresh_ns])
        update.already_stored = int(np.isin(plan.stored.times_ns, given_ns).sum())
        still_removed = np.intersect1d(given_ns, np.array(list(sources.removed_maps(database)), np.int64))
        for time in still_removed.view("datetime64[ns]"):
            update.skipped.append((f"the map for {show_time(time)}", _REMOVED))

    def _read_new(self) -> Generator[tuple[Batch, Observed], None, None]:
        """A bad map only ends them and is noted, so that those before it are kept."""
        try:
            with closing(self._intake.observed(self._intake.appending)) as arrivals:
                if self._plan.series.settings.view is None:
                    yield from guarded(arrivals, self._plan.database)
                else:
                    yield from arrivals
        except InputError as error:
            self._plan.failure = error

    def _count(self, observed: Observed) -> None:
        self._appended += len(observed.rows)
        self._update.added += len(observed.rows)
        if self._plan.uses_magnetograms:
            self._update.without_magnetogram += observed.field_digests.count(None)

    def _store_revisions(self, writer: Writer) -> set[int]:
        """Returns the times of the maps that were stored."""
        written: set[int] = set()
        for batch, observed in self._intake.observed(self._intake.late | self._intake.completing):
            chosen = self._unaltered(batch, observed)
            if chosen:
                self._intake.store(writer.database, batch, observed, chosen)
                written.update(observed.observations.times_ns[chosen].tolist())
                used = [magnetogram_name(field[1]) for field in batch.magnetograms if field]
                sources.clear_skipped(writer.database, used)
        return written

    def _unaltered(self, batch: Batch, observed: Observed) -> list[int]:
        """The maps of a batch, without those that a file which this run was not given no longer holds."""
        plan, chosen = self._plan, []
        was_given = batch.views[0].path not in plan.stored.recipes_used
        for index, time_ns in enumerate(observed.observations.times_ns.tolist()):
            if not was_given and time_ns not in plan.gains_a_view:
                (place,) = plan.completes[time_ns]
                if observed.digests[index] != plan.stored.maps["digest"][place]:
                    plan.leave_field_unused(place)
                    continue
            chosen.append(index)
        return chosen
