"""The cold command that adds one map, and the first run's compiling."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from astropy.io import fits

import keeptrack as kt
from benchmarks.timing import report
from keeptrack.holes.simulate import simulate_sun

AXES = {"CTYPE1": "CRLN-CAR", "CTYPE2": "CRLT-CAR", "CUNIT1": "deg", "CUNIT2": "deg"}
GRID = {"CRPIX1": 180.5, "CRPIX2": 90.5, "CRVAL1": 180.0, "CRVAL2": 0.0, "CDELT1": 1.0, "CDELT2": 1.0}
IMPORTS = [sys.executable, "-c", "import numba, pandas, xarray, h5py"]
REPEATS = 5


def cpu_seconds(line, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(line, check=True, capture_output=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tracking(inputs, output, *options):
    return [sys.executable, "-m", "keeptrack", "holes", "track", inputs, "-o", output, *options]


def write_map(folder, masks, number):
    time = np.datetime64("2012-01-01T00:00:00") + np.timedelta64(6 * number, "h")
    header = fits.Header({**AXES, **GRID, "DATE-OBS": str(time)})
    fits.PrimaryHDU(masks[number % len(masks)], header).writeto(folder / f"map{number}.fits")


def appends(folder, masks, counts):
    """For each number of stored maps, the least cost of adding one more; and that of the bare imports."""
    for count in counts:
        (folder / str(count)).mkdir()
        for number in range(count):
            write_map(folder / str(count), masks, number)
        kt.track_holes(folder / str(count), output=folder / f"{count}.sqlite")
    costs = {key: [] for key in (*counts, "imports")}
    for day in range(REPEATS):
        for count in counts:
            write_map(folder / str(count), masks, count + day)
            costs[count].append(cpu_seconds(tracking(folder / str(count), folder / f"{count}.sqlite")))
        costs["imports"].append(cpu_seconds(IMPORTS))
    return [min(seconds) for seconds in costs.values()]


def compiling(folder):
    """What the first run costs over the second."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    line = tracking(folder / "50", folder / "first.sqlite", "--overwrite")
    first, second = (cpu_seconds(line, env=environment) for _ in range(2))
    shutil.rmtree(folder / "kernels")
    return first - second


def main():
    masks = simulate_sun(200, 0.25).maps["mask"].values.astype(np.uint8)
    with tempfile.TemporaryDirectory() as name:
        few, many, imports = appends(Path(name), masks, (50, 5000))
        report(
            f"one more FITS map, cold ({few:.2f} CPU s) × importing four libraries",
            few / imports,
            at_most=2.5,
        )
        report("one more among 5,000 files × among 50", many / few, at_most=1.3)
        report("the first run's compiling, CPU seconds", compiling(Path(name)))
