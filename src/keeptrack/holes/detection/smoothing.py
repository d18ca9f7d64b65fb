"""Moving averages over a window of the same size everywhere on the sphere, on any rectilinear grid.

The window slides, taking in what it reaches and dropping what it leaves, so its size costs nothing.
"""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.sphere.grid import Grid


def smooth(values: np.ndarray, grid: Grid, reach_deg: float, times: int = 1) -> np.ndarray:
    """The mean, by area, of what is observed within `reach_deg` north, south, east and west.

    Values must be finite or NaN, and NaN stays NaN.
    """
    means = np.array(values, np.float32, order="C")
    if reach_deg == 0:
        return means
    three_turns = np.concatenate([grid.lon_edges[:-1] - 360, grid.lon_edges[:-1], grid.lon_edges + 360])
    reaches, sines = lon_reaches(grid, reach_deg), np.sin(np.radians(grid.lat_edges))
    souths = np.sin(np.radians(np.maximum(grid.lat - reach_deg, -90))).clip(sines[0], sines[-1])
    norths = np.sin(np.radians(np.minimum(grid.lat + reach_deg, 90))).clip(sines[0], sines[-1])
    sums, weights = np.empty_like(means), np.empty_like(means)
    for _ in range(times):
        _slide_along_rows(
            sums, weights, means, grid.lon, three_turns, reaches, *np.zeros((2, len(three_turns)))
        )
        _slide_along_columns(means, sums, weights, sines, souths, norths, *np.zeros((2, len(grid.lon))))
    return means


def lon_reaches(grid: Grid, reach_deg: float) -> np.ndarray:
    """For each row, the degrees of longitude that make this distance, up to half a turn."""
    return np.minimum(reach_deg / np.cos(np.radians(grid.lat)), 180)


@kernel
def _slide_along_rows(
    sums: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    lon: np.ndarray,
    edges: np.ndarray,
    reaches: np.ndarray,
    line: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Per degree of each window: the sum of what is observed in it, and the width of that.

    `edges`, `line` and `seen` span three turns.
    """
    columns, one = np.uint64(len(lon)), np.uint64(1)  # Unsigned indices need no test for counting back.
    for row in range(len(values)):
        for turn in (np.uint64(0), columns, columns + columns):
            for column in range(columns):
                value = values[row, column]
                line[turn + column] = 0 if np.isnan(value) else value
                seen[turn + column] = not np.isnan(value)
        reach, per_degree = reaches[row], 0.5 / reaches[row]
        back = columns
        while edges[back] > lon[0] - reach:
            back -= one
        front = back
        total = weight = 0.0  # Of the columns from `back` up to `front`.
        for column in range(columns):
            while edges[front + one] < lon[column] + reach:
                width = edges[front + one] - edges[front]
                total, weight = total + line[front] * width, weight + seen[front] * width
                front += one
            while edges[back + one] < lon[column] - reach:
                width = edges[back + one] - edges[back]
                total, weight = total - line[back] * width, weight - seen[back] * width
                back += one
            more, less = lon[column] + reach - edges[front], lon[column] - reach - edges[back]
            sums[row, column] = (total + more * line[front] - less * line[back]) * per_degree
            weights[row, column] = (weight + more * seen[front] - less * seen[back]) * per_degree


@kernel
def _slide_along_columns(
    means: np.ndarray,
    sums: np.ndarray,
    weights: np.ndarray,
    sines: np.ndarray,
    souths: np.ndarray,
    norths: np.ndarray,
    total: np.ndarray,
    weight: np.ndarray,
) -> None:
    """Replace what is not NaN in `means`. Latitudes of edges and of the windows' ends are given as sines."""
    back = front = 0
    for row in range(len(means)):
        while sines[front + 1] < norths[row] or sines[back + 1] < souths[row]:
            if sines[front + 1] < norths[row]:
                passed, height = front, sines[front + 1] - sines[front]
                front += 1
            else:
                passed, height = back, sines[back] - sines[back + 1]
                back += 1
            for column in range(len(total)):
                total[column] += height * sums[passed, column]
                weight[column] += height * weights[passed, column]
        more, less = norths[row] - sines[front], souths[row] - sines[back]
        for column in range(len(total)):
            whole = total[column] + more * sums[front, column] - less * sums[back, column]
            share = weight[column] + more * weights[front, column] - less * weights[back, column]
            means[row, column] = np.nan if np.isnan(means[row, column]) else whole / share
