"""`keeptrack sweep …`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from keeptrack._util.errors import InputError
from keeptrack._util.files import check_destination
from keeptrack.cli.options import Config, Overwrite

app = typer.Typer(
    help="Track cluster centroids through a parameter sweep.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def simulate(
    system: Annotated[str, Argument(help="lorenz, rossler, chen, lu, four-wing or van-der-pol.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.nc", help="Where to write them.")],
    start: Annotated[
        float | None, Option(help="The first parameter value. Each system has a default.")
    ] = None,
    stop: Annotated[float | None, Option(help="The last parameter value. Each system has a default.")] = None,
    count: Annotated[int, Option(min=1, max=100_000, help="The number of evenly spaced values.")] = 7,
    samples: Annotated[int, Option(help="The number of samples at each value.")] = 20_000,
    dt: Annotated[float | None, Option(help="The time between samples. Each system has a default.")] = None,
    transient: Annotated[float | None, Option(help="The time to drop first.  [default: 5000 dt]")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write trajectories of a built-in system over a range of its parameter."""
    check_destination(output, overwrite)
    import numpy as np

    from keeptrack.sweep.simulation import solver
    from keeptrack.sweep.storage import netcdf

    if output.suffix.lower() not in netcdf.SUFFIXES:
        raise InputError(f"{output}: trajectories are written as netCDF. End the name in .nc.")
    low, high = solver.built_in(system).span
    with np.errstate(invalid="ignore"):
        values = np.linspace(low if start is None else start, high if stop is None else stop, count)
    netcdf.write(solver.simulate(system, values, samples, dt, transient=transient), output, overwrite)
    typer.echo(f"Wrote {count} trajectories, from {values[0]:g} to {values[-1]:g}, to {output}", err=True)


@app.command()
def track(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="CSV, NPZ or netCDF files.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The result: .nc or .csv.")],
    method: Annotated[str | None, Option(help="smooth (the default), flexible or rigid.")] = None,
    metric: Annotated[str | None, Option(help="Any SciPy distance metric.  [default: euclidean]")] = None,
    k: Annotated[int | None, Option("-k", help="Cluster trajectories into this many centroids.")] = None,
    clustering: Annotated[str | None, Option(help="continuation (the default) or independent.")] = None,
    seed: Annotated[int | None, Option(help="The seed for k-means.  [default: 0]")] = None,
    dt: Annotated[float | None, Option(help="The time between samples, in place of the file's.")] = None,
    parameter: Annotated[str | None, Option(metavar="NAME", help="The parameter's column or array.")] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,C", help="The coordinates' columns, by name or number from 1.")
    ] = None,
    time_column: Annotated[str | None, Option(metavar="NAME", help="The time's column, likewise.")] = None,
    config: Config = None,
    overwrite: Overwrite = False,
) -> None:
    """Track centroids, or with -k cluster trajectories and track those, and print a summary."""
    from keeptrack.sweep.readers import read_files
    from keeptrack.sweep.settings import SweepSettings
    from keeptrack.sweep.storage.sweep_file import check_output

    check_output(output, overwrite)
    check_destination(output, overwrite, inputs=[*inputs, config])
    settings = SweepSettings.load(
        config,
        method=method,
        metric=metric,
        k=k,
        clustering=clustering,
        seed=seed,
        dt=dt,
        parameter=parameter,
        columns=columns,
        time_column=time_column,
    )
    given = read_files(inputs, settings)
    sweep = given.track()
    typer.echo(given.description, err=True)
    sweep.save(output, overwrite)
    typer.echo(repr(sweep))
    typer.echo(f"Wrote {output}", err=True)


@app.command()
def report(
    tracked: Annotated[Path, Argument(metavar="TRACKED.nc", help="A result of `keeptrack sweep track`.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="Where to write the page.")],
    overwrite: Overwrite = False,
) -> None:
    """Write one HTML page, which opens offline, that shows the tracks and how they were found."""
    check_destination(output, overwrite, inputs=[tracked])
    from keeptrack.report.sweep.page import write_sweep_report
    from keeptrack.sweep import open_sweep

    write_sweep_report(open_sweep(tracked), output, title=tracked.name, overwrite=overwrite)
    typer.echo(f"Wrote {output}", err=True)
