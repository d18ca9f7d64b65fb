"""First what revises the past, all or nothing, and then what is new, as it comes."""

from collections.abc import Iterable
from contextlib import closing
from itertools import chain, islice
from time import monotonic

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.schema import Header
from keeptrack.holes.run.adding import conflicts, earth_side
from keeptrack.holes.run.adding.intake import Arrival, Intake
from keeptrack.holes.run.adding.storing import store, store_late_data
from keeptrack.holes.run.map_times import shown
from keeptrack.holes.run.output import Output
from keeptrack.holes.run.planning.plan import Plan
from keeptrack.holes.run.revising.replay import Progress
from keeptrack.holes.run.update import Update
from keeptrack.holes.run.workers import Workers

COMMIT_SECONDS = 1.0
_REMOVED = "it was removed from the catalogue. To put it back, give its file alone, with --insert-late."


def carry_out(
    plan: Plan, output: Output, method: str, workers: Workers, update: Update, progress: Progress | None
) -> None:
    """Store what the plan wants, and tell `update`. A bad map raises once those before it are committed."""
    intake, new = Intake(plan, workers), plan.new
    if output.exists:
        output.take_grid(plan.series.layout)
        changed = earth_side.take_stated_view(output.writer, plan.settings)
        late, new = conflicts.admitted(plan, intake, output.database)
        inserted, replaced = store_late_data(plan, intake, output.database, late)
        if changed := [*changed, *inserted, *replaced, *replaced.values()]:
            output.replay(min(changed), update, progress, new_times=replaced)
            update.added, update.completed = len(inserted), len(set(replaced.values()))

    def append(arrivals: Iterable[Arrival]) -> None:
        """Track the maps, committing as they come. The last commit is the caller's."""
        last_commit = monotonic()
        for batch, observed in arrivals:
            times_ns = store(plan, output.database, batch, observed)
            output.solve(observed.observations)
            intake.note_files(output.database, until_ns=times_ns[-1])
            update.count(observed, plan.expects_magnetograms)
            if monotonic() - last_commit >= COMMIT_SECONDS:
                output.commit()
                last_commit = monotonic()
            if progress:
                progress(len(update.seen_shares), int(new.sum()))

    with closing(intake.plausible(new, is_first_run=not plan.has_stored_maps)) as maps:
        arrivals = intake.until_failure(earth_side.guarded(maps, output, plan.settings))
        if not output.exists:
            first = list(islice(arrivals, 1))  # So that bad input is refused before any file is made.
            if not first:
                raise intake.failure or InputError(f"no map could be read. {intake.skipped[0][1]}")
            # A new file appears with its first maps; one that replaces another, with all.
            with output.creating(Header(__version__, method, plan.settings, plan.series.layout)):
                append(chain(first, arrivals) if output.is_replacing else first)
                if output.is_replacing and intake.failure:
                    intake.failure.add_note(f"{output.path} was not replaced.")
                    raise intake.failure
        append(arrivals)

    database = output.database
    update.already_stored = plan.already_stored
    update.describe_input(plan.series.description)
    update.skipped = [(printable(name), printable(why)) for name, why in dict(intake.skipped).items()]
    sources.note_skipped(database, update.skipped)
    # Stamps alone are not worth a write: touching a file must change nothing.
    if not intake.failure and (output.writer.has_changes or update.added or update.changed is not None):
        intake.note_files(database)
    output.commit()
    if failure := intake.failure:
        is_one_sided = isinstance(failure, earth_side.EarthSideOnly)
        if is_one_sided and (hidden := earth_side.hide_far_side(database, plan.settings.view_deg)):
            output.replay(min(hidden), update, progress)
            failure.add_note(f"The far side of the {len(hidden):,} stored maps is now marked as unobserved.")
        raise failure
    for time_ns in sorted(plan.stay_out.keys() & sources.removed_maps(database)):
        update.skipped.append((f"the map for {shown(time_ns)}", _REMOVED))
