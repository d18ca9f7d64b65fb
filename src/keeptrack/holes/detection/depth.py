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

_BRIGHTEST_QUIET = 2.0  # Spreads above the median; anything brighter is an active region.
_DARKEST_SHARE = 0.002  # Of the observed area.
_BEYOND_CHANCE = 6.0  # Standard deviations: a normal variable passes them once in a billion times.
_LEAST_SPREAD = 0.035  # In natural logarithm. With the last, a faint hole is at least a fifth darker.
# Standard deviations. Of 700 real maps, the dullest reached 5.0 above the median and 5.8 above its surroundings.
_ABOVE_MEDIAN, _ABOVE_SURROUNDINGS = 4.5, 5.3
_POINT_DEG = 2.5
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
    """How deep a dip may be by chance, if the map is little but noise. In a real corona, −∞."""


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
    scatter = max(scatter, _LEAST_SPREAD / unit, _ROUNDING * (abs(median) + 1))

    # A model's quiet Sun can be so even that its slightest dip would count as deep.
    darkest = quantiles(below, areas, [0.5, 1 - _DARKEST_SHARE])[1]
    spread = max(scatter, darkest / DEEPEST)

    # In spreads, the dips of mere noise are as deep as faint holes, but a real corona has more to show.
    is_dark = np.nanmin(means) < np.log(settings.dark_ratio) / unit
    is_corona = settings.dark_ratio == 1 or (is_dark and _has_bright_points(means, scatter, cells.grid))
    # The clipped background leaves a broad dip its whole depth, so chance goes by the map's own scatter.
    of_chance = -np.inf if is_corona else _BEYOND_CHANCE * max(scatter, map_scatter) / spread
    pixels = (cells.interpolate(background + median) - log) / spread
    return Depths(pixels, below / spread, -background / spread, spread, of_chance)


def _has_bright_points(contrast: np.ndarray, scatter: float, grid: Grid) -> bool:
    """Whether something is brighter, and stands out more sharply, than normal noise of any grain would."""
    if np.nanmax(contrast) < _ABOVE_MEDIAN * scatter:
        return False
    peaks = contrast - smooth(contrast, grid, _POINT_DEG)
    peaks[np.abs(grid.lat) > POLAR_DEG] = np.nan
    return not np.fmax.reduce(peaks, None) < _ABOVE_SURROUNDINGS * quiet_sun(peaks, grid.areas_sr())[1]


def _greatest_unit(log: np.ndarray, scale: str) -> float:
    """The most that one unit of this log brightness can be in natural logarithm.

    No base in use exceeds 10, but the greys of a picture, scaled to within ±1, may span any range.
    """
    if scale == "linear":
        return 1.0
    return float(np.log(10)) if (np.abs(log) > 1).any() else np.inf
