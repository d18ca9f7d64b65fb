"""The low parts of holes that reach a pole.

A cap is always on the central meridian, and pulls the centroid of its hole towards the pole. What passes
Earth is the part at low latitudes, and one cap may have several.
"""

import numpy as np

from keeptrack.holes.catalogue.arrays import pairs, signed_angle
from keeptrack.holes.catalogue.classes import EXTENSION_LAT, HoleClass
from keeptrack.holes.catalogue.coverage import Coverage
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Grid

APART_DEG = 45.0
"""Low parts with this much longitude between them are different extensions."""

LONGEST_ABSENCE_DAYS = 35.0
"""An extension that was not seen for longer has gone."""

_LEAST_AREA_SR = 0.01  # Less is only the ragged edge of a wide cap.


def lobes_of(sightings: np.ndarray, maps: Regions, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """For each extension in these maps: its hole's sighting moved onto it, and its own area."""
    extended = sightings[(sightings["polar"] != 0) & (sightings["hole_class"] == HoleClass.EXTENSION)]
    runs, owners, at_limb = _low_runs(extended, maps, grid)
    if len(runs) == 0:
        return sightings[:0], np.zeros(0)
    east, west = grid.lon_edges[runs[:, 1]], grid.lon_edges[runs[:, 2]]
    lobe, turns = _group(owners, east, west)
    east, west = east + 360 * turns, west + 360 * turns

    areas = np.diff(np.sin(np.radians(grid.lat_edges)))[runs[:, 0]] * np.radians(west - east)
    sizes = np.bincount(lobe, areas)
    lobes = extended[owners[np.unique(lobe, return_index=True)[1]]]
    lobes["lat"] = np.bincount(lobe, areas * grid.lat[runs[:, 0]]) / sizes
    lon = np.bincount(lobe, areas * (east + west) / 2) / sizes
    lobes["lon"], lobes["cut"] = lon % 360, np.bincount(lobe, at_limb) > 0
    lobes["polar"] = lobes["east_deg"] = lobes["west_deg"] = 0
    np.maximum.at(lobes["east_deg"], lobe, lon[lobe] - east)
    np.maximum.at(lobes["west_deg"], lobe, west - lon[lobe])
    large = sizes >= _LEAST_AREA_SR
    return lobes[large], sizes[large]


def _low_runs(sightings: np.ndarray, maps: Regions, grid: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sightings' runs at low latitudes, the sighting of each, and whether it ends at the limb."""
    keys, region_keys = (pairs(rows["frame"], rows["id"]) for rows in (sightings, maps.table))
    region = np.arange(len(maps.table)).repeat(np.diff(maps.run_starts))
    low_rows = (grid.lat_edges[1:] > -EXTENSION_LAT) & (grid.lat_edges[:-1] < EXTENSION_LAT)
    chosen = np.isin(region_keys, keys)[region] & low_rows[maps.runs[:, 0]]
    runs, region = maps.runs[chosen], region[chosen]

    coverage, place = Coverage.of(maps, grid), np.searchsorted(maps.region_starts, region, side="right") - 1
    neighbours = (runs[:, 1:] - [1, 0]) % len(grid.lon)
    at_limb = np.any(~coverage.observed(place[:, None], runs[:, :1], neighbours), axis=1)
    return runs, np.searchsorted(keys, region_keys)[region], at_limb


def _group(owners: np.ndarray, east: np.ndarray, west: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each run's lobe, and whether the run lies beyond the seam from the rest of that lobe."""
    order = np.lexsort((east, owners))
    offsets = 720 * owners[order]  # This lays the owners out along one line, far apart.
    starts, reach = east[order] + offsets, np.maximum.accumulate(west[order] + offsets)
    lobe = np.cumsum(np.append(False, starts[1:] - reach[:-1] > APART_DEG))

    first = np.searchsorted(owners[order], owners[order])
    last = np.searchsorted(owners[order], owners[order], side="right") - 1
    joined_at_seam = (starts[first] + 360 - reach[last] <= APART_DEG) & (lobe[first] != lobe[last])
    beyond = joined_at_seam & (lobe == lobe[first])
    lobe = np.unique(np.where(beyond, lobe[last], lobe), return_inverse=True)[1]
    original = np.argsort(order)
    return lobe[original], beyond[original]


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
