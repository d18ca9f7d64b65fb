"""What the measured wind says of the coming hours: streams return with the Sun's rotation."""

import numpy as np
import pandas as pd

USUAL_KM_S = 415
"""The mean speed at Earth."""

PERIOD_HOURS = 655
_SMOOTHING_HOURS = 20
_RISE_OVER_HOURS = 24  # Either way.
_BRIDGED_HOURS = 24  # So that daily means count as an unbroken record.
_TRUST_KEPT_PER_ROTATION = 0.5
_MOST_ROTATIONS = 3
USEFUL_HISTORY = pd.Timedelta(hours=_MOST_ROTATIONS * PERIOD_HOURS)


def recurrence(speeds: pd.Series, hours: pd.DatetimeIndex) -> dict[str, np.ndarray]:
    """The wind a rotation before each hour; or, where that was not measured, two or three before.

    `excess_km_s` is its smoothed speed above the usual, and `rise_km_s` its change over two days.
    `trust` is 1 if the last rotation was measured, less for earlier ones, and 0 if none was.
    """
    record = pd.date_range(hours.min() - USEFUL_HISTORY, hours.max(), freq="h")
    excess, coverage = _smoothed(speeds.reindex(record) - USUAL_KM_S)
    rise = np.roll(excess, -_RISE_OVER_HOURS) - np.roll(excess, _RISE_OVER_HOURS)
    rise *= np.roll(coverage, -_RISE_OVER_HOURS) * np.roll(coverage, _RISE_OVER_HOURS)

    earlier = record.get_indexer(hours) - PERIOD_HOURS * np.arange(1, _MOST_ROTATIONS + 1)[:, None]
    weights = coverage[earlier]
    weights[1:] *= np.cumprod(_TRUST_KEPT_PER_ROTATION * (1 - weights[:-1]), axis=0)
    trust = weights.sum(axis=0)
    weights /= np.where(trust > 0, trust, 1)
    return {
        "excess_km_s": (weights * excess[earlier]).sum(axis=0),
        "rise_km_s": (weights * rise[earlier]).sum(axis=0),
        "trust": trust,
    }


def _smoothed(record: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The Gaussian mean of the hours that were measured, and their share of the weight."""
    values = record.interpolate(limit=_BRIDGED_HOURS // 2, limit_direction="both", limit_area="inside")
    kernel = np.exp(-0.5 * np.linspace(-4, 4, 8 * _SMOOTHING_HOURS + 1) ** 2)
    total = np.convolve(values.fillna(0), kernel / kernel.sum(), "same")
    coverage = np.convolve(values.notna(), kernel / kernel.sum(), "same")
    return total / np.where(coverage > 0, coverage, 1), coverage
