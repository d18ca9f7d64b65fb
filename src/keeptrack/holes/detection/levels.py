"""Log brightness, and the level, spread and limb brightening of the quiet Sun in it.

Levels and spreads follow any factor or offset that is applied to the logarithm.
"""

import numpy as np

from keeptrack._util.jit import kernel

QUARTILE = 0.6745
"""Standard deviations from the median to a quartile of a normal distribution."""

POLAR_DEG = 55.0
"""Beyond this latitude, holes and the limb go together, so the quiet Sun is judged without it."""

_DARKEST_RATIO = 0.03  # To the median. The holes of AIA's 193 Å reach about a tenth.

_BINS = 1021  # A prime, so that whole-numbered brightness does not fall on their edges.
_LEAST_BINS = 32  # Between the first and last quantile.

_SAMPLES = 4_000  # For the limb; a large map gives more.
_LONGEST_STEP = 5
_RINGS = 10
_RING_PAIRS = np.triu_indices(_RINGS, 1)
_RING_SAMPLES = 100
_LEAST_SAMPLES = 10 * _RINGS
_LEAST_MU_RANGE = 0.2
_REFITS = 5
_OUTLIER = 3.0  # Times the median misfit: two standard deviations.
_CORONA_RADII = 0.1
_RIDGE = 1e-6  # Keeps the fit solvable where the quiet samples share one μ.


def log_brightness(values: np.ndarray, scale: str) -> np.ndarray:
    """In single precision. Linear values of zero or less, which noise gives in holes, become −∞."""
    with np.errstate(divide="ignore", over="ignore"):
        if scale == "linear":
            values = np.log(np.maximum(values, np.float32(0)))
        log = values.astype(np.float32, order="C")
    log[log == np.inf] = np.nan
    return log


def bounded_below(log: np.ndarray, scale: str) -> np.ndarray:
    """The log of a noisy pixel near zero has no bound, and would swamp any mean that it is in."""
    known = log[np.isfinite(log)]
    if scale == "linear":
        return np.maximum(log, _median(known) + np.log(_DARKEST_RATIO, dtype=np.float32))
    return np.maximum(log, known.min())


def quiet_sun(log: np.ndarray, areas: np.ndarray) -> tuple[float, float]:
    """The median, and a standard deviation from the nearer quartile, which holes disturb the least."""
    lower, median, upper = quantiles(log, areas, [0.25, 0.5, 0.75])
    return median, min(median - lower, upper - median) / QUARTILE


def quantiles(values: np.ndarray, areas: np.ndarray, shares: list[float]) -> list[float]:
    """The values below which these ascending shares of the area with finite values lie; NaN if it has none.

    They are read off a histogram, which is narrowed for as long as outliers squeeze them into a few bins.
    """
    values, areas = np.ravel(values.astype(np.float32, copy=False)), np.ravel(areas)
    limits = -np.inf, np.inf
    while True:
        counts = np.zeros(_BINS + 2)
        low, high = _fill_histogram(counts, values, areas, *limits)
        if low > high:
            return [np.nan] * len(shares)
        below = np.cumsum(counts)
        wanted, width = np.multiply(shares, below[-1]), (high - low) / _BINS
        bins = np.searchsorted(below, wanted)
        if low == high or bins[-1] - bins[0] >= _LEAST_BINS:
            return (low + width * (bins - (below[bins] - wanted) / counts[bins])).tolist()
        limits = low + width * (bins[0] - 2), low + width * (bins[-1] + 1)


@kernel
def _fill_histogram(
    counts: np.ndarray, values: np.ndarray, areas: np.ndarray, least: float, most: float
) -> tuple[float, float]:
    """Bin the range that finite values span within the limits, and return it. The end bins take the rest."""
    low, high = np.inf, -np.inf
    for index in range(len(values)):
        value = np.float64(values[index])
        if least < value < most:
            if value < low:
                low = value
            if value > high:
                high = value
    bins_per_unit = (_BINS - 1e-6) / (high - low) if high > low else 0.0
    for index in range(len(values)):
        value = np.float64(values[index])
        if low <= value <= high:
            counts[np.uint32((value - low) * bins_per_unit + 1)] += areas[index]
        elif -np.inf < value < low:
            counts[0] += areas[index]
        elif high < value < np.inf:
            counts[_BINS + 1] += areas[index]
    return low, high


def without_limb_brightening(log: np.ndarray, mu: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Subtract a smooth curve in μ, the cosine of the angle from disk centre, fitted to the quiet Sun."""
    mu = mu.astype(np.float32).clip(0, 1)
    known = np.flatnonzero(np.isfinite(log) & (np.abs(lat) < POLAR_DEG)[:, None])
    chosen = known[:: min(len(known) // _SAMPLES + 1, _LONGEST_STEP)]
    slant, path = mu - 1, _log_path(mu)
    samples = np.array([slant.take(chosen), path.take(chosen), log.take(chosen)])
    if len(chosen) < _LEAST_SAMPLES or np.ptp(samples[0]) < _LEAST_MU_RANGE:
        return log

    level, slope = _line_through_rings(samples[0], samples[2])
    path_weight = 0.0
    for _ in range(_REFITS):
        misfit = np.abs(samples[2] - level - slope * samples[0] - path_weight * samples[1])
        level, slope, path_weight = _fit_plane(samples, misfit <= _OUTLIER * _median(misfit))
    return log - (slope * slant + path_weight * path)


@kernel
def _fit_plane(samples: np.ndarray, used: np.ndarray) -> tuple[float, float, float]:
    """The rows of `samples` are x, y and z. By least squares, z's intercept and its slopes in x and y."""
    n = x = y = z = xx = xy = xz = yy = yz = 0.0
    for index in range(len(used)):
        if used[index]:
            a, b = np.float64(samples[0, index]), np.float64(samples[1, index])
            c = np.float64(samples[2, index])
            n, x, y, z = n + 1, x + a, y + b, z + c
            xx, xy, xz, yy, yz = xx + a * a, xy + a * b, xz + a * c, yy + b * b, yz + b * c
    xx, xy, yy = xx - x * x / n + _RIDGE, xy - x * y / n, yy - y * y / n + _RIDGE
    xz, yz = xz - x * z / n, yz - y * z / n
    determinant = xx * yy - xy * xy
    along_x, along_y = (xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant
    return float((z - along_x * x - along_y * y) / n), float(along_x), float(along_y)


def _line_through_rings(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """A first intercept and slope, from medians: a hole can fill the disk's centre, but not most rings."""
    step = len(x) // (_RINGS * _RING_SAMPLES) + 1
    x, y = x[::step], y[::step]
    rings = np.argsort(x)[: len(x) - len(x) % _RINGS].reshape(_RINGS, -1)
    x, y = _median(x[rings]), _median(y[rings])
    inner, outer = _RING_PAIRS
    slope = _median((y[outer] - y[inner]) / np.maximum(x[outer] - x[inner], 1e-6))
    return float(_median(y - slope * x)), float(slope)


def _median(values: np.ndarray) -> np.ndarray:
    """The middle one along the last axis. `np.median` takes several times as long on so few."""
    middle = values.shape[-1] // 2
    return np.partition(values, middle)[..., middle]


def _log_path(mu: np.ndarray) -> np.ndarray:
    """The log of the line of sight's length within a shell of corona, over its length at disk centre."""
    return np.log((np.sqrt(mu * mu + ((1 + _CORONA_RADII) ** 2 - 1)) - mu) / _CORONA_RADII)
