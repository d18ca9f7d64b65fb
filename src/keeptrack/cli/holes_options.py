"""Arguments that the commands which read a catalogue share."""

from pathlib import Path
from typing import Annotated

import typer

CataloguePath = Annotated[Path, typer.Argument(metavar="CATALOGUE", help="A file made by `holes track`.")]
Start = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the maps before this.")]
End = Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the maps after this.")]
Wind = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Measured wind: a table of time and speed in km/s, or an OMNI2 file."),
]
