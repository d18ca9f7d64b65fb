"""Numbers that stand for what was not seen, as many programs write them."""

import numpy as np

from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import cosine_between

_LARGER_THAN_HOLES = 0.4  # Of a map's pixels.
_LEVELS_OF_A_DRAWING = 10


def without_blank_patches(brightness: np.ndarray, scale: str | None) -> np.ndarray:
    """Maps with NaN for solid patches of exact zeros, or of a negative number such as −999.

    No part of the Sun is that dark, or that even. On a logarithmic scale, though, the deepest holes may be
    clipped, so there the patch must be vast, or be cut off from what surrounds it.
    """
    least = np.fmin.reduce(brightness, axis=(1, 2))
    frames = np.flatnonzero(least <= 0)
    if not len(frames):
        return brightness
    maps = brightness.astype(np.result_type(brightness, np.float32))
    for frame in frames:
        for value in {0, least[frame]}:
            equal = brightness[frame] == value
            blank = solid(equal) | equal.all(axis=0)
            if scale == "linear" or value == -np.inf or _is_vast(blank, maps[frame]):
                maps[frame][blank] = np.nan
            elif blank.any():
                maps[frame][_cut_off(blank, maps[frame])] = np.nan
    return maps


def _is_vast(blank: np.ndarray, values: np.ndarray) -> bool:
    """In a drawing of log brightness, though, the quiet Sun may be 0 and the holes below it."""
    if blank.mean() < _LARGER_THAN_HOLES:
        return False
    others = values[~blank]
    return not (others < values[blank][0]).any() or len(np.unique(others)) > _LEVELS_OF_A_DRAWING


def _cut_off(patches: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The patches whose edge is a step most of the way to the quiet Sun. A clipped hole darkens slowly."""
    from scipy import ndimage

    others = ~patches & np.isfinite(values)
    levels = np.unique(values[others])
    if len(levels) <= _LEVELS_OF_A_DRAWING:
        return np.zeros_like(patches)
    value = values[patches][0]
    least_step = max(abs(np.median(values[others]) - value) / 2, 2 * np.diff(levels).min())
    labels, count = ndimage.label(patches)
    rims = ndimage.maximum_filter(labels, 3)[others]
    is_steep = np.abs(values[others] - value) > least_step
    votes = np.bincount(rims, np.where(is_steep, 1, -1), count + 1)
    return patches & (votes > 0)[labels]


def solid(marked: np.ndarray) -> np.ndarray:
    """The marked pixels that lie in a marked square of three by three, or beside one."""
    cores = ~_widened(~marked)
    return marked & _widened(_widened(cores))


def _widened(marked: np.ndarray) -> np.ndarray:
    taller = marked.copy()
    taller[..., 1:, :] |= marked[..., :-1, :]
    taller[..., :-1, :] |= marked[..., 1:, :]
    wider = taller.copy()
    wider[..., 1:] |= taller[..., :-1]
    wider[..., :-1] |= taller[..., 1:]
    return wider


def near_side(maps: np.ndarray, layout: Layout, centres: np.ndarray, view_deg: float) -> np.ndarray:
    """Floating-point maps without the side that faces away from `centres`, a latitude and longitude for each.

    Detectors stop short of the limb, each at its own angle, and few say where. So beyond `view_deg` a hole is
    believed, but a zero is not.
    """
    seen = np.empty_like(maps)
    for frame, (lat, lon) in enumerate(centres):
        cosine = cosine_between(lat, lon, layout.lat[:, None], layout.lon)
        doubtful = (cosine < np.cos(np.radians(view_deg))) & (maps[frame] == 0)
        seen[frame] = np.where(doubtful | (cosine < 0), np.nan, maps[frame])
    return seen
