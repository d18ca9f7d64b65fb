"""Options that the sweep commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from keeptrack.cli.options import Config

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Tables, NPZ or netCDF files.")]
Tracked = Annotated[Path, Argument(metavar="TRACKED.nc", help="A result of `keeptrack sweep track`.")]

# Each but `config` has the name of a setting.
SETTING_OPTIONS: dict[str, Any] = {
    "k": Annotated[int | None, Option("-k", help="Cluster trajectories into this many centroids.")],
    "method": Annotated[str | None, Option(help="smooth (the default), flexible or rigid.")],
    "metric": Annotated[str | None, Option(help="Any SciPy distance metric.  [default: euclidean]")],
    "clustering": Annotated[str | None, Option(help="continuation (the default) or independent.")],
    "seed": Annotated[int | None, Option(help="The seed for k-means.  [default: 0]")],
    "dt": Annotated[float | None, Option(help="The time between samples, in place of the file's.")],
    "start_time": Annotated[
        float | None,
        Option(metavar="T", help="Use each run from this time on.  [default: where its transient ends]"),
    ],
    "parameter": Annotated[str | None, Option(metavar="NAME", help="The parameter's column or array.")],
    "values": Annotated[
        str | None,
        Option(metavar="100,150,200", help="The parameter value of each file, in the order given."),
    ],
    "columns": Annotated[
        str | None, Option(metavar="A,B,C", help="The coordinates' columns, by name or number from 1.")
    ],
    "time_column": Annotated[str | None, Option(metavar="NAME", help="The time's column, likewise.")],
    "config": Config,
}


def with_setting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the `SETTING_OPTIONS` in place of the command's `**options`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in SETTING_OPTIONS.items()
    ]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command
