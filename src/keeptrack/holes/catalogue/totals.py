"""The table of totals: a row for each map."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.classes import HoleClass
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.catalogue.tables import Columns, frames_table
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

SLICE_DEG = 15.0
"""The width of the slice round the central meridian that empirical forecasts of the solar wind use."""

_LEAST_SLICE_OBSERVED = 0.5


def totals_table(stretch: Stretch) -> pd.DataFrame:
    maps, grid = stretch.maps(np.array(stretch.span, int)), stretch.database.header.layout.grid
    frames = frames_table(stretch)
    north_heights = np.diff(np.sin(np.radians(grid.lat_edges)).clip(0))
    north_areas = np.add.reduceat(
        _widths(maps.runs, grid) * north_heights[maps.runs[:, 0]], maps.run_starts[:-1]
    )
    north_areas = np.minimum(north_areas, maps.table["area_sr"])

    columns = {name: frames[name].to_numpy() for name in ("frame", "time")}
    columns["n_holes"] = _by_map(stretch, np.ones(len(stretch.sightings))).astype(int)
    columns["observed_fraction"] = _observed_fractions(maps, grid)
    columns |= _areas(stretch, north_areas)
    columns |= _open_fluxes(stretch, north_areas, frames["magnetogram"].notna().to_numpy())
    return pd.DataFrame(columns | _meridian_fractions(maps, grid))


def _by_map(stretch: Stretch, values: np.ndarray) -> np.ndarray:
    """The sum over each map's sightings."""
    return np.bincount(stretch.sightings["frame"] - stretch.span.start, values, len(stretch.span)).astype(
        float
    )


def _divided(stretch: Stretch, name: str, whole: np.ndarray, north: np.ndarray) -> Columns:
    """A quantity of each sighting, summed for each map: in all, and by hemisphere, polarity and class."""
    polarity, hole_class = stretch.sightings["polarity"], stretch.sightings["hole_class"]
    parts = {"north": north, "south": whole - north}
    parts |= {"positive": whole * (polarity > 0), "negative": whole * (polarity < 0)}
    parts |= {kind.name.lower(): whole * (hole_class == kind) for kind in HoleClass}
    sums = {f"{part}_{name}": _by_map(stretch, values) for part, values in parts.items()}
    return {name: _by_map(stretch, whole)} | sums


def _areas(stretch: Stretch, north_areas: np.ndarray) -> Columns:
    sightings = stretch.sightings
    columns = _divided(stretch, "area_sr", sightings["area_sr"], stretch.groups.total(north_areas))
    without_polarity = (columns["area_sr"] > 0) & (_by_map(stretch, sightings["polarity"] != 0) == 0)
    for name in ("positive_area_sr", "negative_area_sr"):
        columns[name][without_polarity] = np.nan
    return columns


def _open_fluxes(stretch: Stretch, north_areas: np.ndarray, has_magnetogram: np.ndarray) -> Columns:
    net = stretch.groups.total(stretch.regions["net_flux_mx"])
    north = np.sign(net) * stretch.groups.total(_north_fluxes(stretch.regions, north_areas))
    columns = _divided(stretch, "open_flux_mx", np.nan_to_num(np.abs(net)), np.nan_to_num(north))
    has_holes = _by_map(stretch, np.ones(len(net))) > 0
    known = np.where(has_holes, _by_map(stretch, ~np.isnan(net)) > 0, has_magnetogram)
    return {name: np.where(known, values, np.nan) for name, values in columns.items()}


def _observed_fractions(maps: Regions, grid: Grid) -> np.ndarray:
    heights, count = np.diff(np.sin(np.radians(grid.lat_edges))), len(maps.days)
    place = np.arange(count).repeat(np.diff(maps.unseen_starts))
    unseen_sr = np.bincount(place, _widths(maps.unseen, grid) * heights[maps.unseen[:, 0]], count)
    return (heights.sum() / 2 - unseen_sr / (4 * np.pi)).round(12).clip(0, 1)


def _north_fluxes(regions: np.ndarray, north_areas: np.ndarray) -> np.ndarray:
    """Format 1 did not store them, so there a region's flux is divided as its area is."""
    by_area = regions["net_flux_mx"] * north_areas / regions["area_sr"]
    return np.where(np.isnan(regions["north_flux_mx"]), by_area, regions["north_flux_mx"])


def _widths(runs: np.ndarray, grid: Grid) -> np.ndarray:
    edges = np.radians(grid.lon_edges)
    return edges[runs[:, 2]] - edges[runs[:, 1]]


def _meridian_fractions(maps: Regions, grid: Grid) -> Columns:
    """The share of the observed slice that is hole: on the sphere, and on the disk that Earth sees."""
    heights = np.diff(np.sin(np.radians(grid.lat_edges)))
    slant = np.cos(np.radians(grid.lat - sun.earth_lat(maps.days)[:, None])).clip(0)
    holes = _slice_widths(maps.runs, maps.run_starts[maps.region_starts], maps.days, grid)
    observed = SLICE_DEG - _slice_widths(maps.unseen, maps.unseen_starts, maps.days, grid)
    on_disk = heights * slant
    enough = (observed * on_disk).sum(axis=1) >= _LEAST_SLICE_OBSERVED * SLICE_DEG * on_disk.sum(axis=1)
    return {
        name: (holes * weights).sum(axis=1) / np.where(enough, (observed * weights).sum(axis=1), np.nan)
        for name, weights in (("meridian_fraction", heights), ("meridian_disk_fraction", on_disk))
    }


def _slice_widths(runs: np.ndarray, map_starts: np.ndarray, days: np.ndarray, grid: Grid) -> np.ndarray:
    """How many degrees of the slice the runs cover, as (map, row)."""
    first_edge, counts = grid.lon_edges[0], np.diff(map_starts)
    slice_start = ((sun.earth_lon(days) - SLICE_DEG / 2 - first_edge) % 360 + first_edge).repeat(counts)
    start, stop = grid.lon_edges[runs[:, 1]] - slice_start, grid.lon_edges[runs[:, 2]] - slice_start
    near = np.flatnonzero(((start < SLICE_DEG) & (stop > 0)) | (start < SLICE_DEG - 360))
    start, stop = start[near], stop[near]
    widths = stop.clip(0, SLICE_DEG) - start.clip(0, SLICE_DEG)
    widths += (stop + 360).clip(0, SLICE_DEG) - (start + 360).clip(0, SLICE_DEG)  # The part past the seam.
    rows = len(grid.lat)
    cells = (np.searchsorted(map_starts, near, side="right") - 1) * rows + runs[near, 0]
    return np.bincount(cells, widths, len(days) * rows).reshape(-1, rows)
