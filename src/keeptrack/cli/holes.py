"""`keeptrack holes …`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from keeptrack.cli.holes_options import CataloguePath, End, Start
from keeptrack.cli.holes_outlook import outlook
from keeptrack.cli.holes_report import report
from keeptrack.cli.holes_revise import correct, remove, retrack
from keeptrack.cli.holes_track import track
from keeptrack.cli.options import Overwrite

app = typer.Typer(help="Track coronal holes through time.", no_args_is_help=True, rich_markup_mode=None)
app.command()(track)
app.command()(retrack)
app.command()(remove)
app.command()(correct)
app.command()(outlook)
app.command()(report)


@app.command()
def export(
    catalogue: CataloguePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="regions (the default), history, tracks, passages, links, events, crossings, outlook, "
            "totals, rotations, frames, corrections or skipped.",
        ),
    ] = None,
    start: Start = None,
    end: End = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a table, the labels, the outlines or the graph.

    The extension chooses. Tables: .csv, .ecsv, .parquet. Labels: .nc, .fits. Outlines: .geojson.
    Graph: .graphml.
    """
    from keeptrack.holes.catalogue.view import open_catalogue

    open_catalogue(catalogue).during(start, end).export(output, table, overwrite=overwrite)
    print(f"Wrote {output}", file=sys.stderr)


@app.command()
def explain(
    catalogue: CataloguePath,
    id: Annotated[int, typer.Option("--id", metavar="N", help="The hole's ID.")],
    time: Annotated[
        str | None, typer.Option(metavar="T", help="Take its sighting nearest to this time, not its first.")
    ] = None,
) -> None:
    """Show the candidates for a region's ID, their votes and overlaps, and why one won."""
    from keeptrack.holes.catalogue.view import open_catalogue

    print(*open_catalogue(catalogue).explain(id, time), sep="\n\n")
