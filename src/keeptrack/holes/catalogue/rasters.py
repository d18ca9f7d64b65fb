"""Stored runs as pixels and outlines again."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import DIMS, Grid

if TYPE_CHECKING:
    import xarray as xr

    from keeptrack.holes.catalogue.view import Catalogue

_EAGER_PIXELS = 8_000_000
_KINDS = {
    "labels": (np.int32, "coronal hole ID, or 0 for none"),
    "observed": (np.bool_, "whether the pixel was observed"),
}


def stack(catalogue: "Catalogue", name: str) -> "xr.DataArray":
    import xarray as xr

    from keeptrack._util.lazy import lazy_frames

    span, layout, (dtype, long_name) = catalogue.span, catalogue.layout, _KINDS[name]
    order = np.argsort(queries.places_in_input(catalogue.database, span), kind="stable")
    shape = (len(span), len(layout.lat), len(layout.lon))
    data = lazy_frames(partial(_read, catalogue, name, span.start + order), shape, dtype)
    coordinates = {
        "time": catalogue.times[order],
        "lat": ("lat", layout.lat, {"units": "degrees_north", "long_name": "heliographic latitude"}),
        "lon": ("lon", layout.lon, {"units": "degrees_east", "long_name": "Carrington longitude"}),
    }
    maps = xr.DataArray(xr.Variable(DIMS, data, {"long_name": long_name}), coordinates, name=name)
    return (maps.load() if maps.size <= _EAGER_PIXELS else maps).transpose(*layout.dims)


def _read(catalogue: "Catalogue", name: str, frames: np.ndarray, picks: np.ndarray) -> np.ndarray:
    stretches = np.split(frames[picks], np.flatnonzero(np.diff(frames[picks]) != 1) + 1)
    painter = paint_labels if name == "labels" else paint_observed
    shapes = (catalogue.shapes(int(stretch[0]), int(stretch[-1]) + 1) for stretch in stretches)
    return catalogue.layout.from_grid(
        np.concatenate([painter(some, catalogue.layout.grid) for some in shapes])
    )


def paint_labels(regions: Regions, grid: Grid) -> np.ndarray:
    """IDs as (time, lat, lon) on the ordered grid."""
    ids = regions.table["id"].repeat(np.diff(regions.run_starts))
    return _paint(regions.runs, regions.run_starts[regions.region_starts], ids, grid, np.int32)


def paint_observed(regions: Regions, grid: Grid) -> np.ndarray:
    return ~_paint(regions.unseen, regions.unseen_starts, np.ones(len(regions.unseen), bool), grid, np.bool_)


def _paint(
    runs: np.ndarray, frame_starts: np.ndarray, values: np.ndarray, grid: Grid, dtype: type
) -> np.ndarray:
    maps: np.ndarray = np.zeros((len(frame_starts) - 1, *grid.shape), dtype)
    frames, lengths = np.arange(len(maps)).repeat(np.diff(frame_starts)), runs[:, 2] - runs[:, 1]
    firsts = np.ravel_multi_index((frames, runs[:, 0], runs[:, 1]), maps.shape)
    pixels = (firsts - (np.cumsum(lengths) - lengths)).repeat(lengths) + np.arange(lengths.sum())
    maps.reshape(-1)[pixels] = values.repeat(lengths)
    return maps


def hull(regions: Regions, key: int, grid: Grid) -> np.ndarray:
    from keeptrack.holes.regions.geometry import Geometry, longitude_span
    from keeptrack.holes.regions.outline import convex_hull

    index = key - regions.table["region"][0]
    runs = regions.runs[regions.run_starts[index] : regions.run_starts[index + 1]]
    first_column, width_deg = longitude_span(runs, grid.lon_edges)
    return np.zeros((0, 2)) if width_deg == 360 else convex_hull(runs, first_column, Geometry.of(grid))
