"""`keeptrack sweep …`"""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from keeptrack._util.errors import InputError
from keeptrack._util.files import check_destination
from keeptrack._util.text import printable
from keeptrack.cli.options import Overwrite
from keeptrack.cli.progress import progress_bar
from keeptrack.cli.sweep_options import Inputs, Tracked, with_setting_options

if TYPE_CHECKING:
    from keeptrack.sweep.result import Sweep
    from keeptrack.sweep.settings import SweepSettings

_WIDTH = 100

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

    from keeptrack._util.hdf5 import write_netcdf
    from keeptrack.sweep.simulation import solver
    from keeptrack.sweep.storage import netcdf

    if output.suffix.lower() not in netcdf.SUFFIXES:
        raise InputError(f"{output}: trajectories are written as netCDF. End the name in .nc.")
    low, high = solver.built_in(system).span
    if start is None:
        start = low
    if stop is None:
        stop = high
    with np.errstate(invalid="ignore"):
        values = np.linspace(start, stop, count)
    write_netcdf(solver.simulate(system, values, samples, dt, transient=transient), output, overwrite)
    typer.echo(
        f"Wrote {count} trajectories, from {values[0]:g} to {values[-1]:g}, to {printable(str(output))}",
        err=True,
    )


@app.command()
@with_setting_options
def track(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The result: .nc or .csv.")],
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Track centroids, or with -k cluster trajectories and track those, and print a summary."""
    from keeptrack.sweep.storage.sweep_file import check_output

    check_output(output, overwrite, inputs=[*inputs, options["config"]])
    sweep = _track_files(inputs, _settings(**options))
    sweep.save(output, overwrite)
    typer.echo(repr(sweep))
    typer.echo(f"Wrote {printable(str(output))}", err=True)


@app.command()
def predict(
    tracked: Tracked,
    at: Annotated[float, Option(metavar="BETA", help="The parameter value.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The trajectory: .nc or .csv.")],
    samples: Annotated[int | None, Option(help="Its length.  [default: that of the nearest run]")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same trajectory.")] = 0,
    model: Annotated[str, Option(help="pooled, or published for the model of CNMc.")] = "pooled",
    order: Annotated[
        int | None, Option(metavar="L", help="The order of the published model.  [default: 1]")
    ] = None,
    extrapolate: Annotated[bool, Option("--extrapolate", help="Allow a value beyond the sweep.")] = False,
    cross_breaks: Annotated[bool, Option("--cross-breaks", help="Allow a value within a break.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a trajectory at a parameter value that need not have been run, and print the error to expect."""
    from keeptrack.sweep import open_sweep
    from keeptrack.sweep.storage.sweep_file import check_output
    from keeptrack.sweep.storage.trajectory_file import save_trajectory

    check_output(output, overwrite, inputs=[tracked])
    sweep = open_sweep(tracked)
    if samples is None:
        nearest = int(abs(sweep.parameters - at).argmin())
        samples = max(map(len, sweep.label_runs(nearest)), default=1)
    states = sweep.trajectory(
        at, samples, seed, model, order=order, extrapolate=extrapolate, cross_breaks=cross_breaks
    )
    save_trajectory(states, sweep, at, {"model": model.lower(), "seed": seed}, output, overwrite)
    typer.echo(f"Wrote {samples} samples at β = {at:.12g} to {printable(str(output))}", err=True)
    typer.echo(textwrap.fill(printable(sweep.expected_error(at, model, order=order)), _WIDTH))


@app.command()
@with_setting_options
def validate(
    inputs: Inputs,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Withhold at most this many values, evenly spread.")
    ] = None,
    order: Annotated[int, Option(min=1, metavar="L", help="The order of the published model.")] = 1,
    **options: Any,
) -> None:
    """Withhold each inner value in turn, fit on the rest, and print how well it is predicted."""
    from keeptrack.sweep import open_sweep
    from keeptrack.sweep.settling.notes import run_facts
    from keeptrack.sweep.storage.sweep_file import is_sweep

    settings = _settings(**options)
    if any(map(is_sweep, inputs)):
        if len(inputs) > 1 or settings.model_fields_set:
            raise InputError(
                "A tracked sweep is validated by itself, with the settings that it was made with. "
                "Leave out the other files and settings, or give the trajectories."
            )
        sweep = open_sweep(inputs[0])
    else:
        sweep = _track_files(inputs, settings)
    for name, fact in run_facts(sweep.reports).items():
        typer.echo(f"{name}: {fact}.", err=True)
    with progress_bar("Withheld values") as progress:
        validation = sweep.validate(limit, order, progress=progress)
    typer.echo(repr(validation))


def _settings(config: Path | None, **options: object) -> "SweepSettings":
    from keeptrack.sweep.settings import SweepSettings

    return SweepSettings.load(config, **options)


def _track_files(inputs: list[Path], settings: "SweepSettings") -> "Sweep":
    """Track what the files hold, and say how they were understood."""
    from keeptrack.sweep.readers import read_files

    given = read_files(inputs, settings)
    typer.echo(given.description, err=True)
    return given.track()


@app.command()
def report(
    tracked: Tracked,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="Where to write the page.")],
    overwrite: Overwrite = False,
) -> None:
    """Write one HTML page, which opens offline, that shows the tracks and how they were found."""
    check_destination(output, overwrite, inputs=[tracked])
    from keeptrack.report.sweep.page import write_sweep_report
    from keeptrack.sweep import open_sweep

    write_sweep_report(open_sweep(tracked), output, title=printable(tracked.name), overwrite=overwrite)
    typer.echo(f"Wrote {printable(str(output))}", err=True)
