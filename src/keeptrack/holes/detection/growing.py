"""Two-threshold region growing in one map of EUV brightness."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.detection.depth import DEEPEST, depths
from keeptrack.holes.detection.levels import log_brightness, without_limb_brightening
from keeptrack.holes.detection.morphology import close, grow
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.detection.window import Window
from keeptrack.holes.sphere.grid import Grid

MAX_DEPTH = 15.0
"""Reported depths are clipped to this many spreads either way."""

_HOLE, _LOOSER, _TIGHTER = np.uint8(1), np.uint8(2), np.uint8(4)


class Detection(NamedTuple):
    """One map's holes. All but `mask` are known only if details were asked for."""

    mask: np.ndarray
    """1 in holes, 0 elsewhere and NaN where unobserved."""
    depth: np.ndarray | None = None
    """Spreads below the quiet Sun around each pixel; NaN where unobserved."""
    spread: float = np.nan
    """Natural-log units in a spread; NaN on a logarithmic scale of unknown base."""
    edges: np.ndarray | None = None
    """0 outside, 1 within the looser edge, 2 within the hole's own too, 3 within the tighter as well."""


def find_holes(
    brightness: np.ndarray,
    scale: str,
    grid: Grid,
    settings: DetectionSettings,
    mu: np.ndarray | None = None,
    field: np.ndarray | None = None,
    details: bool = False,
) -> Detection:
    """The holes of one map. All arrays are on `grid`.

    Parameters
    ----------
    brightness
        EUV brightness, NaN where unobserved.
    scale
        "linear" or "log".
    grid
        The map's ordered grid.
    settings
        The thresholds and window sizes.
    mu
        For a map that was made from one image, the cosine of the angle from disk centre.
    field
        The radial field, by which filaments are rejected.
    details
        Whether to give the depths, and the edges that a lower and a higher threshold would draw.
    """
    observed = brightness < np.inf
    if not observed.any():
        return _nothing_to_compare(grid, details)
    window = Window.around(observed, grid)
    log = log_brightness(window.cut(brightness), scale)
    if not np.isfinite(log).any():
        return _nothing_to_compare(grid, details)
    if mu is not None:
        log = without_limb_brightening(log, window.cut(mu))

    depth = depths(log, scale, window.grid, settings)
    bounded = depth.values.clip(-DEEPEST, DEEPEST)
    smoothed = smooth(bounded, window.grid, settings.smoothing_deg)
    # Smoothing alone would push the edge of a deep hole outwards, so a pixel must be dark itself too.
    darkness, seeds = np.minimum(bounded, smoothed), smoothed > depth.of_seeds
    regions = grow(seeds, darkness > settings.grow_depth)
    holes = regions > 0
    if field is not None:
        areas = window.grid.areas_sr()[holes]
        holes[holes] = ~_of_mixed_polarity(regions[holes], window.cut(field)[holes], areas, settings)

    sets = holes * _HOLE
    if details:
        for bit, step in ((_LOOSER, -settings.edge_step), (_TIGHTER, settings.edge_step)):
            sets |= (grow(seeds & holes, darkness > settings.grow_depth + step) > 0) * bit
    sets = close(window.paste(sets, 0), grid, settings.closing_deg) * observed
    mask = (sets & _HOLE).astype(np.float32)
    np.copyto(mask, np.nan, where=~observed)
    if not details:
        return Detection(mask)
    reported = window.paste(depth.values.clip(-MAX_DEPTH, MAX_DEPTH), np.nan)
    return Detection(mask, reported, depth.spread if scale == "linear" else np.nan, np.bitwise_count(sets))


def _nothing_to_compare(grid: Grid, details: bool) -> Detection:
    unknown = np.full(grid.shape, np.nan, np.float32)
    if not details:
        return Detection(unknown)
    return Detection(unknown, unknown.copy(), np.nan, np.zeros(grid.shape, np.uint8))


def _of_mixed_polarity(
    regions: np.ndarray, field: np.ndarray, areas: np.ndarray, settings: DetectionSettings
) -> np.ndarray:
    """By pixel, whether its region's flux nearly cancels. A field known on under half proves nothing."""
    known = np.isfinite(field)
    flux = np.where(known, field, 0) * areas
    net, unsigned = np.bincount(regions, flux), np.bincount(regions, np.abs(flux))
    mostly_known = np.bincount(regions, known * areas) >= np.bincount(regions, areas) / 2
    return (mostly_known & (np.abs(net) < settings.min_unipolarity * unsigned))[regions]
