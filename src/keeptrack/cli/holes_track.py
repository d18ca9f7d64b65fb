"""`keeptrack holes track`"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keeptrack._util.errors import InputError
from keeptrack._util.files import check_destination
from keeptrack._util.text import printable
from keeptrack.cli.holes_options import Wind
from keeptrack.cli.options import Config, Overwrite
from keeptrack.cli.progress import progress_bar

if TYPE_CHECKING:
    from keeptrack.holes.catalogue.view import Catalogue
    from keeptrack.holes.run.update import Update

_LISTED = 20


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


@contextmanager
def _importing() -> Iterator[None]:
    """Modules are never garbage, and searching them for any is a sixth of a daily run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def track(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, globs, or a CSV list of files.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The catalogue to make or add to.")],
    method: Annotated[str | None, _option("M", "persistent (the default), or published: CHMAP's.")] = None,
    variable: Annotated[str | None, _option("V", "The variable to read, if there are several.")] = None,
    values: Annotated[
        list[str] | None,
        _option("KIND", "What the numbers mean: mask, labels, signed, class:N[,N...] or brightness."),
    ] = None,
    fill: Annotated[float | None, _option("N", "A number that means unobserved.")] = None,
    view: Annotated[
        str | None, _option("SIDE", "earth, if the maps hold zeros for the far side; or whole.")
    ] = None,
    br: Annotated[list[str] | None, _option("FILE...", "Magnetograms: files, folders or globs.")] = None,
    detect: Annotated[bool, typer.Option("--detect", help="Find the holes in EUV brightness.")] = False,
    scale: Annotated[str | None, _option("S", "The scale of brightness: linear or log.")] = None,
    time: Annotated[str | None, _option("T", "The time, in UTC, of a file that states none.")] = None,
    cadence_hours: Annotated[float | None, _option("H", "The step from --time, in such a cube.")] = None,
    lat_range: Annotated[
        str | None, _option("FIRST,LAST", "For files without coordinates: where the rows begin and end.")
    ] = None,
    lon_range: Annotated[str | None, _option("FIRST,LAST", "Likewise for the columns.")] = None,
    lat_spacing: Annotated[str | None, _option("KIND", "Such rows are even in: latitude or sine.")] = None,
    grid: Annotated[str | None, _option("720x360", "Track on this whole-Sun grid.")] = None,
    wind: Wind = None,
    config: Config = None,
    skip_unreadable: Annotated[
        bool, typer.Option("--skip-unreadable", help="Leave out and record files that cannot be read.")
    ] = False,
    insert_late: Annotated[
        bool,
        typer.Option("--insert-late", help="Accept maps older than the last, and track again from there."),
    ] = False,
    workers: Annotated[int, _option("N", "Read and measure in this many processes.")] = 1,
    scheduler: Annotated[str | None, _option("ADDRESS", "Read and measure on this Dask cluster.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Give the holes in a sequence of maps lasting IDs, and print a bulletin.

    If the output is a catalogue already, the maps that it lacks are added: the same command carries on after
    an interruption, and takes in each day's new maps. A magnetogram or a second view that comes late
    completes its stored map.
    """
    with _importing():
        from keeptrack.cli.bulletin import bulletin
        from keeptrack.holes.catalogue.view import open_catalogue
        from keeptrack.holes.catalogue.wind import read_speeds
        from keeptrack.holes.run.tracker import HoleTracker

    if values and len(set(values)) > 1:
        raise InputError("--values was given twice. For several classes of hole, write --values class:3,6.")
    speeds = read_speeds(wind) if wind else None
    check_destination(output, overwrite=True, inputs=[wind])
    tracker = HoleTracker(
        output,
        method,
        config or {},
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        variable=variable,
        values=values[0] if values else None,
        fill=fill,
        view=view,
        detect=detect or None,
        scale=scale,
        time=time,
        cadence_hours=cadence_hours,
        lat_range=lat_range,
        lon_range=lon_range,
        lat_spacing=lat_spacing,
        grid=grid,
        skip_unreadable=skip_unreadable or None,
    )
    with tracker, progress_bar("Tracking maps") as progress:
        update = tracker.add(inputs, br or None, insert_late=insert_late, progress=progress)
    _print_update(update, output, tracker.settings.br_max_hours)
    if len(catalogue := open_catalogue(output)):
        print(bulletin(catalogue, speeds, new_maps=update.added))


def print_summary(catalogue: "Catalogue") -> None:
    from keeptrack.cli.bulletin import headline
    from keeptrack.holes.catalogue.tables.frames import SUMMARY_FORMATS

    if not len(catalogue):
        return
    count, table = catalogue.summary(_LISTED)
    print(headline(catalogue))
    if count > len(table):
        print(f"The {len(table)} seen most often:")
    if count:
        print(table.to_string(index=False, formatters=SUMMARY_FORMATS))


def _print_update(update: "Update", output: Path, br_max_hours: float) -> None:
    from keeptrack.cli.bulletin import counted

    notes = update.description.splitlines()
    notes += [f"Skipped {name}: {reason}" for name, reason in update.skipped[:_LISTED]]
    if len(update.skipped) > _LISTED:
        notes.append(f"…and {len(update.skipped) - _LISTED:,} more, which the table `skipped` lists.")
    added = f"Added {counted(update.added, 'map')} to {printable(str(output))}"
    if update.already_stored:
        added += f"; {update.already_stored:,} were there already"
    notes.append(f"{added}.")
    if update.completed:
        notes.append(f"Completed {counted(update.completed, 'stored map')} with data that came late.")
    if update.without_magnetogram:
        notes.append(
            f"{counted(update.without_magnetogram, 'map')} of those added found no magnetogram within "
            f"{br_max_hours:g} hours (br_max_hours). A later run with --br completes them."
        )
    print(*notes, sep="\n", file=sys.stderr)
    if update.changed is not None:
        print(update.describe_replay())
