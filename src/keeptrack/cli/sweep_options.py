"""Options that the sweep commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from keeptrack.sweep.settings import SweepSettings

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="CSV, NPZ or netCDF files.")]
Tracked = Annotated[Path, Argument(metavar="TRACKED.nc", help="A result of `keeptrack sweep track`.")]
Clusters = Annotated[int | None, Option("-k", help="Cluster trajectories into this many centroids.")]
Method = Annotated[str | None, Option(help="smooth (the default), flexible or rigid.")]
Metric = Annotated[str | None, Option(help="Any SciPy distance metric.  [default: euclidean]")]
Clustering = Annotated[str | None, Option(help="continuation (the default) or independent.")]
Seed = Annotated[int | None, Option(help="The seed for k-means.  [default: 0]")]
Step = Annotated[float | None, Option(help="The time between samples, in place of the file's.")]
Parameter = Annotated[str | None, Option(metavar="NAME", help="The parameter's column or array.")]
Columns = Annotated[
    str | None, Option(metavar="A,B,C", help="The coordinates' columns, by name or number from 1.")
]
TimeColumn = Annotated[str | None, Option(metavar="NAME", help="The time's column, likewise.")]


def settings_from(context: Context) -> "SweepSettings":
    """The settings of --config, under each of the command's options that has a setting's name."""
    from keeptrack.sweep.settings import SweepSettings

    stated = {name: value for name, value in context.params.items() if name in SweepSettings.model_fields}
    return SweepSettings.load(context.params["config"], **stated)
