"""`keeptrack holes report`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from keeptrack._util.errors import InputError
from keeptrack.cli.holes_options import CataloguePath, End, Start, Wind
from keeptrack.cli.options import Overwrite
from keeptrack.cli.progress import progress_bar


def report(
    catalogue: CataloguePath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page (.html) or film (.gif) to write.")],
    euv: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE...", help="EUV images to show beneath: files, folders or globs."),
    ] = None,
    variable: Annotated[
        str | None, typer.Option(metavar="V", help="The variable of the EUV files, if there are several.")
    ] = None,
    wind: Wind = None,
    start: Start = None,
    end: End = None,
    overwrite: Overwrite = False,
) -> None:
    """Write one HTML page, which opens offline, of the maps, wind and tracks; or a GIF of the maps."""
    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".gif"):
        raise InputError(f"{output}: a report is a page or a film. End its name with .html or .gif.")
    if wind and suffix == ".gif":
        raise InputError("a film shows the maps alone. Leave out --wind, or write an .html page.")
    if variable and not euv:
        raise InputError("--variable chooses among the variables of EUV files. Give them with --euv.")
    from keeptrack.holes.catalogue.view import open_catalogue

    chosen = open_catalogue(catalogue).during(start, end)
    thinned = ""
    if suffix == ".gif":
        from keeptrack.report.holes_gif import write_gif

        with progress_bar("Drawing maps") as progress:
            shown = write_gif(
                chosen, output, euv=euv or None, variable=variable, overwrite=overwrite, progress=progress
            )
        if shown < len(chosen):
            thinned = f", with {shown:,} of the {len(chosen):,} maps. Choose a part with --start and --end."
    else:
        from keeptrack.report.holes import write_holes_report

        write_holes_report(
            chosen,
            output,
            euv=euv or None,
            variable=variable,
            wind=wind,
            title=catalogue.name,
            overwrite=overwrite,
        )
    print(f"Wrote {output}{thinned}", file=sys.stderr)
