"""Curves through timed states."""

from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from keeptrack.sweep.types import Floats

CUBIC, STRAIGHT = 3, 1


def spline_through(times: ArrayLike, states: Floats, wanted: ArrayLike, degree: int = CUBIC) -> Floats:
    """The states at the `wanted` times. With too few states for that degree, a lower one serves."""
    return make_interp_spline(times, states, k=min(degree, len(states) - 1))(wanted)
