"""How far each pixel lies below the quiet Sun around it."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.detection.coarse import Cells
from keeptrack.holes.detection.levels import POLAR_DEG, QUARTILE, bounded_below, quantiles, quiet_sun
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.sphere.grid import Grid

DEEPEST = 8.0
"""The darkest part of a map counts as at most this many spreads deep."""
PATCH_DEG = 2.5
"""The reach of a patch that is too large for one pixel to decide."""

_BRIGHTEST_QUIET = 2.0  # Spreads above the median; anything brighter is an active region.
_DARKEST_SHARE = 0.002  # Of the observed area.
_BEYOND_CHANCE = 6.0  # Standard deviations: a normal variable passes them once in a billion times.
_LEAST_SPREAD = 0.035  # In natural logarithm. With the last, a faint hole is at least a fifth darker.
# Standard deviations. In 600 real maps, the brightest cell reached at least 5.0 and 5.8.
_ABOVE_MEDIAN, _ABOVE_SURROUNDINGS = 4.5, 5.3
_ROUNDING = 1e-5


class Depths(NamedTuple):
    """A map in spreads: standard deviations of the quiet Sun, from one cell to the next."""

    pixels: np.ndarray
    """Below the quiet Sun around them; infinite where linear brightness is zero."""
    cells: np.ndarray
    background: np.ndarray
    """By cell, how far that quiet Sun lies below the whole map's."""
    spread: float
    """In the units of the log brightness."""
    of_chance: float
    """How deep a patch may be by chance, if the map is little but noise. In a real corona, −∞."""


def depths(log: np.ndarray, scale: str, cells: Cells, settings: DetectionSettings) -> Depths:
    """The depths of a map of log brightness that has a finite pixel."""
    areas = cells.grid.areas_sr()
    means = cells.average(bounded_below(log, scale))
    unit = _greatest_unit(means, scale)
    median, map_scatter = quiet_sun(means, areas)
    means -= median
    # Clipped, so that a large hole cannot become its own background.
    quiet = means.clip(-QUARTILE * map_scatter, _BRIGHTEST_QUIET * map_scatter)
    background = smooth(quiet, cells.grid, settings.background_deg, times=2)
    level, scatter = quiet_sun(means - background, areas)
    background += level
    below = background - means
    least = max(_LEAST_SPREAD / unit, _ROUNDING * (abs(median) + 1))
    # A model's quiet Sun can be so even that its slightest dip would count as deep.
    darkest = quantiles(below, areas, [0.5, 1 - _DARKEST_SHARE])[1]
    spread = max(scatter, least, darkest / DEEPEST)

    # In spreads, the dips of mere noise are as deep as faint holes, but a real corona has more to show.
    patches = smooth(means, cells.grid, PATCH_DEG)
    is_dark = np.nanmin(means) < np.log(settings.dark_ratio) / unit
    is_bright = np.nanmax(means) > _ABOVE_MEDIAN * max(scatter, least)
    if settings.dark_ratio == 1 or (is_dark and is_bright and _has_peaks(means - patches, cells.grid)):
        of_chance = -np.inf
    else:
        of_chance = _BEYOND_CHANCE * max(quiet_sun(patches, areas)[1], least) / spread
    pixels = (cells.interpolate(background + median) - log) / spread
    return Depths(pixels, below / spread, -background / spread, spread, of_chance)


def _has_peaks(detail: np.ndarray, grid: Grid) -> bool:
    """Whether a bright point stands out more sharply than in normal noise of any grain. Unknown is yes."""
    detail = np.where(np.abs(grid.lat[:, None]) < POLAR_DEG, detail, np.nan)
    return not np.fmax.reduce(detail, None) < _ABOVE_SURROUNDINGS * quiet_sun(detail, grid.areas_sr())[1]


def _greatest_unit(log: np.ndarray, scale: str) -> float:
    """The most that one unit of this log brightness can be in natural logarithm.

    No base in use exceeds 10, but the greys of a picture, scaled to within ±1, may span any range.
    """
    if scale == "linear":
        return 1.0
    return float(np.log(10)) if (np.abs(log) > 1).any() else np.inf
