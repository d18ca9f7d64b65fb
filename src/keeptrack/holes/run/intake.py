"""The maps of a plan on their way into a catalogue: checked against what is stored, and observed in order."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.text import printable
from keeptrack.holes.catalogue.store import observations, sources
from keeptrack.holes.catalogue.store.blobs import pack_observers
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import FORMAT_VERSION
from keeptrack.holes.catalogue.store.sources import Origin
from keeptrack.holes.detection import REVISION
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.readers.views import image_of
from keeptrack.holes.run.given import described
from keeptrack.holes.run.observing import AmbiguousMap, Observed, fingerprint, observe
from keeptrack.holes.run.plan import Plan
from keeptrack.holes.run.recipes import Recipe
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.settings import Settings

Result = TypeVar("Result")


class Intake:
    """Each mask has an entry for every map of the series."""

    def __init__(self, plan: Plan, settings: Settings, workers: Workers) -> None:
        self._plan, self._series, self._settings, self._workers = plan, plan.series, settings, workers
        self._listed = {entry.path: entry.listed for entry in plan.given.entries if entry.listed is not None}
        self.times_ns = plan.series.times.astype("datetime64[ns]").view(np.int64)
        self._displacements = plan.series.positions - np.arange(len(self.times_ns))
        self.completing = np.isin(self.times_ns, list(plan.completes))
        self.new = ~self.completing & ~np.isin(self.times_ns, plan.stored.times_ns)
        self.late = self.new & (self.times_ns < plan.stored.times_ns.max(initial=sources.NO_TIME))

    @property
    def appending(self) -> np.ndarray:
        """The new maps that follow the catalogue's last."""
        return self.new & ~self.late

    def observed(self, wanted: np.ndarray) -> Generator[tuple[Batch, Observed], None, None]:
        """The wanted maps in order of time. An unreadable one is skipped, or raises in its turn."""
        yield from self._each(observe, wanted)

    def check_against_stored(self, database: Database) -> None:
        """Raise if a fresh input has another map for a stored time."""
        stored = self._plan.stored
        places = np.searchsorted(stored.times_ns, self.times_ns)
        doubtful = np.isin(self.times_ns, stored.times_ns) & np.isin(self.times_ns, self._plan.fresh_ns)
        doubtful &= ~np.isin(self.times_ns, list(self._plan.gains_a_view))
        if self._settings.detect:  # Format 1 kept nothing of the brightness to compare with.
            doubtful[doubtful] = stored.maps["format"][places[doubtful]] > 1
        for batch, digests in self._each(fingerprint, doubtful):
            indices = np.searchsorted(self._series.times, batch.times)
            for index in indices[stored.maps["digest"][places[indices]] != digests].tolist():
                when = show_time(self._series.times[index])
                if stored.is_of_format_1(places[index]):
                    self._plan.leave_unused(f"{batch.name} at {when}", places[index])
                elif not self._shows_the_same_holes(database, index):
                    raise InputError(
                        f"{batch.name}: the content of the map for {when} has changed: it differs from the "
                        f"one already in {database.name}. Leave it out, or first take the stored one away "
                        f"with `keeptrack holes remove {database.name} {when}`."
                    )

    def leave_out_removed(self) -> None:
        """A file that is still among the inputs must not bring back a map that the user removed."""
        removed = self._plan.removed
        for batch, digests in self._each(fingerprint, self.new & np.isin(self.times_ns, list(removed))):
            for index, digest in zip(np.searchsorted(self._series.times, batch.times), digests, strict=True):
                if batch.files and digest == removed[self.times_ns[index]][0]:
                    self.new[index] = self.late[index] = False

    def refuse_late(self, database: Database) -> None:
        """Raise if a readable new map is older than the catalogue's last."""
        with closing(self.observed(self.late)) as late:
            for batch, _ in late:
                last = show_time(self._plan.stored.times_ns[-1].astype("datetime64[ns]"))
                raise InputError(
                    f"{batch.name}: the map for {show_time(batch.times[0])} is older than the last in "
                    f"{database.name}, {last}. To put it in and track again from its time, which may change "
                    "IDs, pass --insert-late (insert_late=True). If it is the last map that has the wrong "
                    f"time, take that away with `keeptrack holes remove {database.name} {last}`."
                )
        self.new &= ~self.late
        self.late[:] = False

    def store(
        self, database: Database, batch: Batch, observed: Observed, chosen: list[int] | None = None
    ) -> None:
        """Store observations, all or the `chosen` of the batch, with where they came from."""
        name = printable(" and ".join(batch.files) or batch.name)
        input = sources.input_number(database, name, self._recipe(batch)._asdict())
        displacements = self._displacements[np.searchsorted(self._series.times, batch.times)].tolist()
        origins = []
        for index, magnetogram in enumerate(batch.magnetograms):
            field_name = field_time_ns = None
            if magnetogram:
                field_name = printable(magnetogram[0])
                field_time_ns = magnetogram[1].astype("datetime64[ns]").item()
            time_ns, digest = observed.rows[index][0], observed.digests[index]
            field = field_name, field_time_ns, observed.field_digests[index]
            look = (
                pack_observers(observed.observations.observers[index]),
                REVISION if batch.settings.detect else None,
            )
            origins.append(
                Origin(time_ns, digest, input, displacements[index], *field, FORMAT_VERSION, *look)
            )
        chosen = list(range(len(origins))) if chosen is None else chosen
        sources.put_origins(database, [origins[index] for index in chosen])
        observations.put(database, [observed.rows[index] for index in chosen])
        sources.clear_skipped(database, map(printable, [name, *(source.name for source in batch.views)]))

    def _recipe(self, batch: Batch) -> Recipe:
        listed = {path: str(self._listed[path]) for path in batch.files if path in self._listed}
        for path in batch.files:
            if earlier := self._plan.stored.recipes_used.get(path):
                listed |= {path: time for path, time in earlier.files if time}
        images = [image for image in map(image_of, batch.views) if image]
        return Recipe([(path, listed.get(path)) for path in batch.files], described(batch.settings), images)

    def _shows_the_same_holes(self, database: Database, index: int) -> bool:
        """The same brightness in another type of number has another digest."""
        time_ns = int(self.times_ns[index])
        (stored,) = observations.rows_between(database, time_ns, time_ns)
        return all(seen.rows[0][1] == stored[1] for _, seen in self.observed(self.times_ns == time_ns))

    def _batches(self, wanted: np.ndarray) -> Iterator[Batch]:
        """A file that an earlier run was given is read as that run described it."""
        for batch in self._series.batches(wanted):
            recipe = self._plan.stored.recipes_used.get(batch.views[0].path)
            yield replace(batch, settings=recipe.settings(self._settings)) if recipe else batch

    def _each(
        self, work: Callable[[Batch, float], Result], wanted: np.ndarray
    ) -> Iterator[tuple[Batch, Result]]:
        if not wanted.any():
            return
        job = partial(_try, work, hole_threshold=self._settings.hole_threshold)
        with closing(self._workers.map(job, self._batches(wanted))) as results:
            for batch, result in results:
                if not isinstance(result, InputError):
                    yield batch, result
                elif isinstance(result, AmbiguousMap):
                    raise result
                elif len(batch.times) > 1:  # Save the sound maps round a damaged one.
                    for time in batch.times:
                        yield from self._each(work, self._series.times == time)
                elif self._settings.skip_unreadable:
                    self._plan.skipped.append((f"{batch.name} at {show_time(batch.times[0])}", str(result)))
                    self._plan.given.retry(batch.files)
                else:
                    raise result


def _try(work: Callable[[Batch, float], Result], batch: Batch, hole_threshold: float) -> Result | InputError:
    try:
        return work(batch, hole_threshold)
    except InputError as error:
        return error
