"""How far each pixel lies below the quiet Sun around it."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.detection.levels import QUARTILE, quantiles, quiet_sun
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.sphere.grid import Grid

DEEPEST = 8.0
"""The darkest part of a map counts as at most this many spreads deep."""

_BRIGHTEST_QUIET = 2.0  # Spreads above the median; anything brighter is an active region.
_DARKEST_SHARE = 0.002  # Of the observed area.
_LEAST_LINEAR_SPREAD = 0.035  # With the next, no hole is less than a fifth darker than the quiet Sun.
_BEYOND_CHANCE = 6.0  # Standard deviations: a normal variable passes them once in a billion times.
_ROUNDING = 1e-5


class Depths(NamedTuple):
    values: np.ndarray
    """In spreads; infinite where linear brightness is zero."""
    spread: float
    """In the units of the log brightness."""
    of_seeds: float
    """What some part of a hole must exceed."""


def depths(log: np.ndarray, scale: str, grid: Grid, settings: DetectionSettings) -> Depths:
    """The depths of a map of log brightness that has a finite pixel."""
    areas = grid.areas_sr()
    median, map_scatter = quiet_sun(log, areas)
    log = log - median
    # Clipped, so that a large hole cannot become its own background.
    quiet = log.clip(-QUARTILE * map_scatter, _BRIGHTEST_QUIET * map_scatter)
    contrast = log - smooth(quiet, grid, settings.background_deg, times=2)
    level, scatter = quiet_sun(contrast, areas)

    # A logarithm of unknown base tells nothing of true contrast, but a linear scale does.
    least_seed = 0.0
    if scale == "linear":
        scatter = max(scatter, _LEAST_LINEAR_SPREAD)
        # The clipped background leaves a broad dip its whole depth, so chance goes by the map's own scatter.
        beyond_chance = _BEYOND_CHANCE * max(scatter, map_scatter)
        least_seed = min(-np.log(settings.dark_ratio), beyond_chance)
    spread = max(scatter, _ROUNDING * (abs(median) + 1))
    # A model's quiet Sun can be so even that its slightest dip would count as deep.
    if (contrast < level - DEEPEST * spread).any():
        spread = float(np.fmax(spread, (level - _darkest(contrast, areas)) / DEEPEST))
    return Depths((level - contrast) / spread, spread, max(settings.seed_depth, least_seed / spread))


def _darkest(contrast: np.ndarray, areas: np.ndarray) -> float:
    """Of solid patches only, because the log of a noisy pixel near zero has no bound. NaN without any."""
    ring = np.concatenate([contrast[:, -1:], contrast, contrast[:, :1]], axis=1)
    wide = np.maximum(contrast, np.maximum(ring[:, :-2], ring[:, 2:]))
    solid = wide.copy()
    np.maximum(solid[1:], wide[:-1], out=solid[1:])
    np.maximum(solid[:-1], wide[1:], out=solid[:-1])
    return quantiles(solid, areas, [_DARKEST_SHARE, 0.5])[0]
