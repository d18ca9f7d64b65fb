"""Stage 4: blur presence into a landscape, in which each hole is a hill."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import CELL_DEG, CELLS, COLUMNS, LAT, ROW_LAT, ROWS
from keeptrack.holes.methods.persistent.settings import PersistentSettings

HEIGHT_STEPS = 4096
"""Heights are whole numbers up to this, so that rounding errors raise no hills on level ground."""
_BELL_WIDTHS = 4
"""A Gaussian is cut off this many standard deviations out, where it is about a step of height."""


class Landscape(NamedTuple):
    height: np.ndarray
    """Blurred presence, in `HEIGHT_STEPS`."""
    side: np.ndarray
    """The polarity of the ground, or 0. No hill reaches across a change of polarity."""


class Terrain:
    """Makes landscapes, with a Gaussian blur that is equally wide everywhere on the sphere."""

    def __init__(self, settings: PersistentSettings) -> None:
        # The least width is too narrow to reach any other cell.
        width_deg = max(settings.blur_share * settings.group_deg, CELL_DEG / 1000)
        offsets_deg = CELL_DEG * (np.arange(COLUMNS) - COLUMNS // 2)
        self._along_rows = _weights(np.outer(np.cos(np.radians(ROW_LAT)), offsets_deg) / width_deg)
        self._across_rows = _weights((ROW_LAT[:, None] - ROW_LAT) / width_deg)
        self._firsts = (self._along_rows > 0).argmax(axis=1)
        dip = settings.cap_edge_dip * _bell((np.abs(LAT) - settings.cap_edge_deg) / width_deg)
        self._least_steps = max(round(HEIGHT_STEPS * settings.least_height), 1)
        self._scale = (HEIGHT_STEPS * (1 - dip)).astype(np.float32)

    def blur(self, values: np.ndarray) -> np.ndarray:
        return _blur(values, self._along_rows, self._firsts, self._across_rows)

    def landscape(self, presence: np.ndarray, signs: np.ndarray) -> Landscape:
        """Ground of one polarity, by the `signs` of the cells, is not raised by the other."""
        height, side = self.blur(presence), signs
        if signs.any():
            positive, negative = self.blur(presence * (signs > 0)), self.blur(presence * (signs < 0))
            side = np.where(signs == 0, np.sign(positive - negative).astype(np.int8), signs)
            height = height - positive * (side < 0) - negative * (side > 0)
        steps = np.rint(self._scale * height).astype(np.int32)
        is_hill = (presence > 0) | (steps >= self._least_steps)
        return Landscape(np.maximum(steps, 1) * is_hill, side)


def _bell(widths_apart: np.ndarray) -> np.ndarray:
    distance = np.minimum(np.abs(widths_apart), _BELL_WIDTHS)
    return np.exp(-0.5 * distance**2) * (distance < _BELL_WIDTHS)


def _weights(widths_apart: np.ndarray) -> np.ndarray:
    """Gaussian weights that sum to 1 along each row."""
    bell = _bell(widths_apart)
    return (bell / bell.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _blur(
    values: np.ndarray, along_rows: np.ndarray, firsts: np.ndarray, across_rows: np.ndarray
) -> np.ndarray:
    """Spread each row along itself, and then over the others. Unsigned indices let loops be vectorised."""
    blurred = np.zeros(CELLS, np.float32)
    twice, spread = np.zeros(2 * COLUMNS, np.float32), np.zeros(COLUMNS, np.float32)
    for row in range(ROWS):
        total = 0.0
        for column in range(COLUMNS):
            twice[column] = twice[column + COLUMNS] = values[row * COLUMNS + column]
            total += values[row * COLUMNS + column]
            spread[column] = 0
        if total == 0:
            continue
        for tap in range(firsts[row], min(COLUMNS + 1 - firsts[row], COLUMNS)):
            weight, start = along_rows[row, tap], np.uint64((tap + COLUMNS // 2) % COLUMNS)
            for place in range(np.uint64(COLUMNS)):
                spread[place] += weight * twice[start + place]
        for other_row in range(ROWS):
            weight, start = across_rows[other_row, row], np.uint64(other_row * COLUMNS)
            if weight > 0:
                for place in range(np.uint64(COLUMNS)):
                    blurred[start + place] += weight * spread[place]
    return blurred
