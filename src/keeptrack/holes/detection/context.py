"""What the surroundings of a place say of whether it is in a hole: the features of a logistic model."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from keeptrack.holes.detection.depth import PATCH_DEG, Depths
from keeptrack.holes.detection.smoothing import smooth
from keeptrack.holes.sphere.grid import Grid

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

DEPTH_RANGE = (-2.0, 8.0)
"""Spreads. Beyond them, brighter or darker tells no more."""

_NEAR_DEG, _WIDE_DEG, _FAR_DEG = 4.0, 12.0, 25.0
_MODERATE = (-1.0, 3.0)  # Spreads.
_DARK = 1.5  # Spreads: from here to one more, a cell counts ever more as dark.


@cache
def fitted_weights() -> dict[str, float]:
    """Log-odds per unit of `depth` and of each feature, from `python -m benchmarks.detection --refit`."""
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def patch_depth(depth: Depths, grid: Grid) -> np.ndarray:
    """By cell, the mean depth of the patch around it."""
    return smooth(depth.cells.clip(*DEPTH_RANGE), grid, PATCH_DEG)


def features(depth: Depths, patch: np.ndarray, grid: Grid, limb_corrected: bool) -> dict[str, np.ndarray]:
    """By the name of its weight, what is known round each cell. All broadcast to the grid."""
    own = depth.cells.clip(*DEPTH_RANGE)
    polar = np.sin(np.radians(grid.lat, dtype=np.float32))[:, None] ** 2
    return {
        "constant": np.ones_like(polar),
        # A hole is broad, and a filament narrow.
        "depth_nearby": smooth(own.clip(*_MODERATE), grid, _NEAR_DEG, times=2),
        "dark_share": smooth((own - _DARK).clip(0, 1), grid, _WIDE_DEG, times=2),
        # The network and bright points show through a hole, while closed loops veil them.
        "mottling": smooth(np.abs(own - patch), grid, _NEAR_DEG, times=2),
        # Among active regions a hole is brighter than elsewhere.
        "depth_far_around": smooth(own + depth.background, grid, _FAR_DEG),
        # Polar holes are common, and are always seen through the bright corona at the limb.
        "polar": polar,
        "polar_uncorrected": polar * (not limb_corrected),
    }
