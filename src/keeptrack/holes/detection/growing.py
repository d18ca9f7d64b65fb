"""The probability that each pixel of one map of EUV brightness is in a hole."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.detection.coarse import Cells
from keeptrack.holes.detection.context import DEPTH_RANGE, features, fitted_weights, patch_depth
from keeptrack.holes.detection.depth import Depths, depths
from keeptrack.holes.detection.levels import log_brightness, quiet_sun, without_limb_brightening
from keeptrack.holes.detection.morphology import close, label, reconstruct
from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.detection.window import Window
from keeptrack.holes.sphere.grid import Grid

MAX_DEPTH = 15.0
"""Reported depths are clipped to this many spreads either way."""

# Log-odds are held in bytes, in which morphology is quick. No byte stands for even odds, so none is a tie.
_STEPS_PER_LOG_ODDS, _EVEN = 16, 127.5
_PROBABILITIES = 1 / (1 + np.exp((_EVEN - np.arange(256, dtype=np.float32)) / _STEPS_PER_LOG_ODDS))
_PROBABILITIES[[0, -1]] = 0, 1

# In spreads.
_FITTED_EDGE = DetectionSettings.model_fields["grow_depth"].default  # What the weights stand for.
_LEAST_EDGE = 0.4  # Whatever surrounds it, a pixel as bright as the quiet Sun is more likely no hole.
_LEAST_EDGE_IN_NOISE = 2.0  # The model knows only real coronae, and would take noise for mottling.
_PIXEL_NOISE = 1.0  # At most.
_PEAK_OVER_PATCH = 0.8  # About how much deeper a seed's darkest pixel is than the mean of its patch.

_LEAST_SHARE_OF_PATCH = 0.5  # Of its depth, at an edge, so that the noise beside a deep hole stays out.


class Detection(NamedTuple):
    """One map's holes. Maps are NaN where unobserved."""

    mask: np.ndarray
    """1 where the probability is above a half, and 0 elsewhere."""
    probability: np.ndarray
    depth: np.ndarray
    """Spreads below the quiet Sun around each pixel."""
    spread: float
    """Natural-log units in a spread; NaN on a logarithmic scale of unknown base."""
    edges: np.ndarray
    """0 outside, 1 within the looser edge, 2 within the hole's own too, 3 within the tighter as well."""


class Evidence(NamedTuple):
    """All that the model is told of the observed part of a map."""

    window: Window
    cells: Cells
    depth: Depths
    smoothed: np.ndarray
    """The depth of each pixel, less its noise."""
    patch: np.ndarray
    features: dict[str, np.ndarray]


def find_holes(
    brightness: np.ndarray,
    scale: str,
    grid: Grid,
    settings: DetectionSettings,
    mu: np.ndarray | None = None,
    field: np.ndarray | None = None,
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
    """
    evidence = gather_evidence(brightness, scale, grid, settings, mu)
    if evidence is None:
        unknown = np.full(grid.shape, np.nan, np.float32)
        return Detection(unknown, unknown, unknown, np.nan, np.zeros(grid.shape, np.uint8))
    window, depth, weights = evidence.window, evidence.depth, fitted_weights()
    odds = hole_odds(evidence, weights, settings, None if field is None else window.cut(field))

    # The catalogue's spread is that of the pixels, which scatter more than the cells.
    pixel_spread = max(quiet_sun(depth.pixels, window.grid.areas_sr())[1], 1)
    nan_if_unseen = 0 * evidence.smoothed
    step = settings.edge_step * weights["depth"] * _STEPS_PER_LOG_ODDS
    looser, own, tighter = (odds > int(_EVEN + shift) for shift in (-step, 0, step))
    return Detection(
        mask=window.paste(own + nan_if_unseen, np.nan),
        probability=window.paste(probabilities(odds) + nan_if_unseen, np.nan),
        depth=window.paste((depth.pixels / pixel_spread).clip(-MAX_DEPTH, MAX_DEPTH), np.nan),
        spread=depth.spread * pixel_spread if scale == "linear" else np.nan,
        edges=window.paste(looser.view(np.uint8) + own + tighter, 0),
    )


def gather_evidence(
    brightness: np.ndarray, scale: str, grid: Grid, settings: DetectionSettings, mu: np.ndarray | None
) -> Evidence | None:
    """None for a map in which no brightness is known."""
    observed = brightness < np.inf
    if not observed.any():
        return None
    window = Window.around(observed, grid)
    log = log_brightness(window.cut(brightness), scale)
    if not np.isfinite(log).any():
        return None
    if mu is not None:
        log = without_limb_brightening(log, window.cut(mu), window.grid.lat)
    cells = Cells.of(window.grid)
    depth = depths(log, scale, cells, settings)
    smoothed = _denoised(depth.pixels.clip(*DEPTH_RANGE), window.grid, settings.smoothing_deg)
    patch = patch_depth(depth, cells.grid)
    return Evidence(window, cells, depth, smoothed, patch, features(depth, patch, cells.grid, mu is not None))


def _denoised(depth: np.ndarray, grid: Grid, reach_deg: float) -> np.ndarray:
    """A mean would push a deep hole's edge outwards, so a pixel that is far brighter keeps its own."""
    excess = smooth(depth, grid, reach_deg) - depth
    return depth + np.minimum(excess, np.maximum(2 * _PIXEL_NOISE - excess, 0))


def hole_odds(
    evidence: Evidence,
    weights: dict[str, float],
    settings: DetectionSettings,
    field: np.ndarray | None = None,
) -> np.ndarray:
    """Log-odds in bytes: a pixel is as likely a hole as the weakest link of its best path to a seed."""
    window, cells, depth, smoothed, patch, features = evidence
    slope = weights["depth"]
    context = sum(weights[name] * feature for name, feature in features.items())
    least = _LEAST_EDGE_IN_NOISE if np.isfinite(depth.of_chance) else _LEAST_EDGE
    even_depth = np.maximum(-context / slope, least)  # At which the model's odds are even.
    edge_depth = np.maximum(even_depth, _LEAST_SHARE_OF_PATCH * patch) + settings.grow_depth - _FITTED_EDGE
    seed_depth = even_depth + settings.seed_depth - _FITTED_EDGE - _PEAK_OVER_PATCH
    own = _in_bytes(slope * (smoothed - cells.interpolate(edge_depth)))
    seeds = _in_bytes(slope * cells.interpolate(patch - np.maximum(seed_depth, depth.of_chance)))
    odds = reconstruct(seeds, own)
    if field is not None:
        holes = odds > _EVEN
        areas = window.grid.areas_sr()[holes]
        own[holes] *= ~_of_mixed_polarity(label(holes)[holes], field[holes], areas, settings)
        odds = reconstruct(seeds, own)
    return close(odds, window.grid, settings.closing_deg) * ~np.isnan(smoothed)


def probabilities(odds: np.ndarray) -> np.ndarray:
    """Of log-odds in bytes."""
    return _PROBABILITIES.take(odds)


def _in_bytes(log_odds: np.ndarray) -> np.ndarray:
    """NaN becomes 0."""
    return np.fmin(np.fmax(log_odds * _STEPS_PER_LOG_ODDS + (_EVEN + 0.5), 0), 255).astype(np.uint8)


def _of_mixed_polarity(
    regions: np.ndarray, field: np.ndarray, areas: np.ndarray, settings: DetectionSettings
) -> np.ndarray:
    """By pixel, whether its region's flux nearly cancels. A field known on under half proves nothing."""
    known = np.isfinite(field)
    flux = np.where(known, field, 0) * areas
    net, unsigned = np.bincount(regions, flux), np.bincount(regions, np.abs(flux))
    mostly_known = np.bincount(regions, known * areas) >= np.bincount(regions, areas) / 2
    return (mostly_known & (np.abs(net) < settings.min_unipolarity * unsigned))[regions]
