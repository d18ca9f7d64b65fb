"""`keeptrack holes retrack`, `remove` and `correct`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keeptrack._util.errors import InputError
from keeptrack.cli.holes_options import CataloguePath
from keeptrack.cli.holes_track import print_summary
from keeptrack.cli.options import Config, Overwrite
from keeptrack.cli.progress import progress_bar

if TYPE_CHECKING:
    from keeptrack.holes.run.tracker import HoleTracker


def retrack(
    catalogue: CataloguePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The new catalogue.")],
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="Use later maps too, for a final catalogue.")
    ] = False,
    method: Annotated[
        str | None, typer.Option(metavar="M", help="persistent or published. By default the catalogue's own.")
    ] = None,
    config: Config = None,
    overwrite: Overwrite = False,
) -> None:
    """Track a catalogue's maps again, by another method, with other settings or with hindsight.

    No input file is needed, and the catalogue is left as it is.
    """
    from keeptrack.holes.run import retracking

    with progress_bar("Tracking maps") as progress:
        result = retracking.retrack(
            catalogue,
            output,
            method=method,
            hindsight=hindsight,
            settings=config,
            overwrite=overwrite,
            progress=progress,
        )
    print(f"Wrote {output}", file=sys.stderr)
    print_summary(result)


def remove(
    catalogue: CataloguePath,
    time: Annotated[
        str,
        typer.Argument(metavar="TIME", help="The map's time, or its minute or date if it is the only one."),
    ],
) -> None:
    """Take one map out of a catalogue, and track again from there as if it had never been added."""
    with _tracker(catalogue) as tracker, progress_bar("Tracking maps again") as progress:
        update = tracker.remove(time, progress=progress)
    print(f"Removed the map for {time} from {catalogue}.", file=sys.stderr)
    print(update.describe_replay())


def correct(
    catalogue: CataloguePath,
    join: Annotated[
        tuple[int, int] | None, typer.Option(metavar="KEEP OTHER", help="These two IDs are one hole.")
    ] = None,
    separate: Annotated[
        tuple[int, str] | None, typer.Option(metavar="ID TIME", help="From this time on it is another hole.")
    ] = None,
    withdraw: Annotated[int | None, typer.Option(metavar="N", help="Take this correction back.")] = None,
) -> None:
    """Mend an ID by hand, and list the corrections. They hold for later maps and through every replay."""
    from keeptrack.holes.catalogue.view import open_catalogue

    stated = [option for option in (join, separate, withdraw) if option is not None]
    if len(stated) > 1:
        raise InputError("give one of --join, --separate and --withdraw at a time.")
    if stated:
        with _tracker(catalogue) as tracker:
            if join:
                tracker.join(*join)
            if separate:
                tracker.separate(*separate)
            if withdraw is not None:
                tracker.withdraw(withdraw)
    corrections = open_catalogue(catalogue).corrections
    if corrections.empty:
        print("There are no corrections.")
    else:
        shown = corrections[["correction", "kind", "id", "other_id", "applied", "time", "lat", "lon"]]
        print(shown.to_string(index=False, float_format="{:.1f}".format))


def _tracker(catalogue: Path) -> "HoleTracker":
    from keeptrack.holes.run.tracker import HoleTracker

    return HoleTracker(catalogue)
