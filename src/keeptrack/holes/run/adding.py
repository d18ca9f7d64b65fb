"""Carrying out a plan: first what revises the past, all or nothing, and then what is new, as it comes."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from time import monotonic

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack._util.version import __version__
from keeptrack.holes import detection
from keeptrack.holes.catalogue.store import corrections, sources
from keeptrack.holes.catalogue.store.blobs import pack_observers
from keeptrack.holes.catalogue.store.schema import FORMAT_VERSION, Header
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.views import image_of
from keeptrack.holes.run import conflicts, earth_side
from keeptrack.holes.run.intake import Arrival, Intake
from keeptrack.holes.run.observing import Observed
from keeptrack.holes.run.output import Output
from keeptrack.holes.run.planning.files import MAPS, described, shown
from keeptrack.holes.run.planning.magnetograms import magnetogram_name
from keeptrack.holes.run.planning.plan import Plan
from keeptrack.holes.run.planning.stored import Recipe, why_unused
from keeptrack.holes.run.revising.replay import Progress, revise
from keeptrack.holes.run.solving import Solver
from keeptrack.holes.run.update import Update
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.sphere import sun

COMMIT_SECONDS = 1.0
_WHOLE_SUN = 0.995
_REMOVED = "it was removed from the catalogue. To put it back, give its file alone, with --insert-late."


def carry_out(
    plan: Plan, output: Output, method: str, workers: Workers, progress: Progress | None = None
) -> Update:
    """Store what the plan wants. A bad map raises in its turn, once those before it are committed."""
    run = _Run(plan, output, Intake(plan, workers), progress)
    try:
        new = run.revise_the_past() if output.exists else plan.new
        with closing(run.intake.plausible(new, is_first_run=not run.had_maps)) as maps:
            arrivals = run.until_failure(maps, new)
            if not output.exists:
                arrivals = run.create(method, arrivals)
            run.append(arrivals)
        run.finish()
    except BaseException as error:
        if run.update.changed is not None:  # That much was committed.
            error.add_note(run.update.describe_replay())
        raise
    return run.update


class _Run:
    """The steps of `carry_out`, and what they have done so far."""

    def __init__(self, plan: Plan, output: Output, intake: Intake, progress: Progress | None) -> None:
        self.plan, self.output, self.intake, self.progress = plan, output, intake, progress
        self.update, self.failure = Update(already_stored=plan.already_stored), plan.failure
        self.had_maps = output.exists and output.database.frame_count() > 0
        self.unnoted_files = plan.fresh_files
        self.seen_shares: list[float] = []
        self.to_append, self.positions = 0, plan.series.positions

    def revise_the_past(self) -> np.ndarray:
        """Put in late maps, complete stored ones, and track again. Returns the mask of maps to append."""
        plan, intake, database = self.plan, self.intake, self.output.database
        if not self.had_maps and not plan.series.layout.matches(database.header.layout):
            self.output.writer.change_header(replace(database.header, layout=plan.series.layout))
            self.output.solver = None
        changed = set(earth_side.take_stated_view(self.output.writer, plan.settings))
        conflicts.check_given_again(plan, intake, database)
        is_welcome = ~conflicts.still_removed(plan, intake)
        late, new = plan.late & is_welcome, plan.new & is_welcome
        if self.had_maps and new.any():
            conflicts.check_last_map(database)
        if not plan.insert_late:
            conflicts.refuse_late(intake, late, database)
            late[:] = False

        inserted = [time_ns for arrival in intake.plausible(late) for time_ns in self._store(*arrival)]
        completed = self._complete()
        former_times = {time_ns: plan.completions.replaces[time_ns] for time_ns in completed}
        for time_ns, formers in former_times.items():
            for former_ns in set(formers) - former_times.keys():
                sources.drop_map(database, former_ns)
                corrections.redate(database, former_ns, time_ns)
            changed.update(formers)
        if changed := changed.union(inserted, completed):
            self._replay(min(changed), {formers[0]: time_ns for time_ns, formers in former_times.items()})
            self.update.added, self.update.completed = len(inserted), len(completed)
        return new

    def until_failure(self, arrivals: Iterator[Arrival], wanted: np.ndarray) -> Iterator[Arrival]:
        """A bad map only ends them and is noted, so that those before it are kept."""
        self.to_append = int(wanted.sum())
        if self.plan.settings.view is None:
            arrivals = earth_side.guarded(arrivals, self.output.database if self.had_maps else None)
        try:
            yield from arrivals
        except InputError as error:
            self.failure = error

    def create(self, method: str, arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
        """A new file appears with its first maps; one that replaces another, with all. Returns the rest."""
        first = list(islice(arrivals, 1))
        if not first:
            raise self.failure or InputError(f"no map could be read. {self.intake.skipped[0][1]}")
        is_replacing = self.output.is_replacing
        with self.output.creating(Header(__version__, method, self.plan.settings, self.plan.series.layout)):
            self.append(chain(first, arrivals) if is_replacing else first)
            if is_replacing and self.failure:
                self.failure.add_note(f"{self.output.path} was not replaced.")
                raise self.failure
        return arrivals

    def append(self, arrivals: Iterable[Arrival]) -> None:
        """Track the new maps, committing as they come. The last commit is the caller's."""
        output, last_commit, unsaved_until_ns = self.output, monotonic(), None
        for batch, observed in arrivals:
            output.solver = output.solver or Solver(output.database)
            unsaved_until_ns = self._store(batch, observed)[-1]
            output.solver.add(observed.observations)
            self._count(observed)
            if monotonic() - last_commit >= COMMIT_SECONDS:
                output.solver.save()
                self._note_files(unsaved_until_ns)
                output.writer.commit()
                last_commit, unsaved_until_ns = monotonic(), None
            if self.progress:
                self.progress(len(self.seen_shares), self.to_append)
        if output.solver and unsaved_until_ns is not None:
            output.solver.save()
            self._note_files(unsaved_until_ns)

    def finish(self) -> None:
        """Note what was left out and which files are done with, commit, and raise what ended the run."""
        update, writer = self.update, self.output.writer
        update.description = self._description()
        update.skipped = [
            (printable(name), printable(why)) for name, why in dict(self.intake.skipped).items()
        ]
        sources.note_skipped(writer.database, update.skipped)
        # Stamps alone are not worth a write: touching a file must change nothing.
        if self.failure is None and (writer.has_changes or update.added or update.changed is not None):
            self._note_files()
        if isinstance(self.failure, earth_side.EarthSideOnly) and self.had_maps:
            self._hide_far_side(self.failure)
        writer.commit()
        if self.failure:
            raise self.failure
        for time_ns in sorted(self.plan.stay_out.keys() & sources.removed_maps(writer.database)):
            update.skipped.append((f"the map for {shown(time_ns)}", _REMOVED))

    def _hide_far_side(self, refusal: InputError) -> None:
        if hidden := earth_side.mark_stored_maps(self.output.database, self.plan.settings.view_deg):
            self._replay(min(hidden), {})
            refusal.add_note(
                f"The far side of the {len(hidden):,} maps stored so far is now marked unobserved."
            )

    def _replay(self, earliest_ns: int, new_times: dict[int, int]) -> None:
        self.output.solver = None
        changed, unapplied = revise(self.output.database, earliest_ns, self.progress, new_times)
        self.output.writer.commit()
        self.update.changed, self.update.unapplied = changed, unapplied

    def _complete(self) -> list[int]:
        """Store the maps that late data completes, and return their times."""
        completions, database, completed = self.plan.completions, self.output.database, []
        for batch, observed in self.intake.observed(np.isin(self.plan.times_ns, list(completions.replaces))):
            chosen, was_given = [], batch.views[0].path not in completions.recipes
            for index, time_ns in enumerate(observed.observations.times_ns.tolist()):
                magnetogram = batch.magnetograms[index]
                name = magnetogram_name(int(sun.to_ns(magnetogram[1]))) if magnetogram else batch.name
                is_trusted = was_given or time_ns in completions.gain_a_view
                if is_trusted or observed.digests[index] == sources.origin_of(database, time_ns).digest:
                    chosen.append(index)
                    sources.clear_skipped(database, [name])
                else:
                    self.intake.skipped.append((name, why_unused(time_ns)))
            if chosen:
                completed += self._store(batch, observed, chosen)
        return completed

    def _store(self, batch: Batch, observed: Observed, chosen: Iterable[int] | None = None) -> list[int]:
        """Store observations, all or the `chosen` of the batch, with their origins. Returns their times."""
        database, series = self.output.database, self.plan.series
        name = printable(" and ".join(batch.files) or batch.name)
        input = sources.input_number(database, name, self._recipe(batch)._asdict())
        places = np.searchsorted(series.times, batch.times)
        displacements, magnetograms = (self.positions[places] - places).tolist(), batch.magnetograms
        chosen, origins = range(len(places)) if chosen is None else chosen, []
        for index in chosen:
            magnetogram = magnetograms[index]
            origins.append(
                sources.Origin(
                    time_ns=observed.rows[index][0],
                    digest=observed.digests[index],
                    input=input,
                    displacement=displacements[index],
                    magnetogram=printable(magnetogram[0]) if magnetogram else None,
                    magnetogram_time_ns=int(sun.to_ns(magnetogram[1])) if magnetogram else None,
                    field_digest=observed.field_digests[index],
                    format=FORMAT_VERSION,
                    observers=pack_observers(observed.observations.observers[index]),
                    detector=detection.REVISION if batch.settings.detect else None,
                )
            )
        sources.put_maps(database, origins, [observed.rows[index] for index in chosen])
        used = [name, *(source.name for source in (*batch.views, *filter(None, batch.field_sources or ())))]
        sources.clear_skipped(database, map(printable, set(used)))
        return [origin.time_ns for origin in origins]

    def _recipe(self, batch: Batch) -> Recipe:
        earlier = self.plan.completions.recipes
        listed = {path: dict(earlier[path].files).get(path) for path in batch.files if path in earlier}
        files = [(path, listed.get(path) or self.plan.listed_times.get(path)) for path in batch.files]
        return Recipe(
            files, described(batch.settings), [image for image in map(image_of, batch.views) if image]
        )

    def _note_files(self, until_ns: int | None = None) -> None:
        """Let later runs pass over the fresh files: all, or those of maps with none after this time."""
        waiting = []
        for file in self.unnoted_files:
            if until_ns is not None and (file.role != MAPS or file.last_ns > until_ns):
                waiting.append(file)
            elif file.path not in self.intake.to_retry:
                file.note(self.output.database)
        self.unnoted_files = waiting

    def _count(self, observed: Observed) -> None:
        self.seen_shares += observed.seen_shares.tolist()
        self.update.added += len(observed.rows)
        if self.plan.expects_magnetograms:
            self.update.without_magnetogram += observed.field_digests.count(None)

    def _description(self) -> str:
        of_maps, *of_magnetograms = self.plan.series.description.split("\n")
        if self.seen_shares:
            share = float(np.mean(self.seen_shares))
            of_maps += (
                " They show the whole Sun." if share > _WHOLE_SUN else f" They show {share:.0%} of the Sun."
            )
        return "\n".join([of_maps, *of_magnetograms])
