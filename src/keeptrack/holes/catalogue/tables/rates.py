"""Rates of rotation, fitted to a hole's sightings and to nothing else.

A centroid moves for four reasons: the hole drifts, its edge flickers from map to map, its shape wanders for
good, and the corona hides another side of it as it crosses the disk. The fit is

    lon = a + drift · day + b · (angle from the observer's meridian) + flicker + wander.

Within one passage that angle grows with time, so nothing tells b from the drift, and there is no rate. Fits
are made under several mixtures of flicker and wander, and averaged by how well each explains the sightings.
"""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.coverage import GOOD_WEIGHT, coverage_of
from keeptrack.holes.catalogue.tables.sightings import (
    Survey,
    date_of,
    sightings_of,
    stored_regions,
    with_views,
)
from keeptrack.holes.regions.priors import usual_drift
from keeptrack.holes.sphere import sun

LOOK_BACK_DAYS = 90
"""A rate "as known at that time" rests on this many days: enough for four maps a rotation apart."""

RATE_COLUMNS = ["rate_deg_day", "rate_error_deg_day"]

_WIDEST_FIX_DEG = 180.0  # The centroid of a wider hole says little of how it turns.
_LEAST_FIXES = 4  # Two make the line, and two more say how far to trust it.
_GREATEST_ERROR_DEG_DAY = 0.5  # Beyond this, rigid and differential rotation are alike.
_LEAST_SCATTER_DEG = 0.1  # A hole that has not yet moved by a pixel is not known to stand still.
_LEAST_BASELINE_DAYS = 1e-6  # It keeps the error of a single passage huge, but finite.
_WANDER = np.array([0, 0.3, 3, 30])[:, None]
"""The mixtures: the variance that wander adds in a day, over the variance of flicker."""
_WANDER_ODDS = np.array([3, 1, 1, 1])[:, None]
_DAYS_PER_RESHAPING = 10.0
"""Gaining or losing a piece moves a centroid too. A change of area by a factor of e counts as this long."""


def lifelong_rates(sightings: pd.DataFrame) -> pd.DataFrame:
    """By ID, the rate from the daily means of all these sightings. A hole without fixes has no row."""
    fixes = _fixes(sightings)
    ids, starts, counts = np.unique(fixes["id"], return_index=True, return_counts=True)
    return pd.DataFrame(_fit(fixes, starts, counts), ids, RATE_COLUMNS)


def running_rates(survey: Survey) -> np.ndarray:
    """For each sighting: the rate and its error, from the first map of each of the days until then."""
    maps, sightings = survey.maps, survey.sightings
    daily = sightings[sightings["frame"].isin(maps.first_frames())]
    if maps.span and maps.span.start > 0:
        earliest = maps.times[0].astype("datetime64[D]") - np.timedelta64(LOOK_BACK_DAYS, "D")
        before = maps.part(range(maps.span.start)).between(earliest, None)
        frames = before.first_frames()
        earlier = sightings_of(stored_regions(before, frames))
        daily = pd.concat(
            [with_views(earlier, before, coverage_of(before, frames)), daily], ignore_index=True
        )
    fixes = _fixes(daily)

    # Complex numbers sort by their real part, and then by the other.
    keys = fixes["id"].to_numpy() + 1j * fixes["day"].to_numpy()
    ids, days = sightings["id"].to_numpy(), sightings["day"].to_numpy()
    starts = np.searchsorted(keys, ids + 1j * (date_of(days) - LOOK_BACK_DAYS))
    counts = np.searchsorted(keys, ids + 1j * days, side="right") - starts
    _, distinct, repeats = np.unique(
        starts * (len(keys) + 1) + counts, return_index=True, return_inverse=True
    )
    return _fit(fixes, starts[distinct], counts[distinct])[repeats]


def _fixes(sightings: pd.DataFrame) -> pd.DataFrame:
    """By hole and day, the mean of the sightings whose centroid moves with the hole.

    A cut hole's follows the limb, and a cap has none.
    """
    is_narrow = sightings["east_deg"] + sightings["west_deg"] <= _WIDEST_FIX_DEG
    is_clear = ~sightings["cut"] & (sightings["weight"] >= GOOD_WEIGHT)
    is_usable = (is_narrow & is_clear & ~sightings["polar"]).to_numpy()
    names = "id", "day", "lat", "lon", "area_sr", "from_meridian"
    usable = {name: sightings[name].to_numpy()[is_usable] for name in names}
    hole_days = usable["id"] + 1j * date_of(usable["day"])
    _, first, fix, counts = np.unique(hole_days, return_index=True, return_inverse=True, return_counts=True)
    first_lon = usable["lon"][first][fix]
    usable["lon"] = first_lon + sun.signed_angle(usable["lon"] - first_lon)
    means = {name: np.bincount(fix, values) / counts for name, values in usable.items()}
    return pd.DataFrame(means | {"id": usable["id"][first]})


def _fit(fixes: pd.DataFrame, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The rate and error from each series of fixes, or NaN. No series affects another, even by rounding."""
    rates = np.full((len(starts), 2), np.nan)
    chosen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _LEAST_FIXES)]
    if len(chosen) == 0:
        return rates
    sums, log_variances = _whitened_sums(fixes, starts[chosen], counts[chosen])

    # Take out of time and longitude all that the angle from the meridian explains.
    has_angle = sums[2, 2] > 0
    angle_angle = np.where(has_angle, sums[2, 2], 1)
    (time_time, time_lon), (_, lon_lon) = sums[:2, :2] - sums[:2, None, 2] * sums[None, 2, :2] / angle_angle
    time_time = np.maximum(time_time, _LEAST_BASELINE_DAYS**2)

    freedom = counts[chosen] - 2 - has_angle[0]
    drifts = time_lon / time_time
    scatter = np.maximum(lon_lon - drifts * time_lon, 0) / freedom + _LEAST_SCATTER_DEG**2
    # The restricted likelihood of each mixture.
    log_likelihood = -(freedom * np.log(scatter) + log_variances + np.log(time_time * angle_angle)) / 2
    weights = _WANDER_ODDS * np.exp(log_likelihood - log_likelihood.max(axis=0))
    weights /= weights.sum(axis=0)

    rate = sun.CARRINGTON_DEG_DAY + (weights * drifts).sum(axis=0)
    error = np.exp((weights * np.log(scatter / time_time)).sum(axis=0) / 2) * _student_factor(freedom)
    is_measured = error <= _GREATEST_ERROR_DEG_DAY
    rates[chosen[is_measured]] = np.column_stack([rate, error])[is_measured]
    return rates


def _steps(fixes: pd.DataFrame) -> np.ndarray:
    """From each fix to the next: the change in time, in longitude, and in the angle from the meridian."""
    days = np.diff(fixes["day"])
    likely = usual_drift(fixes["lat"].to_numpy()[1:])[0] * days  # Only to count whole turns after an absence.
    lons = likely + sun.signed_angle(np.diff(fixes["lon"]) - likely)
    # Only the observer's part of the angle, or the centroid's noise would explain itself.
    return np.array([days, lons, np.nan_to_num(np.diff(fixes["from_meridian"]) - lons)])


def _whitened_sums(
    fixes: pd.DataFrame, starts: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Generalised least squares' sums, as (variable, variable, mixture, series), and the log determinant.

    A Kalman filter for a wandering level runs over each variable of `_steps`. What it fails to foresee is
    independent from fix to fix, so that plain least squares applies. The longest series comes first.
    """
    steps = _steps(fixes)
    wander_days = steps[0] + _DAYS_PER_RESHAPING * np.diff(np.log(fixes["area_sr"])) ** 2
    shape = len(_WANDER), len(starts)
    sums, log_variances = np.zeros((3, 3, *shape)), np.zeros(shape)
    lags, level_variance = np.zeros((3, *shape)), np.ones(shape)
    unfinished = np.searchsorted(-counts, -np.arange(1, counts[0]))
    for step, active in enumerate(unfinished):
        places = starts[:active] + step
        variance = level_variance[:, :active] + _WANDER * wander_days[places] + 1
        surprises = lags[..., :active] + steps[:, None, places]
        lags, level_variance = surprises / variance, 1 - 1 / variance
        sums[..., :active] += surprises[:, None] * lags
        log_variances[:, :active] += np.log(variance)
    return sums, log_variances


def _student_factor(freedom: np.ndarray) -> np.ndarray:
    """Widens an error that rests on few fixes: Student's 97.7% point over the normal's."""
    return 1 + 1.25 / freedom + 2.5 / freedom**2
