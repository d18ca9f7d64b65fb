"""The `keeptrack` command. It parses arguments, calls the library and prints.

Commands import the library inside their bodies, so that `--help` is instant.
"""

import atexit
import gc
import signal
import sys

import typer

from keeptrack._util.errors import InputError
from keeptrack._util.interrupts import interrupt_when_safe, interruptible
from keeptrack._util.text import printable
from keeptrack.cli import holes, sweep
from keeptrack.cli.demo import demo

_BAD_INPUT = 2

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
    atexit.register(
        gc.freeze
    )  # Collecting the libraries' objects on the way out is a seventh of a daily run.
    signal.signal(signal.SIGTERM, interrupt_when_safe)  # So that scratch files are cleared away.
    try:
        with interruptible():
            app(spread_file_lists(sys.argv[1:]), prog_name="keeptrack")
    except (InputError, OSError) as error:
        _complain(f"Error: {error}", error)
        sys.exit(_BAD_INPUT)
    except SystemExit as ending:
        if interruption := _interruption_behind(ending):
            _complain("Interrupted. What was stored is safe: run the same command again.", interruption)
        raise


def _interruption_behind(error: BaseException | None) -> BaseException | None:
    """Typer turns Ctrl-C into a silent exit."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error


def _complain(message: str, error: BaseException) -> None:
    print(printable(message), *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
