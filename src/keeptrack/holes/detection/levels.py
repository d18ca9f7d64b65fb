"""Log brightness, and the level, spread and limb brightening of the quiet Sun in it.

Nothing here depends on the base of the logarithm, or on a factor or offset applied to it.
"""

import numpy as np

QUARTILE = 0.6745
"""Standard deviations from the median to a quartile of a normal distribution."""

_SAMPLES = 100_000
_RINGS = 10
_QUIET_SHARE = 0.6


def log_brightness(values: np.ndarray, scale: str) -> np.ndarray:
    """In double precision. Linear values of zero or less, which noise gives in holes, become −∞."""
    values = np.where(values == np.inf, np.nan, values.astype(float))
    if scale == "log":
        return values
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(values, 0))


def quantiles(values: np.ndarray, areas: np.ndarray, shares: list[float]) -> np.ndarray:
    """The values below which these shares of the area with finite values lie."""
    finite = np.isfinite(values)
    values, areas = values[finite], areas[finite]
    order = np.argsort(values)
    below = np.cumsum(areas[order])
    return values[order[np.searchsorted(below, np.multiply(shares, below[-1]))]]


def quiet_sun(log: np.ndarray, areas: np.ndarray) -> tuple[float, float]:
    """The median, and a standard deviation from the nearer quartile, which holes disturb the least."""
    lower, median, upper = quantiles(log, areas, [0.25, 0.5, 0.75])
    return median, min(median - lower, upper - median) / QUARTILE


def without_limb_brightening(log: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """Subtract a parabola in μ, the cosine of the angle from disk centre, fitted to the quiet Sun."""
    finite = np.isfinite(log)
    step = max(1, int(finite.sum()) // _SAMPLES * 5 + 1)
    x, y = 1 - mu[finite][::step], log[finite][::step]
    if len(x) < 10 * _RINGS or np.ptp(x) < 0.2:
        return log

    # A line through the medians of rings comes first, because a hole can fill the centre but not most rings.
    rings = np.array_split(np.argsort(x), _RINGS)
    ring_x, ring_y = (np.array([np.median(values[ring]) for ring in rings]) for values in (x, y))
    first, second = np.triu_indices(_RINGS, 1)
    slope = np.median((ring_y[second] - ring_y[first]) / np.maximum(ring_x[second] - ring_x[first], 1e-9))
    curve = np.array([0, slope, np.median(ring_y - slope * ring_x)])
    for _ in range(5):
        misfit = np.abs(y - np.polyval(curve, x))
        quiet = misfit <= np.quantile(misfit, _QUIET_SHARE)
        curve = np.linalg.lstsq(np.vander(x[quiet], 3), y[quiet])[0]
    return log - np.polyval([*curve[:2], 0], 1 - mu)
