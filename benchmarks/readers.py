"""What reading costs, and what each library would cost in place of the piece that stands in for it.

Times are CPU seconds, so that a busy machine does not count.
"""

import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import xarray as xr
from astropy.io import fits

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.scale import CYCLE, read_archive, write_archive
from benchmarks.timing import report
from keeptrack.holes.readers import ReadSettings, open_series
from keeptrack.holes.sphere.projection import QUINCUNX
from keeptrack.holes.sphere.sun import earth_lon, to_days

START = np.datetime64("2011-02-15T00:00:00")
A_QUARTER_MORE = 1.25


def cpu_seconds(*jobs, repeats=3):
    """The least CPU time of each job, with that of its child processes. Jobs take turns."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = now()
            job()
            best[index] = min(best[index], now() - start)
    return best


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def track(*arguments):
    python("-m", "keeptrack", "holes", "track", *arguments)


def write_disk(path, hours, size):
    """An image like AIA's at level 1: photon noise, two holes, and one Rice tile for each row."""
    when = START + np.timedelta64(hours, "h")
    y, x = np.ogrid[-1.27 : 1.27 : size * 1j, -1.27 : 1.27 : size * 1j]
    in_hole = (np.hypot(x - 0.009 * hours, y - 0.3) < 0.2) | (np.hypot(x, y + 0.95) < 0.3)
    level = np.where(np.hypot(x, y) < 1, np.where(in_hole, 30, 200), 40)
    counts = np.random.default_rng(hours).poisson(level).astype(np.int16)
    header = {"TELESCOP": "SDO/AIA", "WAVELNTH": 193, "DATE-OBS": str(when)}
    for axis, kind in (("1", "HPLN-TAN"), ("2", "HPLT-TAN")):
        header |= {"CTYPE" + axis: kind, "CRPIX" + axis: (size + 1) / 2, "CDELT" + axis: 2468 / size}
    header["CRLN_OBS"] = float(earth_lon(to_days(when)))
    fits.HDUList([fits.PrimaryHDU(), fits.CompImageHDU(counts, fits.Header(header))]).writeto(path)
    return path


def write_carrington(path, mask, hours):
    rows, columns = mask.shape
    header = {"CTYPE1": "CRLN-CEA", "CRPIX1": 0.5, "CRVAL1": 0.0, "CDELT1": 360 / columns}
    header |= {"CTYPE2": "CRLT-CEA", "CRPIX2": (rows + 1) / 2, "CRVAL2": 0.0, "CDELT2": 2 / rows}
    header["DATE-OBS"] = str(START + np.timedelta64(hours, "h"))
    fits.writeto(path, mask.astype(np.int16), fits.Header(header))
    return path


def large_images(folder):
    from astropy.wcs import WCS

    paths = [write_disk(folder / f"aia{hours}.fits", hours, 4096) for hours in range(0, 36, 6)]
    kt.track_holes(paths[0], detect=True)
    wcs = WCS(fits.getheader(paths[0], 1), fix=False)
    sky = np.random.default_rng(0).uniform(-0.2, 0.2, (2, len(QUINCUNX) * 100_000))
    read, whole, by_wcs = cpu_seconds(
        lambda: [fits.getdata(path).shape for path in paths],
        lambda: kt.track_holes(paths, detect=True, output=folder / "aia.sqlite", overwrite=True),
        lambda: [wcs.wcs_world2pix(*sky, 0) for _ in paths],
    )
    report("4096² images to a catalogue × reading them with Astropy", whole / read, at_most=1.4)
    report("  with Astropy's WCS for every sample × without", 1 + by_wcs / whole, at_least=A_QUARTER_MORE)


def small_images(folder):
    from sunpy.coordinates import HeliographicCarrington, get_earth

    def earths():
        for hours in range(len(paths)):
            earth = get_earth(str(START + np.timedelta64(hours, "h")))
            earth.transform_to(HeliographicCarrington(observer="self", obstime=earth.obstime))

    paths = [write_disk(folder / f"small{hours}.fits", hours, 256) for hours in range(200)]
    whole, by_sunpy = cpu_seconds(
        lambda: track(*paths, "--detect", "-o", folder / "small.sqlite", "--overwrite"), earths, repeats=2
    )
    report(
        "200 small images: with SunPy's ephemeris × without", 1 + by_sunpy / whole, at_least=A_QUARTER_MORE
    )


def daily_run(folder, masks):
    paths = iter([write_carrington(folder / f"day{day}.fits", masks[day], 24 * day) for day in range(7)])
    output = folder / "daily.sqlite"
    track(next(paths), next(paths), "-o", output)
    append, libraries, with_maps, bare, with_xarray = cpu_seconds(
        lambda: track(next(paths), "-o", output),
        lambda: python("-c", "import numba, pandas, xarray, h5py"),
        lambda: python("-c", "import numba, pandas, xarray, h5py, sunpy.map"),
        lambda: python("-c", "import numba, astropy.io.fits"),
        lambda: python("-c", "import numba, astropy.io.fits, xarray as x; x.decode_cf(x.Dataset({'a': 0}))"),
        repeats=5,
    )
    report("a cold append of one FITS map × importing the libraries", append / libraries, at_most=2)
    report("  with sunpy.map × without", 1 + (with_maps - libraries) / append, at_least=A_QUARTER_MORE)
    report("  with xarray to decode it × without", 1 + (with_xarray - bare) / append, at_least=A_QUARTER_MORE)


def folder_of_netcdf(folder, maps):
    paths = [folder / f"{index}.nc" for index in range(300)]
    for path, one in zip(paths, repeated(maps, len(paths)), strict=True):
        one.expand_dims("time").to_netcdf(path, engine="h5netcdf")

    def list_with_xarray():
        for path in paths:
            xr.open_dataset(path, engine="h5netcdf").close()

    whole, ours, theirs = cpu_seconds(
        lambda: track(*paths, "-o", folder / "folder.sqlite", "--overwrite"),
        lambda: open_series(paths, ReadSettings()),
        list_with_xarray,
        repeats=2,
    )
    report(
        "300 netCDF files: with open_dataset × without", 1 + (theirs - ours) / whole, at_least=A_QUARTER_MORE
    )


def long_series(folder, maps):
    path = folder / "cycle.nc"
    write_archive(path, maps, CYCLE)
    with h5py.File(path, "a") as file:
        file["mask"].attrs["_FillValue"] = file["mask"].dtype.type(127)

    def load():
        for batch in open_series(path, ReadSettings()).batches():
            batch.load()

    def load_with_xarray():
        with xr.open_dataarray(path, engine="h5netcdf", cache=False) as decoded:
            for start in range(0, CYCLE, 128):
                decoded[start : start + 128].to_numpy()

    read, ours, theirs = cpu_seconds(lambda: read_archive(path), load, load_with_xarray, repeats=2)
    (whole,) = cpu_seconds(
        lambda: track(path, "-o", folder / "cycle.sqlite", "--method", "published"), repeats=1
    )
    report(f"loading {CYCLE:,} netCDF maps × reading them with h5py", ours / read, at_most=1.3)
    report("  the command with xarray's decoding × without", 1 + (theirs - ours) / whole)
    tracemalloc.start()
    load()
    report(
        "  the most that loading allocates at once, MB", tracemalloc.get_traced_memory()[1] / 1e6, at_most=50
    )
    tracemalloc.stop()


def main():
    maps = two_hourly_maps()["mask"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large_images(folder)
        small_images(folder)
        daily_run(folder, maps.values[..., :-1])
        folder_of_netcdf(folder, maps)
        long_series(folder, maps)
