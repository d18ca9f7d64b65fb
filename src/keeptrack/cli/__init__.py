"""The `keeptrack` command. It parses arguments, calls the library and prints.

Commands import the library inside their bodies, so that `--help` is instant.
"""

import sys

import typer

from keeptrack._util.errors import InputError
from keeptrack.cli import holes, sweep
from keeptrack.cli.demo import demo

app = typer.Typer(
    help="Give things detected separately in each frame one lasting identity.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.add_typer(holes.app, name="holes")
app.add_typer(sweep.app, name="sweep")


def spread_file_lists(arguments: list[str]) -> list[str]:
    """Let `--br a b` stand for `--br a --br b`, which is how a shell's glob arrives. Likewise `--euv`."""
    spread: list[str] = []
    option = None
    for argument in arguments:
        if argument.startswith("-"):
            option = argument if argument in ("--br", "--euv") else None
        elif option and spread[-1] != option:
            spread.append(option)
        spread.append(argument)
    return spread


def main() -> None:
    try:
        app(spread_file_lists(sys.argv[1:]), prog_name="keeptrack")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
