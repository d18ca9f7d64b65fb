"""Reading the maps of a plan in order of time, and keeping account of what was used and left out."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.run.observing import AmbiguousMap, Observed, fingerprint, observe
from keeptrack.holes.run.planning.plan import Plan
from keeptrack.holes.run.workers import Workers

Result = TypeVar("Result")
Arrival = tuple[Batch, Observed]

_ALL_HOLE = "nearly all that it shows is hole, which the Sun never is. It may be blank or inverted."


class Intake:
    """Each `wanted` is a mask with an entry for every map of the plan's series."""

    def __init__(self, plan: Plan, workers: Workers) -> None:
        self._plan, self._workers = plan, workers
        self.skipped, self.failure = list(plan.skipped), plan.failure
        self._unnoted = sorted(plan.fresh_files, key=lambda file: file.done_at_ns, reverse=True)
        self._to_retry: set[str] = set()

    def observed(self, wanted: np.ndarray) -> Generator[Arrival, None, None]:
        """An unreadable map is skipped, or raises in its turn."""
        return self._each(observe, wanted)

    def plausible(self, wanted: np.ndarray, is_first_run: bool = False) -> Generator[Arrival, None, None]:
        """Without the maps that are all hole, which would make all holes one, unless there are no others."""
        times, left_out = self._plan.series.times, []
        with closing(self.observed(wanted)) as arrivals:
            for batch, observed in arrivals:
                left_out += [(_name(batch, time), _ALL_HOLE) for time in batch.times[observed.is_all_hole]]
                if observed.is_all_hole.all() and is_first_run:
                    continue
                self.skipped += left_out
                is_first_run, left_out = False, []
                if observed.is_all_hole.any():
                    yield from self.observed(np.isin(times, batch.times[~observed.is_all_hole]))
                else:
                    yield batch, observed
        if left_out:
            yield from self.observed(wanted)

    def until_failure(self, arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
        """A bad map only ends them and is noted, so that those before it are kept."""
        try:
            yield from arrivals
        except InputError as error:
            self.failure = error

    def note_files(self, database: Database, until_ns: float = np.inf) -> None:
        """Let later runs pass over the files that were wholly read, and that no map after this time needs."""
        while self._unnoted and self._unnoted[-1].done_at_ns <= until_ns:
            file = self._unnoted.pop()
            if file.path not in self._to_retry:
                file.note(database)

    def digests(self, wanted: np.ndarray) -> Iterator[tuple[Batch, int, int]]:
        """For each map: its batch, its index in the series, and a hash of its content."""
        for batch, digests in self._each(fingerprint, wanted):
            indices = np.searchsorted(self._plan.series.times, batch.times).tolist()
            for index, digest in zip(indices, digests, strict=True):
                yield batch, index, digest

    def _each(
        self, work: Callable[[Batch, float], Result], wanted: np.ndarray
    ) -> Generator[tuple[Batch, Result], None, None]:
        if not wanted.any():
            return
        settings = self._plan.settings
        job = partial(_try, work, hole_threshold=settings.hole_threshold)
        with closing(self._workers.map(job, self._batches(wanted))) as results:
            for batch, result in results:
                if not isinstance(result, InputError):
                    yield batch, result
                elif isinstance(result, AmbiguousMap):
                    raise result
                elif len(batch.times) > 1:  # Save the sound maps round a damaged one.
                    for time in batch.times:
                        yield from self._each(work, self._plan.series.times == time)
                elif settings.skip_unreadable:
                    self.skipped.append((_name(batch, batch.times[0]), str(result)))
                    self._to_retry.update(batch.files)
                else:
                    raise result

    def _batches(self, wanted: np.ndarray) -> Iterator[Batch]:
        """A file that only an earlier run was given is read as that run described it."""
        for batch in self._plan.series.batches(wanted):
            recipe = self._plan.completions.recipes.get(batch.views[0].path)
            yield replace(batch, settings=recipe.settings(self._plan.settings)) if recipe else batch


def _name(batch: Batch, time: np.datetime64) -> str:
    return f"{batch.name} at {show_time(time)}"


def _try(work: Callable[[Batch, float], Result], batch: Batch, hole_threshold: float) -> Result | InputError:
    try:
        return work(batch, hole_threshold)
    except InputError as error:
        return error
