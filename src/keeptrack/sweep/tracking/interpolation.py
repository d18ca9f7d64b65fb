"""Reading tracks between the parameter values at which they are known."""

from collections.abc import Mapping

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.types import Floats


def bracket(
    parameters: Floats, breaks: Mapping[int, str], beta: float, extrapolate: bool, cross_breaks: bool
) -> tuple[int, int, float]:
    """The indices of the two values to interpolate between, and the share of the way to the second."""
    try:
        beta = float(beta)
    except (TypeError, ValueError):
        raise InputError(f"beta must be one number, not {beta!r}.") from None
    if not np.isfinite(beta):
        raise InputError(f"beta must be finite, not {beta}.")
    nearest = int(np.abs(parameters - beta).argmin())
    if np.isclose(beta, parameters[nearest], rtol=1e-14, atol=0):
        return nearest, nearest, 0.0
    if not (extrapolate or parameters[0] < beta < parameters[-1]):
        raise InputError(
            f"{at(beta)} is outside the sweep, which covers {parameters[0]:.12g} to {parameters[-1]:.12g}. "
            "Pass extrapolate=True to go beyond it."
        )
    if len(parameters) == 1:
        return 0, 0, 0.0
    low = int(np.clip(np.searchsorted(parameters, beta) - 1, 0, len(parameters) - 2))
    start, end = parameters[low : low + 2]
    if low in breaks and not cross_breaks:
        raise InputError(
            f"{at(beta)} would be predicted across the break between {start:.12g} and {end:.12g}, where "
            f"{breaks[low]}. Add parameter values there, or pass cross_breaks=True."
        )
    return low, low + 1, float((beta - start) / (end - start))


def leave_one_out_errors(centroids: Floats, parameters: Floats) -> Floats:
    """(n − 2, K): the Euclidean distance of each inner centroid from the interpolation of its neighbours."""
    share = ((parameters[1:-1] - parameters[:-2]) / (parameters[2:] - parameters[:-2]))[:, None, None]
    return np.linalg.norm((1 - share) * centroids[:-2] + share * centroids[2:] - centroids[1:-1], axis=2)
