"""Reading tracks between the parameter values at which they are known."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.types import Floats

SAME_VALUE = 1e-14  # Values that differ by this share are one, as after a sum's rounding.


class Bracket(NamedTuple):
    """Where a parameter value lies in a sweep. At one of the sweep's own, `low` and `high` are equal."""

    beta: float
    low: int
    high: int
    share: float
    """Of the way from `low` to `high`. It is below 0 or above 1 beyond the sweep."""

    @property
    def nearer(self) -> int:
        return self.low if self.share <= 0.5 else self.high

    def between(self, figures: Floats) -> Floats:
        """The linear interpolation of an array that has a row for each value of the sweep."""
        return (1 - self.share) * figures[self.low] + self.share * figures[self.high]


def bracket(
    parameters: Floats, breaks: Mapping[int, str], beta: float, extrapolate: bool, cross_breaks: bool
) -> Bracket:
    """The two values to interpolate between."""
    try:
        beta = float(beta)
    except (TypeError, ValueError):
        raise InputError(f"beta must be one number, not {beta!r}.") from None
    if not np.isfinite(beta):
        raise InputError(f"beta must be finite, not {beta}.")
    nearest = int(np.abs(parameters - beta).argmin())
    if np.isclose(beta, parameters[nearest], rtol=SAME_VALUE, atol=0):
        return Bracket(beta, nearest, nearest, 0.0)
    if not (extrapolate or parameters[0] < beta < parameters[-1]):
        raise InputError(
            f"{at(beta)} is outside the sweep, which covers {parameters[0]:.12g} to {parameters[-1]:.12g}. "
            "Pass --extrapolate (extrapolate=True) to go beyond it."
        )
    if len(parameters) == 1:
        return Bracket(beta, 0, 0, 0.0)
    low = int(np.clip(np.searchsorted(parameters, beta) - 1, 0, len(parameters) - 2))
    start, end = parameters[low : low + 2]
    if low in breaks and not cross_breaks:
        raise InputError(
            f"{at(beta)} would be predicted across the break between {start:.12g} and {end:.12g}, where "
            f"{breaks[low]}. Add parameter values there, or pass --cross-breaks (cross_breaks=True)."
        )
    return Bracket(beta, low, low + 1, float((beta - start) / (end - start)))


def unbroken_around(index: int, count: int, breaks: Mapping[int, str]) -> range:
    """The indices, among `count`, that no break parts from this one."""
    first = max((step + 1 for step in breaks if step < index), default=0)
    last = min((step for step in breaks if step >= index), default=count - 1)
    return range(first, last + 1)


def leave_one_out_errors(centroids: Floats, parameters: Floats) -> Floats:
    """(n − 2, K): the Euclidean distance of each inner centroid from the interpolation of its neighbours."""
    share = ((parameters[1:-1] - parameters[:-2]) / (parameters[2:] - parameters[:-2]))[:, None, None]
    return np.linalg.norm((1 - share) * centroids[:-2] + share * centroids[2:] - centroids[1:-1], axis=2)
