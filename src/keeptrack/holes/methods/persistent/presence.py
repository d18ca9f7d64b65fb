"""Stage 3: take the new map into the running mean of presence, and blur that into a landscape."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELL_DEG, CELLS, COLUMNS, LAT, ROW_LAT, ROWS, View
from keeptrack.holes.methods.persistent.settings import PersistentSettings

HEIGHT_STEPS = 4096
"""Heights are whole numbers up to this, so that rounding errors raise no hills on level ground."""


class Mean(NamedTuple):
    """A running mean of maps."""

    presence: np.ndarray
    weight: np.ndarray
    """How well each cell has been observed: 0 if never, and 1 after a long time in view."""

    @classmethod
    def none(cls) -> "Mean":
        return cls(np.zeros(CELLS), np.zeros(CELLS))


def blend(mean: Mean, view: View, days: float, settings: PersistentSettings) -> Mean:
    """The mean with a map that stands for `days` added. Cells out of view stay as they are."""
    gain = min(-math.expm1(-days / settings.presence_days), settings.greatest_gain)
    weight = mean.weight + gain * view.seen * (1 - mean.weight)
    surprise = view.cover - mean.presence * view.seen
    # Dividing by the weight makes the first look at a cell count in full.
    presence = mean.presence + surprise * gain / np.maximum(weight, np.finfo(float).eps)
    presence *= (presence >= settings.least_presence) | (view.cover > 0)
    return Mean(presence, weight)


def with_presumed_caps(mean: Mean, settings: PersistentSettings) -> Mean:
    """Take the polar cells that were never seen to be hole, as that is where the lobes of a cap meet."""
    is_presumed = (mean.weight == 0) & (np.abs(LAT) > settings.cap_lat_deg)
    return Mean(np.maximum(mean.presence, is_presumed), mean.weight)


class Blur:
    """A Gaussian blur that is equally wide everywhere on the sphere."""

    def __init__(self, width_deg: float) -> None:
        width_deg = max(width_deg, CELL_DEG / 1000)  # Too narrow to reach any other cell.
        apart_deg = CELL_DEG * np.minimum(np.arange(COLUMNS), COLUMNS - np.arange(COLUMNS))
        along_rows = _bell(np.outer(np.cos(np.radians(ROW_LAT)), apart_deg) / width_deg)
        self._along_rows = np.fft.rfft(along_rows).real.astype(np.float32)
        self._across_rows = _bell((ROW_LAT[:, None] - ROW_LAT) / width_deg).astype(np.float32)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        spectra = np.fft.rfft(values.astype(np.float32).reshape(ROWS, COLUMNS))
        return (self._across_rows @ np.fft.irfft(spectra * self._along_rows, COLUMNS)).ravel()


def _bell(widths_apart: np.ndarray) -> np.ndarray:
    """Gaussian weights that sum to 1 along each row. They stop at five widths, where they are negligible."""
    weights = np.exp(-0.5 * np.minimum(widths_apart**2, 100)) * (np.abs(widths_apart) < 5)
    return weights / weights.sum(axis=1, keepdims=True)


class Landscape(NamedTuple):
    height: np.ndarray
    """Blurred presence, in `HEIGHT_STEPS`."""
    side: np.ndarray
    """The polarity of the ground, or 0. No hill reaches across a change of polarity."""


def landscape(presence: np.ndarray, signs: np.ndarray, blur: Blur) -> Landscape:
    """Blur presence. Ground of one polarity, by the `signs` of the cells, is not raised by the other."""
    height, side = blur(presence), signs
    if signs.any():
        positive, negative = blur(presence * (signs > 0)), blur(presence * (signs < 0))
        nearer_sign = np.sign(np.rint(HEIGHT_STEPS * (positive - negative))).astype(np.int8)
        side = np.where(signs == 0, nearer_sign, signs)
        height = height - positive * (side < 0) - negative * (side > 0)
    steps = np.rint(HEIGHT_STEPS * height).astype(np.int32)
    return Landscape(np.maximum(steps, presence > 0), side)
