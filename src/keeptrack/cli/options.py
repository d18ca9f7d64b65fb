"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Read settings from this file.")]
