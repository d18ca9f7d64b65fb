"""Zeros that stand for what was not seen, as many programs write them."""

import numpy as np

from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import cosine_between

_LARGER_THAN_A_HOLE = 0.25  # Of a map's pixels.


def without_blank_patches(brightness: np.ndarray, scale: str | None) -> np.ndarray:
    """Maps in which solid patches of exact zeros are NaN. No part of the Sun is that dark, or that even.

    On a logarithmic scale the deepest holes may be clipped to zero, so there the patch must be vast.
    """
    zero = brightness == 0
    frames = np.flatnonzero(zero.any(axis=(1, 2)))
    if not len(frames):
        return brightness
    maps = brightness.astype(np.result_type(brightness, np.float32))
    for frame in frames:
        blank = solid(zero[frame]) | zero[frame].all(axis=0)
        vast = blank.mean() > _LARGER_THAN_A_HOLE and not _is_flat_or_darker(maps[frame][~blank])
        if scale == "linear" or vast:
            maps[frame][blank] = np.nan
    return maps


def _is_flat_or_darker(others: np.ndarray) -> bool:
    """Whether zero is rather the level of the quiet Sun, as it is in a drawing of log brightness."""
    return bool((others < 0).any() and len(np.unique(others)) < 10)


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
