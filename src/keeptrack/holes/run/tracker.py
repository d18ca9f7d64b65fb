"""Tracking holes into a catalogue: all at once, or as maps arrive."""

from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

import keeptrack
from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack.holes.catalogue import Catalogue, open_catalogue
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import Header
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.methods import METHODS, method_name
from keeptrack.holes.readers import Series, open_series
from keeptrack.holes.run.intake import Intake, Progress, check_same_rules
from keeptrack.holes.run.recorder import CHANGE, Recorder, retrack
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.settings import Settings

SettingsLike = Settings | Mapping[str, Any] | PathLike | None


@dataclass(frozen=True)
class Update:
    """What `HoleTracker.add` did."""

    added: int
    already_stored: int
    skipped: list[tuple[str, str]]
    """The name of each input that was left out, and why."""
    changed: pd.DataFrame | None
    """After a late map, the regions that have another ID: time, region, old_id, id. Otherwise None."""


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
    """Takes maps as they come, with the result of one long run. Until closed, it is the only writer."""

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
        layout = self._writer.database.header.layout if self._writer else None
        series = open_series(maps, self._settings, br, onto=layout)
        grouping = METHODS[self._method].grouping(series.layout.grid, self._settings)
        intake = Intake(series, self._settings, grouping, self._workers)
        try:
            update = self._take(intake, insert_late, progress)
        except BaseException:
            self._recorder = None
            if self._writer:
                self._writer.roll_back()
            raise
        if intake.failure:
            raise intake.failure
        return update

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

    def _take(self, intake: Intake, insert_late: bool, progress: Progress | None) -> Update:
        """All checks come before the first write, so that a refusal leaves the file as it was."""
        new, late_ns, changes = np.ones(len(intake.series.times), bool), None, np.zeros(0, CHANGE)
        if self._writer:
            self._writer.check_lock()
            new = intake.find_new(self._writer.database)
            late_ns = intake.first_late(self._writer.database, new, insert_late)
        with closing(intake.until_failure(new, progress)) as measured:
            first = list(islice(measured, 1))
            if not (first or self._writer):
                raise intake.failure or InputError(f"no map could be read. {intake.skipped[0][1]}")
            writer = self._writer = self._writer or self._create(intake.series)
            count_before = writer.database.frame_count()
            arrivals = (
                (regions, intake.origins(batch, writer.input_number(*intake.identify(batch))))
                for batch, regions in chain(first, measured)
            )
            if late_ns is not None:
                self._recorder = None
                changes = retrack(writer, late_ns, arrivals)
                if intake.failure:  # The IDs that changed would go unreported.
                    raise intake.failure
            elif first:
                self._recorder = self._recorder or Recorder(writer)
                self._recorder.add_all(arrivals)
        writer.note_skipped(intake.skipped)
        writer.commit()

        changed = pd.DataFrame(changes).rename(columns={"time_ns": "time"}).astype({"time": "M8[ns]"})
        added = writer.database.frame_count() - count_before
        return Update(added, int((~new).sum()), intake.skipped, None if late_ns is None else changed)

    def _create(self, series: Series) -> Writer:
        """Only once there is a map to store, so that bad input leaves nothing behind."""
        magnetic = series.magnetograms is not None
        header = Header(keeptrack.__version__, self._method, self._settings, series.layout, magnetic)
        return Writer.create(self._path, header, self._overwrite)


def _check_idle(path: Path) -> None:
    """Any file may be overwritten on request, but not a catalogue that a run is still writing."""
    database = None
    with suppress(InputError):
        database = Database.open(path)
    if database:
        with closing(database):
            Writer(database).close()
