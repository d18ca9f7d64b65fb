"""Log brightness, and the level, spread and limb brightening of the quiet Sun in it.

Nothing here depends on the base of the logarithm, or on a factor or offset applied to it.
"""

import numpy as np

QUARTILE = 0.6745
"""Standard deviations from the median to a quartile of a normal distribution."""

_SAMPLES = 20_000
_RINGS = 10
_OUTLIER = 3.0  # Times the median misfit: two standard deviations.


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
    """Subtract a smooth curve in μ, the cosine of the angle from disk centre, fitted to the quiet Sun."""
    finite = np.isfinite(log)
    step = int(finite.sum()) // _SAMPLES + 1
    sample_mu, sample = mu[finite][::step], log[finite][::step]
    if len(sample) < 10 * _RINGS or np.ptp(sample_mu) < 0.2:
        return log

    # A line through the medians of rings comes first, because a hole can fill the centre but not most rings.
    rings = np.array_split(np.argsort(sample_mu), _RINGS)
    x, y = (np.array([np.median(values[ring]) for ring in rings]) for values in (sample_mu, sample))
    first, second = np.triu_indices(_RINGS, 1)
    slope = np.median((y[second] - y[first]) / np.maximum(x[second] - x[first], 1e-9))
    weights, terms = np.array([np.median(y - slope * (x - 1)), slope, 0]), _limb_terms(sample_mu)
    for _ in range(5):
        misfit = np.abs(sample - terms @ weights)
        quiet = misfit <= _OUTLIER * np.median(misfit)
        weights = np.linalg.lstsq(terms[quiet], sample[quiet])[0]
    return log - _limb_terms(mu)[..., 1:] @ weights[1:]


def _limb_terms(mu: np.ndarray) -> np.ndarray:
    """A constant, a slope, and the log of the path through a corona a tenth of a radius deep."""
    mu = mu.clip(0, 1)
    path = (np.sqrt(mu**2 + 1.1**2 - 1) - mu) / 0.1
    return np.stack([np.ones_like(mu), mu - 1, np.log(path)], axis=-1)
