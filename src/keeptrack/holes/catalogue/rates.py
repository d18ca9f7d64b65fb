"""Rates of rotation, fitted to a hole's sightings and to nothing else.

A centroid moves for three reasons: the hole drifts, its edge flickers from map to map, and its shape wanders
for good. A straight line is fitted under each of several mixtures of flicker and wander, and the fits are
averaged by how well each explains the sightings. So the error is the sightings' own scatter, and it is wide
where the scatter does not average away.
"""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.arrays import count_changes, date_of, pairs, signed_angle
from keeptrack.holes.sphere import sun

LOOK_BACK_DAYS = 90
"""A rate "as known at that time" rests on this many days: enough for four maps a rotation apart."""

_LEAST_FIXES = 4  # Two make the line, and two more say how far to trust it.
_GREATEST_ERROR_DEG_DAY = 0.5  # Beyond this, rigid and differential rotation are alike.
_LEAST_SCATTER_DEG = 0.1  # A hole that has not yet moved by a pixel is not known to stand still.
_WANDER = np.array([0, 0.3, 3, 30])[:, None]
"""The mixtures: the variance that wander adds in a day, over the variance of flicker."""
_WANDER_ODDS = np.array([3, 1, 1, 1])[:, None]
_DAYS_PER_RESHAPING = 10.0
"""Gaining or losing a piece moves a centroid too. A change of area by a factor of e counts as this long."""


class Fixes(NamedTuple):
    """Whole sightings, at most one a day for each hole, in order of ID and then of time."""

    id: np.ndarray
    day: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    area_sr: np.ndarray


class Rates(NamedTuple):
    """Sidereal rates and their standard errors in degrees a day; NaN where they were not measured."""

    rate: np.ndarray
    error: np.ndarray


def usual_drift(lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What to expect of an unmeasured hole's drift in Carrington longitude, and how far it may differ.

    Holes range from rigid to fully differential. This serves forecasts, and is never reported as a rate.
    """
    differential = sun.differential_rate(lat) - sun.CARRINGTON_DEG_DAY
    return differential / 2, np.hypot(0.35 * differential, 0.1)


def daily_means(sightings: Fixes) -> Fixes:
    """One fix for each hole and day, from any number of sightings in order of ID and time."""
    fix = count_changes(sightings.id, date_of(sightings.day))
    begins = np.diff(fix, prepend=-1) != 0

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(fix, values) / np.bincount(fix)

    first_lon = sightings.lon[begins]
    lon = first_lon + mean(signed_angle(sightings.lon - first_lon[fix]))
    return Fixes(sightings.id[begins], mean(sightings.day), lon, mean(sightings.lat), mean(sightings.area_sr))


def lifelong_rates(fixes: Fixes, ids: np.ndarray) -> Rates:
    """The rate of each of these IDs, from all its fixes."""
    return _fit(fixes, np.searchsorted(fixes.id, ids), np.searchsorted(fixes.id, ids, side="right"))


def running_rates(fixes: Fixes, ids: np.ndarray, days: np.ndarray) -> Rates:
    """The rate of each ID as known on each day, from its fixes of the `LOOK_BACK_DAYS` until then."""
    keys = pairs(fixes.id, fixes.day)
    earliest = date_of(days) - LOOK_BACK_DAYS
    starts = np.searchsorted(keys, pairs(ids, earliest))
    stops = np.searchsorted(keys, pairs(ids, days), side="right")
    _, distinct, repeats = np.unique(starts * (len(keys) + 1) + stops, return_index=True, return_inverse=True)
    rates = _fit(fixes, starts[distinct], stops[distinct])
    return Rates(rates.rate[repeats], rates.error[repeats])


def _fit(fixes: Fixes, starts: np.ndarray, stops: np.ndarray) -> Rates:
    """A fit to each stretch of fixes. No stretch affects another, even by rounding."""
    rates = Rates(np.full(len(starts), np.nan), np.full(len(starts), np.nan))
    counts = stops - starts
    chosen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _LEAST_FIXES)]
    if len(chosen) == 0:
        return rates
    time_time, time_lon, lon_lon, log_variances = _whitened_sums(fixes, starts[chosen], counts[chosen])

    freedom = counts[chosen] - 2
    drifts = time_lon / time_time
    scatter = np.maximum(lon_lon - drifts * time_lon, 0) / freedom + _LEAST_SCATTER_DEG**2
    # The restricted likelihood of each mixture.
    log_likelihood = -(freedom * np.log(scatter) + log_variances + np.log(time_time)) / 2
    weights = _WANDER_ODDS * np.exp(log_likelihood - log_likelihood.max(axis=0))
    weights /= weights.sum(axis=0)

    drift = (weights * drifts).sum(axis=0)
    error = np.exp((weights * np.log(scatter / time_time)).sum(axis=0) / 2) * _student_factor(freedom)
    measured = error <= _GREATEST_ERROR_DEG_DAY
    rates.rate[chosen[measured]] = sun.CARRINGTON_DEG_DAY + drift[measured]
    rates.error[chosen[measured]] = error[measured]
    return rates


def _whitened_sums(fixes: Fixes, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The sums of generalised least squares, each as (mixture, stretch). The longest stretch comes first.

    A Kalman filter for a wandering level runs over the longitudes and over the times. What it fails to
    foresee of each is independent from fix to fix, so that plain least squares applies.
    """
    day_steps = np.diff(fixes.day)
    likely = usual_drift(fixes.lat[1:])[0] * day_steps  # Only to count whole turns after a long absence.
    lon_steps = likely + signed_angle(np.diff(fixes.lon) - likely)
    wander_days = day_steps + _DAYS_PER_RESHAPING * np.diff(np.log(fixes.area_sr)) ** 2

    sums = np.zeros((4, len(_WANDER), len(starts)))
    level_variance = np.ones(sums.shape[1:])
    time_lag, lon_lag = np.zeros((2, *sums.shape[1:]))
    unfinished = np.searchsorted(-counts, -np.arange(1, counts[0]))
    for step, active in enumerate(unfinished):
        places = starts[:active] + step
        variance = level_variance[:, :active] + _WANDER * wander_days[places] + 1
        time_surprise = time_lag[:, :active] + day_steps[places]
        lon_surprise = lon_lag[:, :active] + lon_steps[places]
        time_lag, lon_lag = time_surprise / variance, lon_surprise / variance
        level_variance = 1 - 1 / variance
        sums[0, :, :active] += time_surprise * time_lag
        sums[1, :, :active] += time_surprise * lon_lag
        sums[2, :, :active] += lon_surprise * lon_lag
        sums[3, :, :active] += np.log(variance)
    return sums


def _student_factor(freedom: np.ndarray) -> np.ndarray:
    """Widens an error that rests on few fixes: Student's 97.7% point over the normal's, within 3%."""
    return 1 + 1.25 / freedom + 2.5 / freedom**2
