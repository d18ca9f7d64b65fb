"""Tracking holes into a catalogue: all at once, or as maps arrive."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

import keeptrack
from keeptrack.errors import InputError
from keeptrack.holes.catalogue import Catalogue, open_catalogue
from keeptrack.holes.catalogue.database import Database
from keeptrack.holes.catalogue.schema import Header, Origin
from keeptrack.holes.catalogue.writer import Writer
from keeptrack.holes.frames import Regions
from keeptrack.holes.intake import Intake, check_same_rules
from keeptrack.holes.methods import METHODS, method_name
from keeptrack.holes.readers import Batch, open_series
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.recorder import CHANGE, Recorder, retrack
from keeptrack.holes.settings import Settings
from keeptrack.holes.workers import Workers
from keeptrack.output import PathLike, check_destination

COMMIT_SECONDS = 1.0

SettingsLike = Settings | Mapping[str, Any] | PathLike | None
Progress = Callable[[int, int], None]
"""Called with the number of new maps done, and the number in all."""


@dataclass(frozen=True)
class Update:
    """What `HoleTracker.add` did."""

    added: int
    already_stored: int
    skipped: list[tuple[str, str]]
    """The name of each input that was left out, and why."""
    changed: pd.DataFrame
    """After a late map, the regions that have another ID: time, region, old_id, id."""


def track_holes(
    maps_or_paths: Any,
    method: str = "persistent",
    br: Any = None,
    output: PathLike | None = None,
    settings: SettingsLike = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> Catalogue:
    """Give the coronal holes in a sequence of maps lasting IDs.

    The maps, and the magnetograms `br`, may be xarray objects, SunPy maps, files, folders, globs or a CSV
    list. The catalogue is kept in the SQLite file `output`, or else in memory. If `output` is a catalogue
    already, the maps that it lacks are added. `settings` is a `Settings`, a mapping or a TOML file, and any
    setting can also be a keyword, such as `variable="mask"`.
    """
    settings = Settings.load(settings, **overrides)
    with HoleTracker(
        output, method, settings, workers=workers, scheduler=scheduler, overwrite=overwrite
    ) as tracker:
        tracker.add(maps_or_paths, br)
        return tracker.catalogue


class HoleTracker:
    """Takes maps one at a time, or many, with the result of one long run. It is its catalogue's only writer."""

    def __init__(
        self,
        output: PathLike | None = None,
        method: str = "persistent",
        settings: SettingsLike = None,
        *,
        workers: int = 1,
        scheduler: str | None = None,
        overwrite: bool = False,
    ) -> None:
        self._method, self._settings = method_name(method), Settings.load(settings)
        self._workers, self._overwrite = Workers(workers, scheduler), overwrite
        self._path = None if output is None else check_destination(output, overwrite=True)
        self._writer: Writer | None = None
        self._recorder: Recorder | None = None
        self._closed = False
        if self._path and self._path.exists():
            if overwrite:
                _check_idle(self._path)
            else:
                database = Database.open(self._path)
                check_same_rules(database.name, database.header, self._method, self._settings)
                self._writer = Writer(database)

    @property
    def catalogue(self) -> Catalogue:
        """The maps tracked so far."""
        if self._writer is None:
            raise InputError("there is no catalogue yet. Add a map first.")
        return open_catalogue(self._path) if self._path else Catalogue(self._writer.database)

    def add(
        self, maps: Any, br: Any = None, *, insert_late: bool = False, progress: Progress | None = None
    ) -> Update:
        """Track the maps that the catalogue lacks, and commit them.

        A map older than the last is refused, unless `insert_late`: then tracking is redone from its time.
        """
        if self._closed:
            raise InputError("this tracker is closed. Open another on the same catalogue to carry on.")
        writer = self._writer
        series = open_series(maps, self._settings, br, onto=writer.database.header.layout if writer else None)
        grouping = METHODS[self._method].grouping(series.layout.grid, self._settings)
        intake = Intake(series, self._settings, grouping, self._workers)
        new, changes, count_before = np.ones(len(series.times), bool), np.zeros(0, CHANGE), 0
        try:
            if writer:
                writer.check_lock()
                count_before, new = writer.database.frame_count(), ~intake.find_stored(writer.database)
                _check_magnetograms(writer.database, br is not None)
            late_ns = _first_late(writer.database, intake, new, insert_late) if writer else None
            with closing(self._arrivals(intake, new, br is not None, progress)) as arrivals:
                if writer and late_ns is not None:
                    self._recorder = None
                    changes = retrack(writer, late_ns, arrivals)
                else:
                    self._append(arrivals)
            if self._writer is None:
                raise InputError(f"no map could be read. {intake.skipped[0][1]}")
            self._writer.note_skipped(intake.skipped)
            self._writer.commit()
        except BaseException:
            self._recorder = None
            if self._writer:
                self._writer.roll_back()
            raise
        if series.failure:
            raise series.failure

        changed = pd.DataFrame(changes).rename(columns={"time_ns": "time"}).astype({"time": "datetime64[ns]"})
        return Update(
            self._writer.database.frame_count() - count_before, int((~new).sum()), intake.skipped, changed
        )

    def close(self) -> None:
        """Let another writer have the catalogue."""
        self._closed = True
        if self._writer:
            self._writer.close()
            if self._path:
                self._writer.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _arrivals(
        self, intake: Intake, wanted: np.ndarray, magnetic: bool, progress: Progress | None
    ) -> Iterator[tuple[Regions, list[Origin]]]:
        """Measured maps, with where they came from. The catalogue is made only once there is one to store."""
        series, done, total = intake.series, 0, int(wanted.sum())
        displacements = series.positions - np.arange(len(series.times))
        with closing(intake.measured(wanted)) as measured:
            for batch, regions in measured:
                if self._writer is None:
                    header = Header(
                        keeptrack.__version__, self._method, self._settings, series.layout, magnetic
                    )
                    self._writer = Writer.create(self._path, header, self._overwrite)
                number = self._writer.input_number(*intake.identify(batch))
                yield (
                    regions,
                    _origins(batch, number, displacements[np.searchsorted(series.times, batch.times)]),
                )
                done += len(batch.times)
                if progress:
                    progress(done, total)

    def _append(self, arrivals: Iterator[tuple[Regions, list[Origin]]]) -> None:
        last_commit, unsaved, failure = -np.inf, False, None
        while True:
            try:
                regions, origins = next(arrivals)
            except StopIteration:
                break
            except InputError as error:  # A map that cannot be read must not cost those before it.
                failure = error
                break
            assert self._writer
            self._recorder = self._recorder or Recorder(self._writer)
            self._recorder.add(regions, origins)
            unsaved = time.monotonic() - last_commit < COMMIT_SECONDS
            if not unsaved:
                self._recorder.commit()
                last_commit = time.monotonic()
        if self._recorder and self._writer and unsaved and self._writer.database.connection.in_transaction:
            self._recorder.commit()
        if failure:
            raise failure


def _origins(batch: Batch, number: int, displacements: np.ndarray) -> list[Origin]:
    return [
        (number, shift, field[0], int(field[1].astype("datetime64[ns]").view(np.int64)))
        if field
        else (number, shift, None, None)
        for shift, field in zip(displacements.tolist(), batch.magnetograms, strict=True)
    ]


def _first_late(database: Database, intake: Intake, new: np.ndarray, allowed: bool) -> int | None:
    """The time of the first readable new map that is older than the catalogue's last."""
    last_ns = database.value("SELECT time_ns FROM frames ORDER BY frame DESC LIMIT 1")
    if last_ns is None:
        return None
    for batch, regions in intake.measured(new & (intake.series.times.view(np.int64) < last_ns)):
        if allowed:
            return int(regions.times_ns[0])
        raise InputError(
            f"{batch.name}: the map for {show_time(batch.times[0])} is older than the last in {database.name}, "
            f"{show_time(np.datetime64(last_ns, 'ns'))}. To put it in and track again from its time, "
            "which may change IDs, pass --insert-late (insert_late=True)."
        )
    return None


def _check_magnetograms(database: Database, given: bool) -> None:
    if given and not database.header.magnetic:
        raise InputError(
            f"{database.name} already exists and was made without magnetograms. "
            "Leave out --br, or track into a new catalogue."
        )


def _check_idle(path: Path) -> None:
    """Any file may be overwritten on request, but not a catalogue that a run is still writing."""
    database = None
    with suppress(InputError):
        database = Database.open(path)
    if database:
        with closing(database):
            Writer(database).close()
