"""The `keeptrack` command. It parses arguments, calls the library and prints.

Commands import the library inside their bodies, so that `--help` is instant.
"""

import sys

import typer

from keeptrack.cli import holes, sweep
from keeptrack.cli.holes_track import spread_magnetograms
from keeptrack.errors import InputError

app = typer.Typer(
    help="Give things detected separately in each frame one lasting identity.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(holes.app, name="holes")
app.add_typer(sweep.app, name="sweep")


def main() -> None:
    try:
        app(spread_magnetograms(sys.argv[1:]), prog_name="keeptrack")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
