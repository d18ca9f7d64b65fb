"""What must not depend on where the Sun is seen from, for holes within 45° of the equator.

None of these needs true IDs. The maps are taken four at a time, as a daily run would take them.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage
from scipy.spatial.distance import cdist

import keeptrack as kt
from benchmarks.identity_scores import directions, pixel_areas_sr
from benchmarks.samples import DATA
from benchmarks.timing import report

SERIES, WITHHELD = ("euvi-2007", "euvi-2010", "euvi-2018-2019"), "euvi-2016"
LOW_LAT_DEG = 45
CENTRAL_DEG, OBLIQUE_DEG = 15, (35, 65)
MEASURABLE_SR, LARGE_SR, PART_SR = 0.03, 0.05, 0.01
STRAY_DEG = 20
MAPS_AT_ONCE, LAST_MAPS = 4, 6
PASSAGE_GAP = pd.Timedelta(days=10)


class Cases(NamedTuple):
    area_ratios: list
    """The whole area at 35 to 65° from the meridian, over that within 15° of it in that passage."""
    births_in_the_east: list
    deaths_in_the_west: list
    false_deaths: list
    """For each large hole that was ever called dead, whether it was seen again."""
    has_stray: list
    """For each map, whether a part lies over 20° from all else that has its ID."""


def cases_of(maps, **settings):
    called_dead = set()
    with kt.HoleTracker(**settings) as tracker:
        for first in range(0, len(maps), MAPS_AT_ONCE):
            tracker.add(maps[first : first + MAPS_AT_ONCE])
            events = tracker.catalogue.events
            called_dead.update(events.loc[events["kind"] == "death", ["id", "time"]].itertuples(index=False))
        catalogue = tracker.catalogue

    history = catalogue.history.assign(west_deg=catalogue.history["stonyhurst_lon"])
    if "observer_lon" in maps.coords:
        history["west_deg"] = (history["lon"] - maps.observer_lon.values[history["frame"]] + 180) % 360 - 180
    lives = {id: life for id, life in history.groupby("id") if abs(life["lat"].median()) < LOW_LAT_DEG}
    tracks = catalogue.tracks.query("confirmed and not provisional and id in @lives.keys()", engine="python")
    labels = catalogue.labels()
    units, areas_sr = directions(labels), pixel_areas_sr(labels)
    return Cases(
        [ratio for life in lives.values() for ratio in area_ratios(life)],
        [lives[id]["west_deg"].iloc[0] < 0 for id in tracks["id"][tracks["origin"] == "birth"]],
        [lives[id]["west_deg"].iloc[-1] > 0 for id in tracks["id"][tracks["fate"] == "death"]],
        [lives[id]["time"].max() > time for id, time in called_dead if was_large(lives.get(id), time)],
        [any(has_stray(ids == id, units, areas_sr) for id in set(ids[ids > 0])) for ids in labels.values],
    )


def area_ratios(life):
    for _, passage in life.groupby((life["time"].diff() > PASSAGE_GAP).cumsum()):
        whole_sr, away_deg = passage["area_sr"] / passage["visible_fraction"], passage["west_deg"].abs()
        central_sr = whole_sr[away_deg < CENTRAL_DEG].mean()
        if central_sr > MEASURABLE_SR:
            yield from whole_sr[away_deg.between(*OBLIQUE_DEG)].dropna() / central_sr


def was_large(life, time):
    return life is not None and life["area_sr"][life["time"] < time][-LAST_MAPS:].max() > LARGE_SR


def has_stray(pixels, units, areas_sr):
    parts, count = ndimage.label(pixels, np.ones((3, 3)))
    for number in range(1, count + 1 if count > 1 else 1):
        part = parts == number
        rest = pixels & ~part
        is_low = abs(np.degrees(np.arcsin(units[part][:, 2])).mean()) < LOW_LAT_DEG
        if is_low and min(areas_sr[part].sum(), areas_sr[rest].sum()) >= PART_SR:
            chord = cdist(units[part], units[rest]).min()
            if np.degrees(2 * np.arcsin(chord / 2)) > STRAY_DEG:
                return True
    return False


def figures(*cases):
    """The figures of several series together. Counts are for a hundred maps."""
    pooled = Cases(*([value for some in lists for value in some] for lists in zip(*cases, strict=True)))
    births, deaths, hundreds = (
        pooled.births_in_the_east,
        pooled.deaths_in_the_west,
        len(pooled.has_stray) / 100,
    )
    return {
        "area": np.median(pooled.area_ratios),
        "area cases": len(pooled.area_ratios),
        "lopsided": np.mean(births + deaths),
        "events": 2 * min(len(births), len(deaths)) / hundreds,
        "false deaths": sum(pooled.false_deaths) / hundreds,
        "strays": np.mean(pooled.has_stray),
    }


def main():
    if not DATA.is_dir():
        print("  (no sample data)")
        return
    cases = {
        name: cases_of(xr.load_dataset(DATA / f"{name}.nc")["euv"], detect=True, scale="log")
        for name in (*SERIES, WITHHELD)
    }
    for name, figure in figures(cases[WITHHELD]).items():
        report(f"{WITHHELD}, withheld: {name}", figure)
    targets = {
        "area": {"at_least": 0.9},
        "area cases": {"at_least": 400},
        "lopsided": {"at_most": 0.6},
        "events": {"at_least": 5},
        "false deaths": {"at_most": 0.5},
        "strays": {"at_most": 0.005},
    }
    for name, figure in figures(*cases.values()).items():
        report(f"all four series: {name}", figure, **targets[name])
