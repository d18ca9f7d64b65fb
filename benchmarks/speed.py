"""Tracking maps in memory on one core, against `scipy.ndimage.label` on the same maps."""

import cProfile
import pstats
from unittest.mock import patch

import numpy as np
import xarray as xr
from scipy import ndimage

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.timing import best_seconds, one_core, report
from keeptrack.holes.methods.registry import METHODS
from keeptrack.holes.run.workers import Workers
from keeptrack.holes.sphere.regrid import whole_sun

STAGES = {
    "finding runs": ("extraction.py", "find_runs"),
    "identifying and measuring": ("method.py", "identify"),
    "storing the solution": ("solution.py", "append"),
}


def label_all(maps):
    for frame in maps.values:
        ndimage.label(frame)


def track_all(maps, method, **settings):
    return tables_of(kt.track_holes(maps, method, **settings))


def tables_of(catalogue):
    return catalogue.regions, catalogue.history, catalogue.tracks, catalogue.links, catalogue.events


def compare(name, maps, limits=None, repeats=2, **settings):
    for method in METHODS:
        track_all(maps[:2], method, **settings)
        label, track = best_seconds(
            lambda: label_all(maps),
            lambda method=method: track_all(maps, method, **settings),
            repeats=repeats,
        )
        report(
            f"{name}, {method}: × label ({track / len(maps) * 1e3:.3g} ms a map)",
            track / label,
            at_most=(limits or {}).get(method),
        )


def profile(maps, method):
    """Where the time goes, with reading and measuring moved from their own thread to the profiled one."""
    in_place = patch.object(Workers, "map", lambda _, job, tasks: ((task, job(task)) for task in tasks))
    with in_place, cProfile.Profile() as tracking:
        catalogue = kt.track_holes(maps, method)
    with cProfile.Profile() as reading:
        tables_of(catalogue)
    stats, reading_seconds = pstats.Stats(tracking), pstats.Stats(reading).total_tt
    total = stats.total_tt + reading_seconds
    for stage, (module, function) in STAGES.items():
        rows = [
            row for (file, _, name), row in stats.stats.items() if name == function and file.endswith(module)
        ]
        seconds = sum(row[3] for row in rows)
        report(f"{method}: share of time {stage}", seconds / total)
    report(f"{method}: share of time reading tables", reading_seconds / total)


def stack(values):
    layout = whole_sun(values.shape[2], values.shape[1])
    times = np.datetime64("2020-01-01") + np.arange(len(values)) * np.timedelta64(2, "h")
    return xr.DataArray(values, {"time": times, "lat": layout.lat, "lon": layout.lon})


def hard_cases(maps):
    random = np.random.default_rng(0)
    compare("3600 × 1440", stack(maps.values[:24].repeat(9, axis=1).repeat(9, axis=2)))
    for density in (0.01, 0.5):
        compare(f"{density:.0%} noise, 720 × 360", stack(random.random((100, 360, 720)) < density))
    dots = np.zeros((200, 360, 720), bool)
    dots[:, 80:280:8, ::9] = dots[:, 81:280:8, ::9] = True
    apart = {"min_area_sr": 0, "group_deg": 0, "widen_lon_deg": 0, "widen_sine_lat": 0}
    compare("2,000 regions a map", stack(dots), **apart)


def main():
    maps = repeated(two_hourly_maps()["mask"], 2000)
    with one_core():
        compare("2,000 maps two hours apart", maps, {"persistent": 5, "published": 2}, repeats=5)
        days = maps.time.values[0] + np.arange(len(maps)) * np.timedelta64(1, "D")
        compare("2,000 maps a day apart", maps.assign_coords(time=days), {"persistent": 12})
        for method in METHODS:
            profile(maps, method)
        hard_cases(maps)
