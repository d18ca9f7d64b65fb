"""`keeptrack demo`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from keeptrack._util.errors import InputError
from keeptrack._util.files import check_destination
from keeptrack._util.hdf5 import write_netcdf
from keeptrack.cli.holes_track import print_summary
from keeptrack.cli.options import Overwrite

_FILES = ("maps.nc", "holes.sqlite", "holes.html", "sweep.nc", "sweep.html")


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ] = Path("keeptrack-demo"),
    overwrite: Overwrite = False,
) -> None:
    """Track the holes of a simulated Sun and a Lorenz sweep, and write a report of each."""
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file. Give a folder for the demo's results.")
    output.mkdir(parents=True, exist_ok=True)
    maps, catalogue, holes_page, sweep, sweep_page = (
        check_destination(output / name, overwrite) for name in _FILES
    )
    print("The first run also compiles; later runs do not.", file=sys.stderr)
    _holes(maps, catalogue, holes_page, overwrite)
    _sweep(sweep, sweep_page, overwrite)
    print(f"\nOpen these reports in a browser:\n{holes_page}\n{sweep_page}")


def _holes(maps_path: Path, catalogue_path: Path, page: Path, overwrite: bool) -> None:
    from keeptrack.holes.run.tracker import track_holes
    from keeptrack.holes.score import identity_score
    from keeptrack.holes.simulate import simulate_sun
    from keeptrack.report.holes.page import write_holes_report

    print("Tracking the holes of a simulated Sun, seen from Earth for three rotations…", file=sys.stderr)
    # In this scene both splits and merges happen on the side that faces Earth.
    maps = simulate_sun(164, cadence_days=0.5, seed=6, view_deg=80, lineage=0.7, start="2015-05-01").maps
    packing = {str(name): {"zlib": True, "chunksizes": (1, *maps[name].shape[1:])} for name in maps}
    write_netcdf(maps, maps_path, overwrite, encoding=packing)
    catalogue = track_holes(maps_path, output=catalogue_path, variable="mask", overwrite=overwrite)
    print_summary(catalogue)
    score = identity_score(maps["truth"], catalogue.labels())
    print(f"Identity score: {score:.3f} (the share of sightings that carry their true ID).")
    write_holes_report(catalogue, page, title="A simulated Sun, seen from Earth", overwrite=overwrite)


def _sweep(path: Path, page: Path, overwrite: bool) -> None:
    from keeptrack.report.sweep.page import write_sweep_report
    from keeptrack.sweep.demo import lorenz_sweep

    print("Tracking clusters through a sweep of the Lorenz system…", file=sys.stderr)
    sweep = lorenz_sweep()
    sweep.save(path, overwrite)
    print(f"\n{sweep!r}")
    write_sweep_report(sweep, page, title="The Lorenz system", overwrite=overwrite)
