"""Moving averages over a window of the same size everywhere on the sphere, on any rectilinear grid."""

import numpy as np

from keeptrack.holes.sphere.grid import Grid


def smooth(values: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    """The mean, by area, of what is observed within `reach_deg` north, south, east and west.

    NaN stays NaN. Running sums make the cost independent of the window's size.
    """
    if reach_deg == 0:
        return values
    observed = ~np.isnan(values)
    # Values ride in the real part and their weights in the imaginary part, so one pass sums both.
    sums = np.where(observed, values + 1j, 0)
    sums = _along_meridians(_along_parallels(sums, grid, reach_deg), grid, reach_deg)
    return np.divide(sums.real, sums.imag, out=np.full(grid.shape, np.nan), where=observed)


def _along_parallels(values: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    edges = grid.lon_edges
    running = np.pad(np.cumsum(values * np.diff(edges), axis=1), ((0, 0), (1, 0)))
    three_turns = np.concatenate([edges[:-1] - 360, edges[:-1], edges + 360])
    reaches = np.minimum(reach_deg / np.cos(np.radians(grid.lat)), 180)
    means = np.empty_like(values)
    for row, (sums, reach) in enumerate(zip(running, reaches, strict=True)):
        sums = np.concatenate([sums[:-1] - sums[-1], sums[:-1], sums + sums[-1]])
        east, west = (np.interp(grid.lon + side, three_turns, sums) for side in (reach, -reach))
        means[row] = (east - west) / (2 * reach)
    return means


def _along_meridians(values: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    edges = np.sin(np.radians(grid.lat_edges))
    running = np.pad(np.cumsum(values * np.diff(edges)[:, None], axis=0), ((1, 0), (0, 0)))

    def sum_south_of(lat: np.ndarray) -> np.ndarray:
        sine = np.sin(np.radians(lat.clip(grid.lat_edges[0], grid.lat_edges[-1])))
        row = np.searchsorted(edges[1:-1], sine)
        return running[row] + values[row] * (sine - edges[row])[:, None]

    return sum_south_of(grid.lat + reach_deg) - sum_south_of(grid.lat - reach_deg)
