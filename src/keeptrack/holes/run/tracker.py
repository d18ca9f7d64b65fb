"""Tracking holes into a catalogue: all at once, or as maps arrive."""

import logging
import os
from typing import Self

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack.holes.catalogue.moments import Moment, as_time
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.view import Catalogue, open_catalogue
from keeptrack.holes.methods.registry import DEFAULT_METHOD, method_name
from keeptrack.holes.readers.inputs import Maps, named_paths
from keeptrack.holes.run.adding.carry_out import carry_out
from keeptrack.holes.run.map_times import time_of_map
from keeptrack.holes.run.output import Output
from keeptrack.holes.run.planning.plan import make_plan
from keeptrack.holes.run.planning.settings import settings_to_add
from keeptrack.holes.run.revising import corrections
from keeptrack.holes.run.revising.replay import Progress
from keeptrack.holes.run.update import Update
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.settings import GivenSettings, Settings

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
) -> Catalogue:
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
        if update.unapplied or (update.changed is not None and len(update.changed)):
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
        self._workers = Workers(workers, scheduler)
        config = [settings] if isinstance(settings, str | os.PathLike) else []
        path = None if output is None else check_destination(output, overwrite=True, inputs=config)
        self._output = Output(path, overwrite)
        self._last_br: object = None
        try:
            if self._output.exists:
                header = self._output.database.header
                self._settings = settings_to_add(str(path), header, method, settings, keywords)
                self._method = header.method
            else:
                self._settings = Settings.load(settings, **keywords)
                self._method = method_name(DEFAULT_METHOD if method is None else method)
        except BaseException:
            self.close()
            raise

    @property
    def settings(self) -> Settings:
        """Those with which maps are added."""
        return self._settings

    @property
    def catalogue(self) -> Catalogue:
        """The maps tracked so far."""
        database = self._output.database
        return open_catalogue(database.path) if database.path else Catalogue(database)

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
        output, update = self._output, Update()
        with output.transaction(update):
            database = output.database if output.exists else None
            if database and database.header.hindsight:
                raise InputError(
                    f"{database.name} was tracked with hindsight, so it takes no new maps. Add them to the "
                    "catalogue that it was made from, and run `keeptrack holes retrack --hindsight` again."
                )
            br_is_known = br is self._last_br and not named_paths([br])
            plan = make_plan(maps, br, self._settings, database, insert_late, br_is_known)
            if output.path and database is None:
                check_destination(output.path, overwrite=True, inputs=[*named_paths([maps, br]), *plan.paths])
            carry_out(plan, output, self._method, self._workers, update, progress)
        self._last_br = br
        return update

    def remove(self, time: Moment, *, progress: Progress | None = None) -> Update:
        """Take a map out, and track again from there as if it had never been added.

        Parameters
        ----------
        time
            The map's time, or its minute or its date if that holds no other map.
        progress
            Called with the number of maps done and the number in all.
        """
        update = Update()
        with self._output.transaction():
            time_ns = time_of_map(self._output.database, time)
            sources.remove_map(self._output.database, time_ns)
            self._output.replay(time_ns, update, progress)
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
        with self._output.transaction():
            return corrections.join(self._output.database, keep, other)

    def separate(self, id: int, time: Moment) -> int:
        """State that a hole is another one from some time on. Returns the key of the correction.

        Parameters
        ----------
        id
            The hole, which keeps this ID before `time`.
        time
            From this time on, its sightings have an ID that was unused.
        """
        with self._output.transaction():
            self._output.forget_solver()  # It would hand out the number that this reserves.
            return corrections.separate(self._output.database, id, as_time(time))

    def withdraw(self, correction: int) -> None:
        """Take a correction back.

        Parameters
        ----------
        correction
            Its key, as in the column `correction` of `catalogue.corrections`.
        """
        with self._output.transaction():
            corrections.withdraw(self._output.database, int(correction))

    def close(self) -> None:
        """Let another writer have the catalogue."""
        self._output.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
