"""A run's start, before it has reached its attractor; and an end that has still not reached it."""

import numpy as np

from keeptrack.sweep.types import Floats

SETTLED_SHARES = (0.5, 0.25)  # The ends of a run that stand for its attractor, in turn.
LEAST_WINDOWS = 10  # In that end. Fewer would not show how much the attractor varies by itself.
WINDOW = np.array([1, 3, 3, 1]) / 8  # Merges windows into ones twice as long.
TOLERANCE = 0.01  # A mean or an amplitude within this share of the axis's deviation has arrived.
NOTICEABLE = 0.15  # A start that is never this share of a deviation away is no transient.
FAINT_AXIS = 0.01  # An axis is judged as if its deviation were at least this share of the largest.
# A transient goes FAR times as far from the attractor's mean figures as anything after it, and lasts as long
# as MOSTLY of its windows are OUTSIDE times as far as the settled end's.
FAR, MOSTLY, OUTSIDE = 4.0, 0.8, 1.5

TREND_WINDOWS, LATE_WINDOWS = 8, 4
LEAST_TREND_SAMPLES = 40
# What the late windows must change by, as a share of the deviation, for a run to be unsettled.
LATE_GROWTH, LATE_DRIFT = 0.02, 0.25
NEARLY_IN_ORDER = 0.95  # A rank correlation with time that chance gives once in a thousand runs.
SUDDEN_GROWTH = 2.0


def transient_length(run: Floats) -> int:
    """The samples at the start whose mean or amplitude, over any span of time, is unlike all that follows."""
    start = 0
    for share in SETTLED_SHARES:
        start = _departure(run, start, int(share * len(run)))
    return start


def deviations(run: Floats) -> Floats:
    """Of each axis, but no less than `FAINT_AXIS` of the largest, and never 0."""
    spread = run.std(axis=0)
    return np.maximum(spread, FAINT_AXIS * spread.max() or 1.0)


def _departure(run: Floats, start: int, settled: int) -> int:
    """The start, judged by the last `settled` samples. Short windows go first: a spike costs only itself."""
    if settled < LEAST_WINDOWS:
        return start
    means = np.ascontiguousarray(((run[start:] - run[-1]) / deviations(run[-settled:])).T)
    variances = np.zeros_like(means)
    stride = 1
    while (reference := settled // stride - len(WINDOW) // 2) >= LEAST_WINDOWS:
        figures = np.vstack([means, np.log(variances + TOLERANCE**2) / 2])
        cut = _leading_outliers(figures, reference, begun=start > 0)
        if cut and stride > 1:
            cut += 1  # A window hardly sees its own first samples.
        start += cut * stride
        means, variances = _merged(means[:, cut:], variances[:, cut:])
        stride *= 2
    return start


def _leading_outliers(figures: Floats, reference: int, begun: bool) -> int:
    """`figures` has a column for each window, of which the last `reference` are on the attractor.

    Once a transient has `begun` to be cut, its faint remainder needs no further proof.
    """
    settled = figures[:, -reference:]
    scatter = np.hypot(settled.std(axis=1, keepdims=True), TOLERANCE)
    distances = np.linalg.norm((figures - settled.mean(axis=1, keepdims=True)) / scatter, axis=0)
    usual = max(distances[-reference:].max(), 1.0)
    outside = distances > OUTSIDE * usual
    ends = np.flatnonzero(outside & (outside.cumsum() >= MOSTLY * np.arange(1, len(outside) + 1)))
    if not ends.size:
        return 0
    cut = int(ends[-1]) + 1
    later = max(distances[cut:].max() / OUTSIDE, usual)
    return cut if begun or distances[:cut].max() > max(FAR * later, NOTICEABLE / TOLERANCE) else 0


def _merged(means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    count = (means.shape[1] - len(WINDOW)) // 2 + 1
    parts = [(weight, np.s_[:, first : first + 2 * count : 2]) for first, weight in enumerate(WINDOW)]
    mean, variance = np.zeros((2, len(means), count))
    for weight, part in parts:
        mean += weight * means[part]
    for weight, part in parts:
        variance += weight * (variances[part] + np.square(means[part] - mean))
    return mean, variance


def trend(run: Floats) -> str | None:
    """Whether a run is still "growing", "decaying" or "drifting" at its end."""
    if len(run) < LEAST_TREND_SAMPLES:
        return None
    # Overlapping triangles cannot beat slowly against the motion's own period, as abutting windows can.
    hops = np.linspace(-1, TREND_WINDOWS, len(run))
    windows = np.maximum(1 - np.abs(hops - np.arange(TREND_WINDOWS)[:, None]), 0)
    windows /= windows.sum(axis=1, keepdims=True)
    centred, scale = run - run.mean(axis=0), deviations(run[len(run) // 2 :])
    means = windows @ centred
    amplitudes = np.sqrt(np.maximum(windows @ centred**2 - means**2, 0))
    sizes = np.linalg.norm(amplitudes, axis=1, keepdims=True)

    if sizes[-1] > SUDDEN_GROWTH * sizes[:-LATE_WINDOWS].max() and sizes[-1] > sizes[-2]:
        return "growing"
    for figures, unit, order in ((sizes, np.linalg.norm(scale), NEARLY_IN_ORDER), (amplitudes, scale, 1)):
        if change := _steady_change(figures / unit, LATE_GROWTH, order):
            return "growing" if change > 0 else "decaying"
    return "drifting" if _steady_change(means / scale, LATE_DRIFT, 1) else None


def _steady_change(figures: Floats, least: float, order: float) -> float:
    """The greatest late change over `least`, among columns whose rank correlation with time is `order`."""
    # By the median step, since one quiet spell at the end of a chaotic run is no trend.
    late = (LATE_WINDOWS - 1) * np.median(np.diff(figures[-LATE_WINDOWS:], axis=0), axis=0)
    ranks = (figures * np.sign(late)).argsort(axis=0).argsort(axis=0)
    disorder = np.square(ranks - np.arange(TREND_WINDOWS)[:, None]).sum(axis=0)
    correlations = 1 - 6 * disorder / (TREND_WINDOWS**3 - TREND_WINDOWS)  # Spearman's.
    return float(max(late[(correlations >= order) & (np.abs(late) > least)], key=abs, default=0))
