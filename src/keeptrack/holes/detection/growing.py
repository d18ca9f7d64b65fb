"""Two-threshold region growing in one map of EUV brightness."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse

from keeptrack.holes.detection.levels import (
    QUARTILE,
    log_brightness,
    quantiles,
    quiet_sun,
    without_limb_brightening,
)
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.sphere.grid import Grid

_BRIGHTEST_QUIET = 2.0  # Spreads above the median; anything brighter is an active region.
_MAX_DEPTH = 8.0
_LEAST_SPREAD = {"linear": 0.02, "log": 0.0}  # A logarithm of unknown base tells nothing of true contrast.
_ROUNDING = 1e-6


class Detection(NamedTuple):
    """One map's holes. All but `mask` are known only if details were asked for."""

    mask: np.ndarray
    """1 in holes, 0 elsewhere and NaN where unobserved."""
    depth: np.ndarray | None = None
    """Spreads below the quiet Sun."""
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

    `mu`, the cosine of the angle from disk centre, is given for a map that was made from one image.
    """
    log = log_brightness(brightness, scale)
    unobserved = np.isnan(log)
    if not np.isfinite(log).any():
        return Detection(np.full(grid.shape, np.nan, np.float32))
    if mu is not None:
        log = without_limb_brightening(log, mu)
    areas = grid.areas_sr()
    depth = _depth(log, grid, areas, settings.background_deg, _LEAST_SPREAD[scale])
    smoothed = smooth(depth, grid, settings.smoothing_deg)

    # Smoothing alone would push the edge of a deep hole outwards, so a pixel must be dark itself too.
    regions = _label_periodic(np.minimum(depth, smoothed) > settings.grow_depth)
    is_hole = np.zeros(regions.max() + 1, bool)
    is_hole[regions[smoothed > settings.seed_depth]] = True
    is_hole[0] = False
    if field is not None:
        is_hole &= ~_mixed_polarity(regions, field, areas, settings.min_unipolarity)
    holes = _close(is_hole[regions], grid, settings.closing_deg)
    return Detection(np.where(unobserved, np.float32(np.nan), holes))


def _depth(
    log: np.ndarray, grid: Grid, areas: np.ndarray, background_deg: float, least_spread: float
) -> np.ndarray:
    """How far each pixel lies below the quiet Sun around it, in units of the quiet Sun's spread."""
    median, spread = quiet_sun(log, areas)
    # Clipped, so that a large hole cannot become its own background.
    background = np.clip(log, median - QUARTILE * spread, median + _BRIGHTEST_QUIET * spread)
    for _ in range(2):
        background = smooth(background, grid, background_deg)
    contrast = log - background
    level, spread = quiet_sun(contrast, areas)
    # A model's quiet Sun can be so even that its slightest dip would count as deep.
    # Only solid patches tell how deep its holes are: the log of a noisy pixel near zero has no bound.
    solid = ndimage.maximum_filter(
        np.where(np.isnan(contrast), np.inf, contrast), 3, mode=("nearest", "wrap")
    )
    darkest = quantiles(solid, areas, [0.002])[0] if np.isfinite(solid).any() else level
    unit = max(spread, (level - darkest) / _MAX_DEPTH, least_spread, _ROUNDING * (abs(median) + 1))
    return np.clip((level - contrast) / unit, -_MAX_DEPTH, _MAX_DEPTH)


def _label_periodic(dark: np.ndarray) -> np.ndarray:
    """Number the connected areas, joined diagonally and across the seam; 0 is the rest."""
    labels, count = ndimage.label(np.column_stack([dark, dark[:, 0]]), np.ones((3, 3)))
    seam = sparse.coo_array((np.ones(len(labels)), (labels[:, 0], labels[:, -1])), shape=(count + 1,) * 2)
    _, joined = sparse.csgraph.connected_components(seam, directed=False)
    return joined[labels[:, :-1]]


def _mixed_polarity(regions: np.ndarray, field: np.ndarray, areas: np.ndarray, least: float) -> np.ndarray:
    """For each region, whether its flux nearly cancels. A field known on under half of it proves nothing."""
    known = np.isfinite(field)
    flux = np.where(known, field, 0) * areas
    net, unsigned, known_area, area = (
        np.bincount(regions.ravel(), weights.ravel())
        for weights in (flux, np.abs(flux), known * areas, areas)
    )
    return (np.abs(net) < least * unsigned) & (known_area >= area / 2)


def _close(holes: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    """Fill bright points and narrow inlets: widen the holes, then shrink them by as much."""
    widened = smooth(holes.astype(float), grid, reach_deg) > _ROUNDING
    return holes | (smooth(widened.astype(float), grid, reach_deg) > 1 - _ROUNDING)
