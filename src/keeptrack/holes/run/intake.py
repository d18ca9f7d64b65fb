"""A series of maps on its way into a catalogue: measured in order, and checked against what is stored."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import Header, Origin
from keeptrack.holes.readers import Batch, Series
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.grouping import Grouping
from keeptrack.holes.run.measure import AmbiguousMap, measure
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.settings import Settings

_OF_THE_INPUT = {
    "variable", "values", "fill", "scale", "time", "cadence_hours", "lat_range", "lon_range", "lat_spacing",
    "range_marks", "br_variable",
}  # fmt: skip
"""Settings that describe the files given, and so may differ from one day's files to the next's."""
_OF_THE_RUN = {"skip_unreadable"}

Progress = Callable[[int, int], None]
"""Called with the number of new maps done, and the number in all."""


class Intake:
    def __init__(self, series: Series, settings: Settings, grouping: Grouping, workers: Workers) -> None:
        self.series, self.skipped = series, list(series.skipped)
        self.failure = series.failure
        self._displacements = series.positions - np.arange(len(series.times))
        self._settings, self._workers = settings, workers
        self._job = partial(_try_to_measure, grouping=grouping, hole_threshold=settings.hole_threshold)
        self._described = settings.model_dump(mode="json", include=_OF_THE_INPUT, exclude_defaults=True)

    def measured(self, wanted: np.ndarray) -> Iterator[tuple[Batch, Regions]]:
        """The wanted maps in order of time. An unreadable one is skipped, or raises in its turn."""
        with closing(self._workers.map(self._job, self.series.batches(wanted))) as results:
            for batch, result in results:
                if isinstance(result, Regions):
                    yield batch, result
                elif isinstance(result, AmbiguousMap):
                    raise result
                elif len(batch.times) > 1:  # Save the sound maps round a damaged one.
                    for time in batch.times:
                        yield from self.measured(self.series.times == time)
                elif self._settings.skip_unreadable:
                    self.skipped.append((f"{batch.name} at {show_time(batch.times[0])}", str(result)))
                else:
                    raise result

    def until_failure(
        self, wanted: np.ndarray, progress: Progress | None
    ) -> Generator[tuple[Batch, Regions], None, None]:
        """Like `measured`, but a bad map only ends them and sets `failure`, so those before are kept."""
        done = 0
        try:
            for batch, regions in self.measured(wanted):
                yield batch, regions
                done += len(batch.times)
                if progress:
                    progress(done, int(np.count_nonzero(wanted)))
        except InputError as error:
            self.failure = error

    def origins(self, batch: Batch, input_number: int) -> list[Origin]:
        shifts = self._displacements[np.searchsorted(self.series.times, batch.times)].tolist()
        fields = [
            (field[0], field[1].astype("datetime64[ns]").item()) if field else (None, None)
            for field in batch.magnetograms
        ]
        return [(input_number, shift, name, time) for shift, (name, time) in zip(shifts, fields, strict=True)]

    def identify(self, batch: Batch) -> tuple[str, str]:
        """The input's name, and a stamp that changes if its files, or the way to read them, do."""
        states = [(state.st_size, state.st_mtime_ns) for state in map(Path.stat, map(Path, batch.files))]
        return " and ".join(batch.files) or batch.name, json.dumps([states, self._described])

    def find_new(self, database: Database) -> np.ndarray:
        """Which maps the catalogue lacks. Raises if it has another map for one of their times."""
        if database.header.magnetic != (self.series.magnetograms is not None):
            made = "with" if database.header.magnetic else "without"
            raise InputError(
                f"{database.name} already exists and was made {made} magnetograms (--br). "
                "Do the same to add to it, name another output, or pass --overwrite."
            )
        times_ns = self.series.times.view(np.int64)
        query = """SELECT time_ns, digest, name, stamp FROM frames JOIN inputs USING (input)
            WHERE time_ns BETWEEN ? AND ?"""
        stored = {time: rest for time, *rest in database.rows(query, int(times_ns[0]), int(times_ns[-1]))}
        known = np.isin(times_ns, np.array(list(stored), np.int64))

        doubtful = known.copy()
        for batch in self.series.batches(known):
            if batch.files:
                identity = list(self.identify(batch))
                changed = [stored[time][1:] != identity for time in batch.times.view(np.int64).tolist()]
                doubtful[np.searchsorted(self.series.times, batch.times)] = changed
        for batch, regions in self.measured(doubtful):
            for time, digest in zip(regions.times_ns.tolist(), regions.digests.tolist(), strict=True):
                if stored[time][0] != digest:
                    when = show_time(np.datetime64(time, "ns"))
                    raise InputError(
                        f"{batch.name}: the content of the map for {when} has changed: it differs from "
                        f"the one already in {database.name}. Leave it out, or track into a new catalogue."
                    )
        return ~known

    def first_late(self, database: Database, new: np.ndarray, allowed: bool) -> int | None:
        """The time of the first readable new map that is older than the catalogue's last."""
        last_ns = database.value("SELECT time_ns FROM frames ORDER BY frame DESC LIMIT 1")
        if last_ns is None:
            return None
        for batch, regions in self.measured(new & (self.series.times.view(np.int64) < last_ns)):
            if allowed:
                return int(regions.times_ns[0])
            raise InputError(
                f"{batch.name}: the map for {show_time(batch.times[0])} is older than the last in "
                f"{database.name}, {show_time(np.datetime64(last_ns, 'ns'))}. To put it in and track again "
                "from its time, which may change IDs, pass --insert-late (insert_late=True)."
            )
        return None


def _try_to_measure(batch: Batch, grouping: Grouping, hole_threshold: float) -> Regions | InputError:
    try:
        return measure(batch, grouping, hole_threshold)
    except InputError as error:
        return error


def check_same_rules(name: str, header: Header, method: str, settings: Settings) -> None:
    """Maps may join a catalogue only if they are tracked as its own were."""
    ignored = _OF_THE_INPUT | _OF_THE_RUN
    stored = {"method": header.method, **header.settings.model_dump(exclude=ignored)}
    given = {"method": method, **settings.model_dump(exclude=ignored)}
    differences = [
        f"{key} = {stored[key]!r}, not {value!r}" for key, value in given.items() if stored[key] != value
    ]
    if differences:
        raise InputError(
            f"{name} already exists and was made with other settings: {'; '.join(differences)}. "
            "Use the same settings to add to it, name another output, or pass --overwrite."
        )
