"""A solar cycle of maps through the command: time, memory and size. Also the command's start-up."""

import subprocess
import sys
import tempfile
from pathlib import Path

import h5netcdf
import h5py
import numpy as np

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.timing import best_seconds, report, run_command
from keeptrack.holes.methods.registry import METHODS

CYCLE = 55_000


def write_archive(path, maps, count):
    """One compressed chunk a map, as in the samples."""
    repeated(maps[:, :1, :1], count).time.to_dataset(name="t").drop_vars("t").assign_coords(
        lat=maps.lat, lon=maps.lon
    ).to_netcdf(path, engine="h5netcdf")
    shape = maps.shape[1:]
    with h5netcdf.File(path, "a") as file:
        file.create_variable("mask", maps.dims, maps.dtype, chunks=(1, *shape), compression="gzip")
    with h5py.File(path, "a") as file:
        mask = file["mask"]
        mask[: len(maps)] = maps.values
        chunks = [mask.id.read_direct_chunk((frame, 0, 0))[1] for frame in range(len(maps))]
        for frame in range(len(maps), count):
            mask.id.write_direct_chunk((frame, 0, 0), chunks[frame % len(maps)])


def read_archive(path):
    with h5py.File(path) as file:
        for start in range(0, len(file["mask"]), 128):
            file["mask"][start : start + 128]


def track(archive, method):
    """Peak memory in MB."""
    output = archive.with_suffix(".sqlite")
    return run_command("holes", "track", archive, "-o", output, "--method", method, "--overwrite")


def cycle(whole, tenth, method):
    track(tenth, method)
    peaks = {}
    read, long, short = best_seconds(
        lambda: read_archive(whole),
        lambda: peaks.update(long=track(whole, method)),
        lambda: peaks.update(short=track(tenth, method)),
    )
    report(f"{method}: {CYCLE:,} maps ({long:.1f} s) × reading them with h5py", long / read, at_most=6)
    report(f"{method}: time × that of a tenth of the maps", long / short, at_most=11)
    report(f"{method}: peak memory, MB", peaks["long"], at_most=500)
    report(
        f"{method}: peak memory × that of a tenth of the maps", peaks["long"] / peaks["short"], at_most=1.2
    )
    report(
        f"{method}: catalogue, kB a map", whole.with_suffix(".sqlite").stat().st_size / CYCLE / 1e3, at_most=6
    )


def read_back(whole, tenth):
    one_map, one_track, everything = best_seconds(
        lambda: kt.open_catalogue(whole).labels()[CYCLE // 2].values,
        lambda: kt.open_catalogue(whole).track(4),
        lambda: kt.open_catalogue(whole).regions,
    )
    report("one map's labels × reading all regions", one_map / everything)
    report("one track × reading all regions", one_track / everything)
    for suffix in (".csv", ".nc"):
        long, short = (
            run_command("holes", "export", path, "-o", path.with_suffix(f".out{suffix}"))
            for path in (whole, tenth)
        )
        report(f"export to {suffix}: peak memory × that of a tenth of the maps", long / short)


def sizes(maps, folder):
    """With noise under the holes, which is the hardest to compress."""
    masks, random = repeated(maps, 2000), np.random.default_rng(0)
    euv = masks.copy(data=(np.where(masks, 50, 200) * random.lognormal(0, 0.2, masks.shape)).astype("f4"))
    field = masks.copy(data=random.normal(2, 10, masks.shape).astype("f4")).assign_attrs(units="G")
    runs = {
        "masks": (masks, {}, 6),
        "with field and brightness": (
            euv.rename("euv"),
            {"br": field, "detect": True, "scale": "linear"},
            25,
        ),
    }
    for name, (given, options, at_most) in runs.items():
        path = kt.track_holes(given, output=Path(folder, "size.sqlite"), overwrite=True, **options).path
        report(f"2,000 maps, {name}: kB a map", path.stat().st_size / len(masks) / 1e3, at_most=at_most)


def main():
    usage, numpy = best_seconds(
        lambda: run_command("--help"),
        lambda: subprocess.run([sys.executable, "-c", "import numpy"], check=True),
        repeats=10,
    )
    report("keeptrack --help × importing NumPy", usage / numpy, at_most=3)

    maps = two_hourly_maps()["mask"]
    with tempfile.TemporaryDirectory() as folder:
        sizes(maps, folder)
        whole, tenth = Path(folder, "whole.nc"), Path(folder, "tenth.nc")
        write_archive(whole, maps, CYCLE)
        write_archive(tenth, maps, CYCLE // 10)
        for method in reversed(METHODS):
            cycle(whole, tenth, method)
        read_back(whole.with_suffix(".sqlite"), tenth.with_suffix(".sqlite"))
