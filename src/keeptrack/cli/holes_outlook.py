"""`keeptrack holes outlook`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from keeptrack._util.errors import InputError
from keeptrack.cli.holes_options import CataloguePath, Wind
from keeptrack.cli.options import Overwrite

_TABLES = "outlook", "streams", "wind"


def outlook(
    catalogue: CataloguePath,
    wind: Wind = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Use only what was known up to this time.")
    ] = None,
    days: Annotated[
        float | None, typer.Option(metavar="N", help="Look this far ahead, and list all, however many.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a table to this .csv file instead.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="outlook (the default; a row per passage), streams, or wind (hourly)."
        ),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show the streams that are due at Earth, and when known holes will face it."""
    if output is not None and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: an outlook is written as CSV. End its name with .csv.")
    name = (table or _TABLES[0]).strip().lower()
    if name not in _TABLES:
        raise InputError(f"an outlook has no table {table!r}. Choose from {', '.join(_TABLES)}.")
    if table and output is None:
        raise InputError("--table chooses what is written to a file. Name the file with --output.")

    from keeptrack._util.files import whole_file
    from keeptrack.cli.bulletin import outlook_bulletin
    from keeptrack.cli.bulletin.situation import coming_passages, situation
    from keeptrack.holes.catalogue.view import open_catalogue
    from keeptrack.holes.catalogue.wind import read_speeds

    maps = open_catalogue(catalogue)
    if not len(maps):
        raise InputError(f"{catalogue} holds no maps yet. Run `keeptrack holes track` again.")
    state = situation(maps, read_speeds(wind) if wind else None, at, days)
    if output is None:
        print(outlook_bulletin(state, in_full=days is not None))
        return
    rows = {"outlook": coming_passages(state), "streams": state.streams, "wind": state.hours}[name]
    with whole_file(output, overwrite, inputs=[catalogue, wind]) as scratch:
        rows.to_csv(scratch, index=False, date_format="%Y-%m-%dT%H:%M:%S")
    print(f"Wrote {output}", state.hours.attrs["basis"], sep="\n", file=sys.stderr)
