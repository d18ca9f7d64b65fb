"""`keeptrack holes outlook`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from keeptrack._util.errors import InputError
from keeptrack.cli.holes_options import CataloguePath
from keeptrack.cli.options import Overwrite


def outlook(
    catalogue: CataloguePath,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Use only the maps up to this time, as known then.")
    ] = None,
    days: Annotated[float, typer.Option(metavar="N", help="How far beyond the last map to look.")] = 28,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the table to this .csv file instead.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show when known holes will face Earth, how large they will be, and how likely they are to last."""
    from keeptrack.cli.holes_news import describe_outlook
    from keeptrack.holes.catalogue.outlook import known_at, outlook
    from keeptrack.holes.catalogue.store.database import Database
    from keeptrack.holes.catalogue.stretch import Stretch

    if output is not None and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: an outlook is written as CSV. End its name with .csv.")
    known = known_at(Stretch.whole(Database.open(catalogue)), at)
    if not known.span:
        raise InputError(f"{catalogue} holds no maps yet. Run `keeptrack holes track` again.")
    rows = outlook(known, days)
    if output is None:
        print(describe_outlook(rows, known.time_of(known.span[-1]), days))
        return

    import pandas as pd

    from keeptrack._util.files import whole_file

    with whole_file(output, overwrite, inputs=[catalogue]) as scratch:
        pd.DataFrame(rows).to_csv(scratch, index=False, date_format="%Y-%m-%dT%H:%M:%S")
    print(f"Wrote {output}", file=sys.stderr)
