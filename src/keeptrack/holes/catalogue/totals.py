"""The table of totals: a row for each map."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.classes import HoleClass
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.catalogue.tables import frames_table
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

SLICE_DEG = 15.0
"""The width of the slice round the central meridian that empirical forecasts of the solar wind use."""

_LEAST_SLICE_OBSERVED = 0.5


def totals_table(stretch: Stretch) -> pd.DataFrame:
    maps, grid = stretch.maps(np.array(stretch.span, int)), stretch.database.header.layout.grid
    sightings, groups, frames = stretch.sightings, stretch.groups, frames_table(stretch)
    sines = np.sin(np.radians(grid.lat_edges))
    heights, north_heights = np.diff(sines), np.diff(sines.clip(0))
    widths = _widths(maps.runs, grid) * north_heights[maps.runs[:, 0]]
    north_areas = np.add.reduceat(widths, maps.run_starts[:-1])
    north_area = groups.total(north_areas)
    net_flux = groups.total(maps.table["net_flux_mx"])
    north_flux = np.sign(net_flux) * groups.total(_north_fluxes(maps.table, north_areas))

    place, count = np.searchsorted(frames["frame"], sightings["frame"]), len(frames)

    def by_map(values: np.ndarray) -> np.ndarray:
        return np.bincount(place, values, count).astype(float)

    polarity = sightings["polarity"]
    parts = {"positive": polarity > 0, "negative": polarity < 0}
    parts |= {kind.name.lower(): sightings["hole_class"] == kind for kind in HoleClass}

    def divided(whole: np.ndarray, north: np.ndarray) -> dict[str, np.ndarray]:
        hemispheres = {"": whole, "north_": north, "south_": whole - north}
        shares = hemispheres | {f"{name}_": whole * chosen for name, chosen in parts.items()}
        return {prefix: by_map(values) for prefix, values in shares.items()}

    holes, known = by_map(np.ones(len(place))), ~np.isnan(net_flux)
    unseen = _widths(maps.unseen, grid) * heights[maps.unseen[:, 0]]
    unseen_sr = np.bincount(np.arange(count).repeat(np.diff(maps.unseen_starts)), unseen, count)
    columns = {
        "frame": frames["frame"].to_numpy(),
        "time": frames["time"].to_numpy(),
        "n_holes": holes.astype(int),
    }
    columns["observed_fraction"] = (heights.sum() / 2 - unseen_sr / (4 * np.pi)).round(12).clip(0, 1)

    areas = divided(sightings["area_sr"], np.minimum(north_area, sightings["area_sr"]))
    unsigned = (holes > 0) & (by_map(polarity != 0) == 0)
    areas["positive_"][unsigned] = areas["negative_"][unsigned] = np.nan
    columns |= {f"{prefix}area_sr": values for prefix, values in areas.items()}

    has_field = np.where(holes > 0, by_map(known) > 0, frames["magnetogram"].notna())
    fluxes = divided(np.where(known, np.abs(net_flux), 0), np.where(known, north_flux, 0))
    columns |= {
        f"{prefix}open_flux_mx": np.where(has_field, values, np.nan) for prefix, values in fluxes.items()
    }
    return pd.DataFrame(columns | _meridian_fractions(maps, grid))


def _north_fluxes(regions: np.ndarray, north_areas: np.ndarray) -> np.ndarray:
    """Format 1 did not store them, so there a region's flux is divided as its area is."""
    by_area = regions["net_flux_mx"] * np.minimum(north_areas / regions["area_sr"], 1)
    return np.where(np.isnan(regions["north_flux_mx"]), by_area, regions["north_flux_mx"])


def _widths(runs: np.ndarray, grid: Grid) -> np.ndarray:
    edges = np.radians(grid.lon_edges)
    return edges[runs[:, 2]] - edges[runs[:, 1]]


def _meridian_fractions(maps: Regions, grid: Grid) -> dict[str, np.ndarray]:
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
