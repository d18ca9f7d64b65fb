"""The holes page, GIF and figures of a solar cycle, of many IDs and of large maps: size, time and memory."""

import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.scale import CYCLE, track, write_archive
from benchmarks.timing import best_seconds, report, run_command
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere.regrid import whole_sun
from keeptrack.report.holes import write_holes_report
from keeptrack.report.holes_plot import plot_latitudes, plot_longitudes

MAX_MB = {".html": 25}


def maps_of(values, times):
    layout = whole_sun(*values.shape[:0:-1])
    return xr.DataArray(values, {"time": times, "lat": layout.lat, "lon": layout.lon})


def write_noisy_euv(path, times):
    """Noise, which packs worse than any real image, for every second day."""
    times = times[::24]
    noise = np.random.default_rng(0).integers(2, 250, (len(times), 90, 180), np.uint8)
    maps_of(noise, times).to_dataset(name="euv").to_netcdf(path, engine="h5netcdf")


def specks(count):
    """Monthly maps of small holes that seldom recur, so that there are thousands of IDs."""
    times = np.datetime64("2010-01-01", "ns") + np.arange(count) * np.timedelta64(30, "D")
    return maps_of((np.random.default_rng(0).random((count, 36, 72)) < 0.005).astype("u1"), times)


def measure(name, catalogue, *options, suffix=".html"):
    output, start = catalogue.with_suffix(suffix), time.perf_counter()
    peak = run_command("holes", "report", catalogue, "-o", output, "--overwrite", *options)
    report(f"{name}: seconds", time.perf_counter() - start)
    report(f"{name}: peak memory, MB", peak, at_most=500)
    report(f"{name}: size, MB", output.stat().st_size / 1e6, at_most=MAX_MB.get(suffix))


def against_tracking():
    maps = repeated(two_hourly_maps()["mask"], 1000)
    catalogues = []
    with tempfile.TemporaryDirectory() as folder:
        # Each page is of a fresh catalogue, which has read no table yet.
        tracking, writing = best_seconds(
            lambda: catalogues.append(kt.track_holes(maps)),
            lambda: write_holes_report(catalogues.pop(), Path(folder, "page.html"), overwrite=True),
        )
    report(f"page of 1,000 maps ({writing:.1f} s) × tracking them", writing / tracking, at_most=5)


def figures(path):
    for plot in (plot_latitudes, plot_longitudes):
        catalogue, start = kt.open_catalogue(path), time.process_time()
        plot(catalogue, Figure().add_subplot()).figure.draw_without_rendering()
        report(f"{plot.__name__} of {len(catalogue):,} maps: CPU seconds", time.process_time() - start)


def main():
    against_tracking()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive, cycle, euv = folder / "cycle.nc", folder / "cycle.sqlite", folder / "euv.nc"
        write_archive(archive, two_hourly_maps()["mask"], CYCLE)
        track(archive, "persistent")
        write_noisy_euv(euv, kt.open_catalogue(cycle).times)
        measure(f"page of {CYCLE:,} maps", cycle)
        measure(f"page of {CYCLE:,} maps with EUV", cycle, "--euv", euv)
        measure(f"GIF of {CYCLE:,} maps", cycle, suffix=".gif")
        figures(cycle)

        crowd = kt.track_holes(specks(600), output=folder / "crowd.sqlite")
        measure(f"page of {len(crowd.tracks):,} IDs", crowd.path)

        large = simulate_sun(12, view_deg=80, grid=(3600, 1440)).maps["mask"]
        measure("page of 12 maps of 3600 × 1440", kt.track_holes(large, output=folder / "large.sqlite").path)
