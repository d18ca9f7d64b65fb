"""The low parts of holes that hold a polar cap.

A cap is always on the central meridian, and pulls the centroid of its hole towards the pole. What passes
Earth is the part at low latitudes, and one cap may have several.
"""

from collections.abc import Iterator

import numpy as np

from keeptrack.holes.catalogue.classes import EXTENSION_LAT, HoleClass
from keeptrack.holes.catalogue.rates import signed_angle
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Grid

APART_DEG = 45.0
"""Low parts with this much longitude between them are different extensions."""

LONGEST_ABSENCE_DAYS = 35.0
"""An extension that was not seen for longer has gone."""

_CAP_CENTROID_LAT = 55.0
_CAP_WIDTH_DEG = 90.0


def holds_cap(sightings: np.ndarray) -> np.ndarray:
    """Whether each sighting's centroid is a polar cap's, not that of a hole which merely runs up to one."""
    high = np.abs(sightings["lat"]) > _CAP_CENTROID_LAT
    wide = sightings["east_deg"] + sightings["west_deg"] > _CAP_WIDTH_DEG
    return (sightings["hole_class"] == HoleClass.POLAR_CAP) | ((sightings["polar"] != 0) & (high | wide))


def lobes_of(sightings: np.ndarray, maps: Regions, grid: Grid) -> Iterator[tuple[np.void, float]]:
    """For each extension of a cap in these maps: its hole's sighting moved onto it, and its own area."""
    low_rows = (grid.lat_edges[1:] > -EXTENSION_LAT) & (grid.lat_edges[:-1] < EXTENSION_LAT)
    table = maps.table
    extended = holds_cap(sightings) & (sightings["hole_class"] == HoleClass.EXTENSION)
    for sighting in sightings[extended & np.isin(sightings["frame"], table["frame"])]:
        own = np.flatnonzero((table["frame"] == sighting["frame"]) & (table["id"] == sighting["id"]))
        runs = np.concatenate(
            [maps.runs[maps.run_starts[region] : maps.run_starts[region + 1]] for region in own]
        )
        areas, lat_moments = _profile(runs[low_rows[runs[:, 0]]], grid)
        place = int(np.searchsorted(maps.region_starts, own[0], side="right")) - 1
        unseen = maps.unseen[maps.unseen_starts[place] : maps.unseen_starts[place + 1]]
        for columns in _stretches(np.flatnonzero(areas), grid):
            lobe = sighting.copy()
            east_edge = grid.lon_edges[columns[0]]
            offsets = (grid.lon[columns] - east_edge) % 360
            lobe["east_deg"] = np.average(offsets, weights=areas[columns])
            lobe["west_deg"] = 360 - (east_edge - grid.lon_edges[columns[-1] + 1]) % 360 - lobe["east_deg"]
            lobe["lon"] = (east_edge + lobe["east_deg"]) % 360
            lobe["lat"] = lat_moments[columns].sum() / areas[columns].sum()
            lobe["cut"] = _meets(unseen[low_rows[unseen[:, 0]]], runs, columns)
            lobe["polar"] = False
            yield lobe, float(areas[columns].sum())


def _profile(runs: np.ndarray, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The area of the runs in each column, and that area times its mean latitude."""
    rows, starts, stops = runs.T
    size = len(grid.lon) + 1

    def over_columns(weights: np.ndarray | None) -> np.ndarray:
        return np.cumsum(np.bincount(starts, weights, size) - np.bincount(stops, weights, size))[:-1]

    heights = np.diff(np.sin(np.radians(grid.lat_edges)))[rows]
    widths = np.radians(np.diff(grid.lon_edges)) * (over_columns(None) > 0)
    return over_columns(heights) * widths, over_columns(heights * grid.lat[rows]) * widths


def _stretches(columns: np.ndarray, grid: Grid) -> list[np.ndarray]:
    """The columns in groups that lie `APART_DEG` apart, each running from east to west across the seam."""
    if len(columns) == 0:
        return []
    gaps = np.diff(grid.lon[columns], prepend=grid.lon[columns[-1]] - 360)
    first = int(gaps.argmax())
    later_starts = np.flatnonzero(np.roll(gaps, -first)[1:] > APART_DEG) + 1
    return np.split(np.roll(columns, -first), later_starts)


def _meets(unseen: np.ndarray, runs: np.ndarray, columns: np.ndarray) -> bool:
    """Whether a run in these columns ends against an unobserved one."""
    own = runs[np.isin(runs[:, 1], columns)]
    same_row = own[:, 0, None] == unseen[:, 0]
    adjacent = (own[:, 1, None] == unseen[:, 2]) | (own[:, 2, None] == unseen[:, 1])
    return bool((same_row & adjacent).any())


def number_extensions(days: np.ndarray, lons: np.ndarray) -> np.ndarray:
    """Tell apart the extensions of one hole, by longitude. Its places come in order of time."""
    numbers = np.zeros(len(days), int)
    latest: dict[int, tuple[float, float]] = {}
    count = 0
    for index, (day, lon) in enumerate(zip(days.tolist(), lons.tolist(), strict=True)):
        latest = {number: last for number, last in latest.items() if day - last[0] <= LONGEST_ABSENCE_DAYS}
        distances = {
            number: abs(signed_angle(lon - last_lon))
            for number, (last_day, last_lon) in latest.items()
            if last_day < day
        }
        number = min(distances, key=distances.__getitem__, default=None)
        if number is None or distances[number] > APART_DEG:
            number, count = count, count + 1
        numbers[index], latest[number] = number, (day, lon)
    return numbers
