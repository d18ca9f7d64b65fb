"""Storing what maps showed, with where they came from."""

from collections.abc import Iterable

import numpy as np

from keeptrack._util.text import printable
from keeptrack.holes import detection
from keeptrack.holes.catalogue.store import corrections, sources
from keeptrack.holes.catalogue.store.blobs import pack_observers
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import FORMAT_VERSION
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.views import image_of
from keeptrack.holes.run.adding.intake import Intake
from keeptrack.holes.run.observing import Observed
from keeptrack.holes.run.planning.files import described
from keeptrack.holes.run.planning.magnetograms import magnetogram_name
from keeptrack.holes.run.planning.plan import Plan
from keeptrack.holes.run.planning.stored import Recipe, why_unused
from keeptrack.holes.sphere import sun


def store(
    plan: Plan, database: Database, batch: Batch, observed: Observed, chosen: Iterable[int] | None = None
) -> list[int]:
    """All the maps of a batch, or the `chosen`. Returns their times."""
    name = printable(" and ".join(batch.files) or batch.name)
    input = sources.input_number(database, name, _recipe(plan, batch)._asdict())
    displacements = plan.displacements[np.searchsorted(plan.series.times, batch.times)].tolist()
    magnetograms, origins, rows = batch.magnetograms, [], []
    for index in range(len(batch.times)) if chosen is None else chosen:
        magnetogram = magnetograms[index]
        origin = sources.Origin(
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
        origins.append(origin)
        rows.append(observed.rows[index])
    sources.put_maps(database, origins, rows)
    used = {source.name for source in (*batch.views, *(batch.field_sources or ())) if source}
    sources.clear_skipped(database, map(printable, {name, *used}))
    return [origin.time_ns for origin in origins]


def store_late_data(
    plan: Plan, intake: Intake, database: Database, late: np.ndarray
) -> tuple[list[int], dict[int, int]]:
    """Store the `late` maps, and those that late data completes.

    Returns the times of the first; and, by the time of each stored map that is replaced, that of the new one.
    """
    inserted = [time_ns for arrival in intake.plausible(late) for time_ns in store(plan, database, *arrival)]
    replaces = plan.completions.replaces
    new_times: dict[int, int] = {}
    for batch, observed in intake.observed(np.isin(plan.times_ns, list(replaces))):
        if chosen := _unaltered(plan, intake, database, batch, observed):
            for time_ns in store(plan, database, batch, observed, chosen):
                new_times |= dict.fromkeys(replaces[time_ns], time_ns)
    for former_ns in new_times.keys() - new_times.values():
        sources.drop_map(database, former_ns)
        corrections.redate(database, former_ns, new_times[former_ns])
    return inserted, new_times


def _unaltered(plan: Plan, intake: Intake, database: Database, batch: Batch, observed: Observed) -> list[int]:
    """The maps of a batch, without those that a file which this run was not given no longer holds."""
    chosen, was_given = [], batch.views[0].path not in plan.completions.recipes
    for index, magnetogram in enumerate(batch.magnetograms):
        time_ns = observed.rows[index][0]
        name = magnetogram_name(int(sun.to_ns(magnetogram[1]))) if magnetogram else batch.name
        is_trusted = was_given or time_ns in plan.completions.gain_a_view
        if is_trusted or observed.digests[index] == sources.origin_of(database, time_ns).digest:
            chosen.append(index)
            sources.clear_skipped(database, [printable(name)])
        else:
            intake.skipped.append((name, why_unused(time_ns)))
    return chosen


def _recipe(plan: Plan, batch: Batch) -> Recipe:
    earlier = plan.completions.recipes
    listed = {path: dict(earlier[path].files).get(path) for path in batch.files if path in earlier}
    files = [(path, listed.get(path) or plan.listed_times.get(path)) for path in batch.files]
    images = [image for image in map(image_of, batch.views) if image]
    return Recipe(files, described(batch.settings), images)
