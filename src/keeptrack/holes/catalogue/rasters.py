"""Stored runs as pixels again."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.observations import pixels_of, run_lengths
from keeptrack.holes.sphere.grid import DIMS, Grid, Layout
from keeptrack.holes.sphere.regrid import cells_under

if TYPE_CHECKING:
    import xarray as xr

_EAGER_PIXELS = 8_000_000


def paint_labels(regions: Regions, grid: Grid) -> np.ndarray:
    """IDs as (time, lat, lon) on the ordered grid."""
    ids = regions.table["id"].astype(np.int32).repeat(np.diff(regions.run_starts))
    return _paint(regions.runs, regions.run_starts[regions.region_starts], ids, grid)


def paint_observed(regions: Regions, grid: Grid) -> np.ndarray:
    return ~_paint(regions.unseen, regions.unseen_starts, np.ones(len(regions.unseen), bool), grid)


_KINDS = {
    "labels": (paint_labels, np.int32, "coronal hole ID, or 0 for none"),
    "observed": (paint_observed, np.bool_, "whether the pixel was observed"),
}


def stack(maps: MapRange, name: str, target: Layout | None = None) -> "xr.DataArray":
    """`labels` or `observed`, in the input's own layout or in `target`."""
    import xarray as xr

    from keeptrack._util.lazy import lazy_frames

    painter, dtype, long_name = _KINDS[name]
    layout = target or maps.layout
    with maps.reading() as database:
        order = np.argsort(queries.places_in_input(database, maps.span), kind="stable")
    shape = (len(order), len(layout.lat), len(layout.lon))
    data = lazy_frames(partial(_read, maps, painter, target, maps.span.start + order), shape, dtype)
    coordinates = _coordinates(layout, maps.times[order])
    array = xr.DataArray(xr.Variable(DIMS, data, {"long_name": long_name}), coordinates, name=name)
    if array.size <= _EAGER_PIXELS:
        array.load()
    return array.transpose(*layout.dims)


def synoptic_map(share: np.ndarray, layout: Layout, time: np.datetime64) -> "xr.DataArray":
    """The remembered Sun on the input's own latitudes and longitudes."""
    import xarray as xr

    attributes = {"long_name": "share that is coronal hole"}
    return xr.DataArray(layout.from_grid(share), _coordinates(layout, time), DIMS[1:], "synoptic", attributes)


def _coordinates(layout: Layout, time: np.ndarray | np.datetime64) -> dict[str, Any]:
    return {
        "time": time,
        "lat": ("lat", layout.lat, {"units": "degrees_north", "long_name": "heliographic latitude"}),
        "lon": ("lon", layout.lon, {"units": "degrees_east", "long_name": "Carrington longitude"}),
    }


def _read(
    maps: MapRange,
    painter: Callable[[Regions, Grid], np.ndarray],
    target: Layout | None,
    frames: np.ndarray,
    picks: np.ndarray,
) -> np.ndarray:
    layout = maps.layout
    parts = []
    for some in np.split(frames[picks], np.flatnonzero(np.diff(frames[picks]) != 1) + 1):
        with maps.reading() as database:
            shapes = database.regions(int(some[0]), int(some[-1]) + 1)
        painted = layout.from_grid(painter(shapes, layout.grid))
        if target is not None:
            painted = sampled(painted, layout, target.lat[:, None], target.lon)
        parts.append(painted)
    return np.concatenate(parts)


def sampled(maps: np.ndarray, layout: Layout, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The values of maps in this layout at these points, and 0 where the maps do not reach."""
    rows, columns = cells_under(layout, lat, lon)
    return maps[..., rows, columns] * ((rows >= 0) & (columns >= 0))


def pixels_at(grid: Grid, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row of each latitude, and the column of each longitude."""
    edges = grid.lon_edges
    rows = np.searchsorted(grid.lat_edges[1:-1], lat)
    return rows, np.searchsorted(edges[1:-1], (lon - edges[0]) % 360 + edges[0])


def _paint(runs: np.ndarray, map_starts: np.ndarray, values: np.ndarray, grid: Grid) -> np.ndarray:
    rows, columns = grid.shape
    maps = np.zeros((len(map_starts) - 1, rows, columns), values.dtype)
    stacked = runs.astype(np.int64)  # As if the maps were one, each below the last.
    stacked[:, 0] += rows * np.arange(len(maps)).repeat(np.diff(map_starts))
    maps.reshape(-1)[pixels_of(stacked, columns)] = values.repeat(run_lengths(runs))
    return maps


def hull(regions: Regions, key: int, grid: Grid) -> np.ndarray:
    from keeptrack.holes.regions.geometry import Geometry, longitude_span
    from keeptrack.holes.regions.outline import convex_hull

    runs = runs_where(regions, regions.table["region"] == key)
    first_column, width_deg = longitude_span(runs, grid.lon_edges)
    if width_deg == 360:
        return np.zeros((0, 2))
    return convex_hull(runs, first_column, Geometry.of(grid))


def runs_where(regions: Regions, chosen: np.ndarray) -> np.ndarray:
    """The runs of the regions for which `chosen` is true."""
    return regions.runs[chosen.repeat(np.diff(regions.run_starts))]
