"""Tracking holes into a catalogue: all at once, or as maps arrive."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Self

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack._util.interrupts import interruptible
from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.moments import Moment, as_time, time_of_map
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import Header
from keeptrack.holes.catalogue.store.writer import Writer, keeping_writers_out
from keeptrack.holes.methods.registry import DEFAULT_METHOD, method_name
from keeptrack.holes.readers.inputs import Maps, named_paths
from keeptrack.holes.run import correcting
from keeptrack.holes.run.adding import Addition
from keeptrack.holes.run.changes import changed_ids
from keeptrack.holes.run.intake import Intake
from keeptrack.holes.run.plan import Plan
from keeptrack.holes.run.replay import Progress, replay
from keeptrack.holes.run.rules import settings_to_add
from keeptrack.holes.run.solver import Solver
from keeptrack.holes.run.update import Update
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.settings import GivenSettings, Settings

if TYPE_CHECKING:
    from keeptrack.holes.catalogue.view import Catalogue

_log = logging.getLogger("keeptrack")


def track_holes(
    maps_or_paths: Maps,
    method: str | None = None,
    br: "Maps | None" = None,
    output: PathLike | None = None,
    settings: GivenSettings = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
    insert_late: bool = False,
    **keywords: object,
) -> "Catalogue":
    """Give the coronal holes in a sequence of maps lasting IDs.

    Parameters
    ----------
    maps_or_paths
        xarray objects, SunPy maps, files, folders, globs or a CSV list.
    method
        "persistent" or "published". By default that of the existing catalogue, or else "persistent".
    br
        Magnetograms, in any of the same forms.
    output
        The SQLite file for the catalogue, which is otherwise kept in memory. If it is a catalogue already,
        the maps that it lacks are added, and late data completes those that it has.
    settings
        A `Settings`, a mapping or a TOML file.
    workers
        How many processes read the maps.
    scheduler
        The address of a Dask scheduler, whose workers read them instead.
    overwrite
        Replace `output`, once the new catalogue is complete.
    insert_late
        Accept maps older than the catalogue's last, and track again from there.
    **keywords
        Any setting, such as `variable="mask"`. These win over `settings`.
    """
    given = {} if settings is None else settings
    options = {"workers": workers, "scheduler": scheduler, "overwrite": overwrite}
    with HoleTracker(output, method, given, **options, **keywords) as tracker:  # type: ignore[arg-type]
        update = tracker.add(maps_or_paths, br, insert_late=insert_late)
        for name, reason in update.skipped:
            _log.warning("Left out %s: %s", name, reason)
        if update.changes is not None and len(update.changes):
            _log.warning("%s", update.describe_replay())
        return tracker.catalogue


class HoleTracker:
    """Takes maps as they come, with the result of one long run. Until closed, it is the only writer.

    Parameters
    ----------
    output
        The catalogue's file, new or existing. Without one, the catalogue is kept in memory.
    method, settings, workers, scheduler, overwrite, **keywords
        As for `track_holes`. An existing catalogue supplies the method and settings that are not given.
    """

    def __init__(
        self,
        output: PathLike | None = None,
        method: str | None = None,
        settings: GivenSettings = None,
        *,
        workers: int = 1,
        scheduler: str | None = None,
        overwrite: bool = False,
        **keywords: object,
    ) -> None:
        self._workers, self._overwrite = Workers(workers, scheduler), overwrite
        config = [settings] if isinstance(settings, str | os.PathLike) else []
        self._path = None if output is None else check_destination(output, overwrite=True, inputs=config)
        self._writer: Writer | None = None
        self._solver: Solver | None = None
        self._closed = False
        if self._path and self._path.exists() and not overwrite:
            self._writer = Writer.open(self._path)
            header = self._writer.database.header
            try:
                self._settings = settings_to_add(str(self._path), header, method, settings, keywords)
            except BaseException:
                self.close()
                raise
            self._method = header.method
        else:
            self._method = method_name(DEFAULT_METHOD if method is None else method)
            self._settings = Settings.load(settings, **keywords)
            if self._path:
                with keeping_writers_out(self._path):
                    pass

    @property
    def settings(self) -> Settings:
        """Those with which maps are added."""
        return self._settings

    @property
    def catalogue(self) -> "Catalogue":
        """The maps tracked so far."""
        from keeptrack.holes.catalogue.view import Catalogue

        database = self._existing().database
        return Catalogue(Database.open(self._path) if self._path else database)

    def add(
        self,
        maps: Maps,
        br: "Maps | None" = None,
        *,
        insert_late: bool = False,
        progress: Progress | None = None,
    ) -> Update:
        """Track the maps that the catalogue lacks, complete those for which data came late, and commit.

        Parameters
        ----------
        maps, br
            The maps and their magnetograms, as for `track_holes`.
        insert_late
            Accept maps older than the last, which are otherwise refused, and track again from there.
        progress
            Called with the number of maps done and the number in all.
        """
        update = Update()
        with self._transaction(update):
            database = self._writer.database if self._writer else None
            if database and database.header.hindsight:
                raise InputError(
                    f"{database.name} was tracked with hindsight, so it takes no new maps. Add them to the "
                    "catalogue that it was made from, and run `keeptrack holes retrack --hindsight` again."
                )
            plan = Plan(maps, br, self._settings, database, insert_late)
            if self._path and database is None:
                check_destination(self._path, self._overwrite, [*named_paths([maps, br]), *plan.paths])
            intake = Intake(plan, self._settings, self._workers)
            with closing(Addition(plan, intake, update, progress)) as addition:
                if self._writer:
                    addition.revise(self._writer, insert_late)
                else:
                    self._writer = self._create(addition, plan)
                if update.changes is not None:
                    self._solver = None
                self._solver = addition.append(self._writer, self._solver)
                addition.finish(self._writer)
            if plan.failure:
                raise plan.failure
        return update

    def remove(self, time: Moment) -> Update:
        """Take a map out, and track again from there as if it had never been added.

        Parameters
        ----------
        time
            The map's time, or its date if that day has no other map.
        """
        update = Update()
        with self._transaction(update):
            database = self._existing().database
            time_ns = time_of_map(database, time)
            sources.remove_map(database, time_ns)
            self._solver = None
            changes = changed_ids(database, replay(database, time_ns), former_times={})
            self._existing().commit()
            update.changes = changes
        return update

    def join(self, keep: int, other: int) -> int:
        """State that two IDs are one hole. Returns the key of the correction.

        Parameters
        ----------
        keep
            The ID that the hole has from now on.
        other
            The ID that is retired. No other hole ever gets it.
        """
        with self._transaction():
            return correcting.join(self._existing().database, keep, other)

    def separate(self, id: int, time: Moment) -> int:
        """State that a hole is another one from some time on. Returns the key of the correction.

        Parameters
        ----------
        id
            The hole, which keeps this ID before `time`.
        time
            From this time on, its sightings have an ID that was unused.
        """
        with self._transaction():
            self._solver = None  # It would hand out the number that this reserves.
            return correcting.separate(self._existing().database, id, as_time(time))

    def withdraw(self, correction: int) -> None:
        """Take a correction back.

        Parameters
        ----------
        correction
            Its key, as in the column `correction` of `catalogue.corrections`.
        """
        with self._transaction():
            correcting.withdraw(self._existing().database, int(correction))

    def close(self) -> None:
        """Let another writer have the catalogue."""
        self._closed = True
        if self._writer:
            self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _existing(self) -> Writer:
        if self._writer is None:
            name = self._path or "the tracker"
            raise InputError(f"{name}: there is no catalogue yet. Add a map first, or check the name.")
        return self._writer

    @contextmanager
    def _transaction(self, update: Update | None = None) -> Iterator[None]:
        """Commit what the block leaves, or drop that. An error tells of IDs that were changed before it."""
        if self._closed:
            raise InputError("this tracker is closed. Open another on the same catalogue to carry on.")
        with interruptible():
            try:
                if self._writer:
                    self._writer.check_lock()
                yield
                if self._writer:
                    self._writer.commit()
            except BaseException as error:
                self._solver = None
                if self._writer:
                    self._writer.roll_back()
                if update and update.changes is not None:
                    error.add_note(update.describe_replay())
                raise

    def _create(self, addition: Addition, plan: Plan) -> Writer:
        """A new file appears with its first maps. One that replaces another appears only when complete."""
        header = Header(__version__, self._method, self._settings, addition.first_layout())
        if self._path is None:
            return Writer.in_memory(header)
        is_replacing = self._path.exists()
        with Writer.whole(self._path, header, self._overwrite) as writer:
            addition.append(writer, None, first_only=not is_replacing)
            if is_replacing and plan.failure:
                plan.failure.add_note(f"{self._path} was not replaced.")
                raise plan.failure
        return Writer.open(self._path)
