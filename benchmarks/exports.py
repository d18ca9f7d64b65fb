"""What each export costs beside tracking the same maps, and how its memory grows with the catalogue."""

import tempfile
from functools import partial
from pathlib import Path

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.timing import best_seconds, one_core, report, run_command

SUFFIXES = ("csv", "ecsv", "parquet", "geojson", "graphml", "nc", "fits")
MAPS, FEW, MANY = 1_000, 2_000, 10_000


def main() -> None:
    masks = two_hourly_maps()["mask"]
    with tempfile.TemporaryDirectory() as name, one_core():
        speed(repeated(masks, MAPS), Path(name))
        memory(masks, Path(name))


def speed(maps, folder: Path) -> None:
    stored = folder / "run.sqlite"
    kt.track_holes(maps, output=stored)

    def export(suffix: str) -> None:
        kt.open_catalogue(stored).export(folder / f"out.{suffix}", overwrite=True)

    tracking, *exports = best_seconds(partial(kt.track_holes, maps), *(partial(export, s) for s in SUFFIXES))
    seconds = dict(zip(SUFFIXES, exports, strict=True))
    print(f"Exporting {MAPS:,} maps, over tracking them")
    for suffix in SUFFIXES:
        report(suffix, seconds[suffix] / tracking, at_most=5 if suffix == "geojson" else None)
    report("ECSV over CSV", seconds["ecsv"] / seconds["csv"], at_most=2)


def memory(masks, folder: Path) -> None:
    print(f"The command's peak memory for {MANY:,} maps, over that for {FEW:,}")
    for count in (FEW, MANY):
        kt.track_holes(repeated(masks, count), output=folder / f"{count}.sqlite")
    for suffix in SUFFIXES:
        few, many = (
            run_command("holes", "export", folder / f"{count}.sqlite", "-o", folder / f"{count}.{suffix}")
            for count in (FEW, MANY)
        )
        report(f"{suffix} ({many:.0f} MB)", many / few, at_most=1.3)
