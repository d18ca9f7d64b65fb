"""What a run refuses because of the maps that are stored. A refusal leaves the file as it was."""

from contextlib import closing

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.detection import REVISION
from keeptrack.holes.readers.views import image_of
from keeptrack.holes.run.adding.intake import Intake
from keeptrack.holes.run.map_times import shown
from keeptrack.holes.run.observing import is_all_hole
from keeptrack.holes.run.planning.plan import Plan
from keeptrack.holes.run.planning.stored import why_unused

_OLDER_DETECTOR = "unused. It differs from the stored map, whose holes an earlier detector found."


def admitted(plan: Plan, intake: Intake, database: Database) -> tuple[np.ndarray, np.ndarray]:
    """The masks of the late maps to put in, and of the new ones to append. Or it raises."""
    _check_given_again(plan, intake, database)
    is_welcome = ~_still_removed(plan, intake)
    late, new = plan.late & is_welcome, plan.new & is_welcome
    if plan.has_stored_maps and new.any():
        _check_last_map(database)
    if not plan.insert_late:
        _refuse_late(intake, late, database)
    return late & plan.insert_late, new


def _check_given_again(plan: Plan, intake: Intake, database: Database) -> None:
    """Raise if a fresh input has another map for a stored time."""
    if not plan.given_again.any():
        return
    first_ns, last_ns = plan.times_ns[plan.given_again][[0, -1]].tolist()
    origins = {origin.time_ns: origin for origin in sources.origins_between(database, first_ns, last_ns)}
    sealed = {time_ns for time_ns, origin in origins.items() if origin.is_sealed}
    # Nothing is left to compare brightness with.
    comparable = plan.given_again & ~np.isin(plan.times_ns, list(sealed if plan.settings.detect else ()))
    for batch, index, digest in intake.digests(comparable):
        origin = origins[plan.times_ns[index]]
        if digest == origin.digest:
            continue
        when = shown(origin.time_ns)
        if origin.is_sealed:
            intake.skipped.append((f"{batch.name} at {when}", why_unused(origin.time_ns, is_sealed=True)))
        elif origin.detector not in (None, REVISION):
            if not image_of(batch.views[0]):  # Its release sampled images otherwise, so all digests differ.
                intake.skipped.append((f"{batch.name} at {when}", _OLDER_DETECTOR))
        elif not _shows_what_is_stored(intake, plan.times_ns == origin.time_ns, database):
            raise InputError(
                f"{batch.name}: the content of the map for {when} has changed: it differs from the "
                f"one already in {database.name}. Leave it out, or first take the stored one away "
                f"with `keeptrack holes remove {database.name} {when}`."
            )


def _still_removed(plan: Plan, intake: Intake) -> np.ndarray:
    """Which maps of the series the user has removed. They come back if their content has changed."""
    is_removed = np.zeros(len(plan.times_ns), bool)
    for batch, index, digest in intake.digests(np.isin(plan.times_ns, list(plan.stay_out))):
        is_named = not batch.files and not plan.insert_late  # An object is never given by oversight.
        is_removed[index] = digest == plan.stay_out[plan.times_ns[index]] and not is_named
    return is_removed


def _refuse_late(intake: Intake, late: np.ndarray, database: Database) -> None:
    """Raise if one of these maps, which are older than the catalogue's last, can be read."""
    with closing(intake.plausible(late)) as arrivals:
        for batch, observed in arrivals:
            when, last = shown(observed.observations.times_ns[0]), shown(_last_ns(database))
            raise InputError(
                f"{batch.name}: the map for {when} is older than the last in "
                f"{database.name}, {last}. To put it in and track again from its time, which may change "
                "IDs, pass --insert-late (insert_late=True). If it is the last map that has the wrong "
                f"time, take that away with `keeptrack holes remove {database.name} {last}`."
            )


def _check_last_map(database: Database) -> None:
    """A map that is all hole is stored only for want of any other. None must follow it."""
    last_ns = _last_ns(database)
    if is_all_hole(database.observations_between(last_ns, last_ns), database.header.layout.grid).item():
        raise InputError(
            f"the last map in {database.name} is nearly all hole, so it would make all later holes one. "
            f"Take it away with `keeptrack holes remove {database.name} {shown(last_ns)}`."
        )


def _last_ns(database: Database) -> int:
    return database.times_ns(database.frame_count() - 1, database.frame_count()).item()


def _shows_what_is_stored(intake: Intake, one_map: np.ndarray, database: Database) -> bool:
    """The same map has another digest in another type of number."""
    for _, observed in intake.observed(one_map):
        seen, time_ns = observed.observations, observed.rows[0][0]
        stored = database.observations_between(time_ns, time_ns)
        return np.array_equal(seen.holes, stored.holes) and np.array_equal(seen.unseen, stored.unseen)
    return True
