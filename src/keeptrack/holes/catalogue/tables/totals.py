"""The table of totals: a row for each map."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.tables.frames import frames_table
from keeptrack.holes.catalogue.tables.sightings import SIGHTING, as_regions, sightings_of
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.priors import EXTENSION_LAT_DEG
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

SLICE_DEG = 15.0
"""The width of the slice round the central meridian that empirical forecasts of the solar wind use."""

_LEAST_SLICE_OBSERVED = 0.5


def totals_table(maps: MapRange) -> pd.DataFrame:
    shapes, grid = maps.shapes(maps.span.start, maps.span.stop), maps.layout.grid
    frames, holes = frames_table(maps).set_index("frame"), _holes(shapes, grid)
    counts = holes.groupby("frame")[["id", "net_flux_mx"]].count().reindex(frames.index, fill_value=0)

    areas = _divided(holes, holes["area_sr"], holes["north_area_sr"]).reindex(frames.index, fill_value=0.0)
    has_no_polarity = (areas[""] > 0) & (areas["positive_"] + areas["negative_"] == 0)
    areas.loc[has_no_polarity, ["positive_", "negative_"]] = np.nan

    flux, north_flux = holes["net_flux_mx"].abs(), np.sign(holes["net_flux_mx"]) * holes["north_flux_mx"]
    fluxes = _divided(holes, flux, north_flux).reindex(frames.index, fill_value=0.0)
    has_field = np.where(counts["id"] > 0, counts["net_flux_mx"] > 0, frames["magnetogram"].notna())
    fluxes.loc[~has_field] = np.nan

    first = frames[["time"]].assign(n_holes=counts["id"], observed_fraction=_observed_fractions(shapes, grid))
    totals = pd.concat([first, areas.add_suffix("area_sr"), fluxes.add_suffix("open_flux_mx")], axis=1)
    return totals.assign(**_meridian_fractions(shapes, grid)).reset_index()


def row_heights(grid: Grid, south: float = -90, north: float = 90) -> np.ndarray:
    """The area of each row that lies between two latitudes, in steradians for a radian of longitude."""
    return np.diff(np.sin(np.radians(grid.lat_edges.clip(south, north))))


def _holes(shapes: Regions, grid: Grid) -> pd.DataFrame:
    """Sightings, with their flux, the parts that lie north, and the share of each that is a cap."""
    regions = as_regions(shapes.table)

    def area_between(south: float, north: float) -> np.ndarray:
        of_runs = _widths(shapes.runs, grid) * row_heights(grid, south, north)[shapes.runs[:, 0]]
        return np.minimum(np.add.reduceat(of_runs, shapes.run_starts[:-1]), regions["area_sr"])

    north_area, low_area = area_between(0, 90), area_between(-EXTENSION_LAT_DEG, EXTENSION_LAT_DEG)
    # Where the northern flux is unknown, the flux is divided as the area is.
    north_flux = regions["north_flux_mx"].fillna(regions["net_flux_mx"] * north_area / regions["area_sr"])
    parts = regions.assign(north_area_sr=north_area, low_area_sr=low_area, north_flux_mx=north_flux)
    sums = parts.groupby(SIGHTING)[["north_area_sr", "low_area_sr", "net_flux_mx", "north_flux_mx"]]
    holes = sightings_of(regions).join(sums.sum(min_count=1), on=SIGHTING)
    return holes.assign(cap_share=holes["polar"] * (1 - holes["low_area_sr"] / holes["area_sr"]).clip(0))


def _divided(holes: pd.DataFrame, whole: pd.Series, north: pd.Series) -> pd.DataFrame:
    """A quantity of each hole, summed for each map: in all, and by hemisphere, polarity and class."""
    is_isolated = holes["hole_class"] == "isolated"
    parts = {
        "": whole,
        "north_": north,
        "south_": whole - north,
        "positive_": whole * (holes["polarity"] > 0),
        "negative_": whole * (holes["polarity"] < 0),
        "polar_cap_": whole * holes["cap_share"],
        "extension_": whole * (1 - holes["cap_share"]) * ~is_isolated,
        "isolated_": whole * is_isolated,
    }
    return pd.DataFrame(parts).groupby(holes["frame"]).sum()


def _observed_fractions(shapes: Regions, grid: Grid) -> np.ndarray:
    heights, count = row_heights(grid), len(shapes.days)
    place = np.arange(count).repeat(np.diff(shapes.unseen_starts))
    unseen_sr = np.bincount(place, _widths(shapes.unseen, grid) * heights[shapes.unseen[:, 0]], count)
    return (heights.sum() / 2 - unseen_sr / (4 * np.pi)).round(12).clip(0, 1)


def _widths(runs: np.ndarray, grid: Grid) -> np.ndarray:
    edges = np.radians(grid.lon_edges)
    return edges[runs[:, 2]] - edges[runs[:, 1]]


def _meridian_fractions(shapes: Regions, grid: Grid) -> dict[str, np.ndarray]:
    """The share of the observed slice that is hole: on the sphere, and on the disk that Earth sees."""
    heights = row_heights(grid)
    slant = np.cos(np.radians(grid.lat - sun.earth_lat(shapes.days)[:, None])).clip(0)
    holes = _slice_widths(shapes.runs, shapes.run_starts[shapes.region_starts], shapes.days, grid)
    observed = SLICE_DEG - _slice_widths(shapes.unseen, shapes.unseen_starts, shapes.days, grid)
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
