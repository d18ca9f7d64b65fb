"""Finding the Sun's limb in an image, from its pixels alone.

At opposite points of a circle the slopes of brightness are opposite, whatever its radius and its profile.
So the convolution of the slopes with themselves peaks at twice the centre.
"""

from typing import NamedTuple

import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_STEEPEST_PERCENTILE = 95  # Slopes are capped there, so that a flare weighs no more than the limb.
_LEAST_RADIUS = 0.15  # Of the image's shorter side.
_INSIDE, _OUTSIDE = 0.9, 1.2  # In radii: clear of the bright ring that the corona makes in EUV.
_SOFTENING = 0.1  # Of the image's range, added before the logarithm, which would magnify the sky's noise.
_MOST_OF_THE_WAY_ROUND = 2 / 3

# Real EUV images put the centre within 0.03 radii, and the sharpest edge at up to 1.2.
_CENTRE_WITHIN_RADII, _CENTRE_WITHIN_PIXELS = 0.06, 2
_EDGE_RADII = np.linspace(0.85, 1.25, 41)
_LARGEST_FEATURE_RADII = 0.6
_CLEARLY_SHARPER = 1.1


class Circle(NamedTuple):
    """In pixels, counted from 0."""

    row: float
    column: float
    radius: float


def find_limb(thumbnail: np.ndarray) -> Circle | None:
    """The most distinct large circle that is brighter within than without, if there is one."""
    image = _softened_log(thumbnail)
    slopes = np.array(np.gradient(image))
    steepness = np.hypot(*slopes)
    cap = np.percentile(steepness, _STEEPEST_PERCENTILE) or steepness.max()
    if not cap:
        return None
    padded = 2 * image.shape[0], 2 * image.shape[1]
    spectra = np.fft.rfft2(slopes / np.maximum(steepness, cap), padded)
    opposed = -np.fft.irfft2((spectra**2).sum(axis=0), padded)
    row, column = np.array(np.unravel_index(opposed.argmax(), opposed.shape)) / 2
    radii = np.arange(_LEAST_RADIUS * min(image.shape), max(image.shape) / 2, 0.5)
    radius = radii[_sharpness(image, row, column, radii).argmax()]
    inside, outside = _rings(image, row, column, radius * np.array([_INSIDE, _OUTSIDE]))
    if np.mean(inside > outside) < _MOST_OF_THE_WAY_ROUND:
        return None
    return Circle(row, column, radius)


def limb_elsewhere(thumbnail: np.ndarray, expected: Circle) -> Circle | None:
    """The limb, if it plainly is not where it is expected."""
    found = find_limb(thumbnail)
    if found is None or found.radius < _LARGEST_FEATURE_RADII * expected.radius:
        return None
    offset = np.hypot(found.row - expected.row, found.column - expected.column)
    is_centred = offset <= max(_CENTRE_WITHIN_RADII * expected.radius, _CENTRE_WITHIN_PIXELS)
    if is_centred and _EDGE_RADII[0] <= found.radius / expected.radius <= _EDGE_RADII[-1]:
        return None
    image = _softened_log(thumbnail)
    there, here = (_sharpness(image, *at[:2], at.radius * _EDGE_RADII).max() for at in (found, expected))
    return found if there > _CLEARLY_SHARPER * here else None


def _softened_log(image: np.ndarray) -> np.ndarray:
    """What is not a number counts as sky."""
    image = np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0)
    dark, bright = np.percentile(image, [1, 90])
    return np.log(np.maximum(image - dark, 0) + _SOFTENING * (bright - dark or 1), dtype=np.float32)


def _sharpness(image: np.ndarray, row: float, column: float, radii: np.ndarray) -> np.ndarray:
    """For each radius, the step in brightness that most of the circle shows."""
    steps = _rings(image, row, column, radii + 1) - _rings(image, row, column, radii - 1)
    return abs(np.median(steps, axis=1))


def _rings(image: np.ndarray, row: float, column: float, radii: np.ndarray) -> np.ndarray:
    rows = np.rint(row + np.outer(radii, np.sin(_ANGLES))).clip(0, image.shape[0] - 1)
    columns = np.rint(column + np.outer(radii, np.cos(_ANGLES))).clip(0, image.shape[1] - 1)
    return image[rows.astype(int), columns.astype(int)]
