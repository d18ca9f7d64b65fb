"""A new catalogue from the observations of another."""

import logging
import os
from dataclasses import replace

import numpy as np

from keeptrack._util.files import PathLike, check_destination
from keeptrack._util.interrupts import interruptible
from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.store import observations, sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.catalogue.view import Catalogue, open_catalogue
from keeptrack.holes.methods.registry import method_name
from keeptrack.holes.run.replay import Progress, replay
from keeptrack.holes.run.rules import settings_to_retrack
from keeptrack.holes.run.solver import MAPS_AT_ONCE
from keeptrack.holes.settings import GivenSettings

_log = logging.getLogger("keeptrack")


def retrack(
    catalogue_or_path: Catalogue | PathLike,
    output: PathLike | None = None,
    *,
    method: str | None = None,
    hindsight: bool = False,
    settings: GivenSettings = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **keywords: object,
) -> Catalogue:
    """Track a catalogue's maps again, into a new catalogue. No input file is needed.

    Its corrections are carried over, and applied by time and place.

    Parameters
    ----------
    catalogue_or_path
        The catalogue, or a part of one. It is left as it is.
    output
        The SQLite file for the new catalogue, which is otherwise kept in memory.
    method
        "persistent" or "published". By default the catalogue's own.
    hindsight
        Use later maps too, for a final catalogue. It takes no new maps.
    settings
        A `Settings`, a mapping or a TOML file. What they do not state is as stored. Settings for reading
        and detection cannot change, because they need the inputs.
    overwrite
        Replace `output`, once the new catalogue is complete.
    progress
        Called with the number of maps done and the number in all.
    **keywords
        Any setting, such as `memory_days=10`. These win over `settings`.
    """
    source = catalogue_or_path
    if not isinstance(source, Catalogue):
        source = open_catalogue(source)
    stored = source.database.header
    header = replace(
        stored,
        version=__version__,
        method=stored.method if method is None else method_name(method),
        settings=settings_to_retrack(source.database.name, stored, settings, keywords),
        hindsight=bool(hindsight),
        retired={},
    )
    with interruptible():
        if output is None:
            writer = Writer.in_memory(header)
            _fill(writer.database, source, progress)
            writer.commit()
            writer.close()
            return Catalogue(writer.database)
        config = [settings] if isinstance(settings, str | os.PathLike) else []
        path = check_destination(output, overwrite, inputs=[source.path, *config])
        with Writer.whole(path, header, overwrite) as writer:
            _fill(writer.database, source, progress)
        return open_catalogue(path)


def _fill(database: Database, source: Catalogue, progress: Progress | None) -> None:
    with source.reading() as stored:
        sources.copy_ledger(stored, database, with_files=len(source) == stored.frame_count())
    for start in source.span[::MAPS_AT_ONCE]:
        with source.reading() as stored:
            _copy_maps(stored, database, start, min(start + MAPS_AT_ONCE, source.span.stop))
    if old_maps := np.count_nonzero(sources.maps(database)["format"] == 1):
        _log.warning(
            "%s maps were stored under catalogue format 1, so only their stored regions are tracked again: "
            "smaller pieces are lost, and flux is NaN for any region that is not one of those.",
            f"{old_maps:,}",
        )
    replay(database, int(sources.NO_TIME), progress)


def _copy_maps(source: Database, target: Database, start: int, stop: int) -> None:
    times_ns = source.times_ns(start, stop).tolist()
    sources.put_origins(target, sources.origins_between(source, times_ns[0], times_ns[-1]))
    observations.put(target, observations.rows_between(source, times_ns[0], times_ns[-1]))
