"""A new catalogue from the observations of another."""

import logging
import os
from dataclasses import replace

from keeptrack._util.files import PathLike, check_destination
from keeptrack._util.interrupts import interruptible
from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.store import corrections, sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.catalogue.view import Catalogue, open_catalogue
from keeptrack.holes.methods.registry import method_name
from keeptrack.holes.run.planning.settings import settings_to_retrack
from keeptrack.holes.run.revising.changes import Earlier, keep_numbers
from keeptrack.holes.run.revising.corrections import note_what_is_meant
from keeptrack.holes.run.revising.replay import Progress, replay
from keeptrack.holes.run.solving import MAPS_AT_ONCE
from keeptrack.holes.run.update import describe_unapplied
from keeptrack.holes.settings import GivenSettings
from keeptrack.holes.sphere import sun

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

    Its corrections are carried over, to the sightings that they mean.

    Parameters
    ----------
    catalogue_or_path
        The catalogue, or a part of one. It is left as it is.
    output
        The SQLite file for the new catalogue, which is otherwise kept in memory.
    method
        "persistent" or "published". By default the catalogue's own.
    hindsight
        Use later maps too, for a final catalogue. Its holes keep their numbers, and it takes no new maps.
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
    times_ns = sun.to_ns(source.times)
    with source.reading() as stored:
        sources.copy_notes(stored, database, with_files=len(source) == stored.frame_count())
        note_what_is_meant(stored, database)
        renames, highest_number = corrections.first_renames(stored), corrections.highest_number(stored)
    for start in range(0, len(source), MAPS_AT_ONCE):
        period = times_ns[start : start + MAPS_AT_ONCE][[0, -1]].tolist()
        with source.reading() as stored:
            sources.put_maps(
                database, sources.origins_between(stored, *period), stored.observation_rows(*period)
            )
    if sealed := sources.maps(database)["is_sealed"].sum():
        _log.warning(
            "%s maps were stored under catalogue format 1, so only their stored regions are tracked again: "
            "smaller pieces are lost, and flux is NaN for any region that is not one of those.",
            f"{sealed:,}",
        )

    replay(database, 0, progress)
    if database.header.hindsight:
        keep_numbers(database, Earlier(source.span.start, times_ns, source.shapes, renames, highest_number))
    for key in corrections.unapplied(database):
        _log.warning("%s", describe_unapplied(key))
