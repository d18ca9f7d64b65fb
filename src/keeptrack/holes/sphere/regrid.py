"""Moving maps from one rectilinear grid to another."""

import numpy as np

from keeptrack.holes.sphere.grid import Grid, Layout

_NUDGE_DEG = 1e-6  # Settles centres that fall on an edge the same way in every column.
_LEAST_OBSERVED = 0.5 - 1e-9  # Half a cell, however it is rounded.


def whole_sun(columns: int, rows: int) -> Layout:
    """Cells of equal size in latitude and longitude that cover the sphere."""
    return Layout((np.arange(rows) + 0.5) * 180 / rows - 90, (np.arange(columns) + 0.5) * 360 / columns)


def nearest(values: np.ndarray, source: Layout, target: Layout, shift_deg: float = 0.0) -> np.ndarray:
    """Floating-point maps on `target`: each pixel takes the value under its centre, or NaN.

    `shift_deg` is added to the source's longitudes.
    """
    rows, columns = cells_under(source, target.lat, target.lon - shift_deg)
    moved = values.take(rows, axis=-2).take(columns, axis=-1)
    moved[..., rows < 0, :] = np.nan
    moved[..., columns < 0] = np.nan
    return moved


def cells_under(layout: Layout, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The layout's row at each latitude and column at each longitude; −1 where it has none."""
    grid = layout.grid
    row = np.searchsorted(grid.lat_edges[1:-1], lat + _NUDGE_DEG)
    covered = (lat >= grid.lat_edges[0]) & (lat <= grid.lat_edges[-1])
    west = grid.lon_edges[0]
    column = np.searchsorted(grid.lon_edges[1:-1], (lon + _NUDGE_DEG - west) % 360 + west)
    return np.where(covered, layout.rows[row], -1), layout.columns[column]


def area_average(values: np.ndarray, source: Grid, target: Grid, shift_deg: float = 0.0) -> np.ndarray:
    """One map's mean over the observed part of each cell of `target`; NaN where that is under half."""
    observed = np.isfinite(values)
    sums = np.stack([np.where(observed, values, 0), observed])
    source_sines, target_sines = (np.sin(np.radians(grid.lat_edges)) for grid in (source, target))
    sums = _rebin(sums.swapaxes(1, 2), source_sines, target_sines).swapaxes(1, 2)

    # Two turns of the source cover the target wherever either of them starts.
    edges = source.lon_edges + shift_deg
    edges = edges - 360 * np.ceil((edges[0] - target.lon_edges[0]) / 360)
    total, share = _rebin(np.tile(sums, 2), np.concatenate([edges, edges[1:] + 360]), target.lon_edges)
    return np.divide(total, share, out=np.full(target.shape, np.nan), where=share > _LEAST_OBSERVED)


def _rebin(values: np.ndarray, edges: np.ndarray, new_edges: np.ndarray) -> np.ndarray:
    """Means along the last axis between `new_edges`, counting zero beyond `edges`."""
    cuts = np.union1d(new_edges, edges[(edges > new_edges[0]) & (edges < new_edges[-1])])
    starts = cuts[:-1]
    lengths = np.diff(cuts) * ((starts >= edges[0]) & (starts < edges[-1]))
    pieces = values.take(np.searchsorted(edges[1:-1], starts, side="right"), axis=-1) * lengths
    return np.add.reduceat(pieces, np.searchsorted(cuts, new_edges[:-1]), axis=-1) / np.diff(new_edges)
