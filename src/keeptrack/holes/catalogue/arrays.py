"""Small tools for columns of numbers."""

import numpy as np

from keeptrack.holes.sphere.sun import Angle


def signed_angle(degrees: Angle) -> Angle:
    """The same angle in −180…180."""
    return (degrees + 180) % 360 - 180


def date_of(days: np.ndarray) -> np.ndarray:
    """The midnight that began each time's day. The days of `sun.to_days` count from noon."""
    return np.floor(days + 0.5) - 0.5


def pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One key from two columns. Complex numbers sort by their real part, and then by the other."""
    return first + 1j * second


def count_changes(*columns: np.ndarray) -> np.ndarray:
    """Numbers from 0 for the series of rows in which all the columns stay the same."""
    changes = [np.diff(column, prepend=column[:1]) != 0 for column in columns]
    return np.cumsum(np.any(changes, axis=0))
