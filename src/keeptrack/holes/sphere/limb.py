"""Finding the Sun's limb in a thumbnail, from its pixels alone.

At opposite points of a circle the slopes of brightness are opposite, whatever its radius and its profile.
So the convolution of the slopes with themselves peaks at twice the centre.
"""

from typing import NamedTuple

import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_SOFTENING = 0.1  # Of the image's range, added before the logarithm, which would magnify the sky's noise.
_STEEPEST_PERCENTILE = 95  # Slopes are capped there, so that a flare weighs no more than the limb.
_LEAST_SIDE = 16
_LEAST_RADIUS = 0.15  # Of the image's shorter side.
_INSIDE, _OUTSIDE = 0.9, 1.2  # In radii: clear of the bright ring that the corona makes in EUV.
_MOST_OF_THE_WAY_ROUND = 2 / 3

# In radii. Real EUV images put the centre within 0.03, and the sharpest edge at up to 1.2.
_CENTRE_WITHIN = 0.06
_EDGE = np.linspace(0.85, 1.25, 41)
_LARGEST_FEATURE = 0.6
_FAINTEST_LIMB = 0.1  # As a step in the logarithm. Real ones have 0.2 or more.


class Circle(NamedTuple):
    """In pixels, counted from 0."""

    row: float
    column: float
    radius: float


class Thumbnail:
    """An image of some hundred pixels a side. What is not a number counts as sky."""

    def __init__(self, values: np.ndarray) -> None:
        values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
        dark, bright = np.percentile(values, [1, 90]).tolist()
        self._log = np.log(np.maximum(values - dark, 0) + _SOFTENING * (bright - dark or 1))
        self.limb = self._find_limb() if min(values.shape) >= _LEAST_SIDE else None
        """The most distinct large circle that is brighter within than without, if there is one."""

    def contradicts(self, stated: Circle) -> bool:
        """Whether the limb plainly is not where it is said to be."""
        if self.limb is None or self.limb.radius < _LARGEST_FEATURE * stated.radius:
            return False

        def is_centre(row: float, column: float) -> bool:
            return np.hypot(row - stated.row, column - stated.column) <= max(
                _CENTRE_WITHIN * stated.radius, 1
            )

        if is_centre(*self.limb[:2]) and _EDGE[0] <= self.limb.radius / stated.radius <= _EDGE[-1]:
            return False
        # What was found may be the rim of the telescope's field, so look again without that.
        rows, columns = np.indices(self._log.shape)
        near = np.hypot(rows - stated.row, columns - stated.column) < _EDGE[-1] * stated.radius
        has_edge = self._steps(stated.row, stated.column, stated.radius * _EDGE).max() > _FAINTEST_LIMB
        return not (has_edge and is_centre(*self._centre(near)))

    def _find_limb(self) -> Circle | None:
        row, column = self._centre(np.ones(self._log.shape, bool))
        radii = np.arange(_LEAST_RADIUS * min(self._log.shape), max(self._log.shape) / 2, 0.5)
        radius = radii[self._steps(row, column, radii).argmax()]
        inside, outside = self._rings(row, column, radius * np.array([_INSIDE, _OUTSIDE]))
        if np.mean(inside > outside) < _MOST_OF_THE_WAY_ROUND:
            return None
        return Circle(row, column, radius)

    def _centre(self, among: np.ndarray) -> np.ndarray:
        """The row and column about which the slopes of these pixels are most opposite."""
        slopes = np.array(np.gradient(self._log)) * among
        steepness = np.hypot(*slopes)
        cap = np.percentile(steepness, _STEEPEST_PERCENTILE) or 1
        padded = 2 * self._log.shape[0], 2 * self._log.shape[1]
        spectra = np.fft.rfft2(slopes / np.maximum(steepness, cap), padded)
        alike = np.fft.irfft2((spectra**2).sum(axis=0), padded)
        return np.array(np.unravel_index(alike.argmin(), padded)) / 2

    def _steps(self, row: float, column: float, radii: np.ndarray) -> np.ndarray:
        """For each radius, the step in brightness that most of the circle shows."""
        steps = self._rings(row, column, radii + 1) - self._rings(row, column, radii - 1)
        return abs(np.median(steps, axis=1))

    def _rings(self, row: float, column: float, radii: np.ndarray) -> np.ndarray:
        rows = np.rint(row + np.outer(radii, np.sin(_ANGLES))).clip(0, self._log.shape[0] - 1)
        columns = np.rint(column + np.outer(radii, np.cos(_ANGLES))).clip(0, self._log.shape[1] - 1)
        return self._log[rows.astype(int), columns.astype(int)]
