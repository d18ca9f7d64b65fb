"""The hourly forecast: what was known at the time of issue, put through the model."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.moments import Moment, as_period
from keeptrack.holes.catalogue.remembered import MEMORY_DAYS, looks_of
from keeptrack.holes.catalogue.wind.measured import Measured, read_speeds
from keeptrack.holes.catalogue.wind.model import Model, fitted_model, predict, regression
from keeptrack.holes.catalogue.wind.recurrence import recurrence
from keeptrack.holes.catalogue.wind.sources import GRID, sources
from keeptrack.holes.sphere import sun

USUAL_DAYS, MAX_DAYS = 27, 365

_DAY = pd.Timedelta(days=1)
_LATEST_LASTS = 10 * _DAY  # Nothing is left of its error by then.
_LEAST_TRUST = 0.01


class Known(NamedTuple):
    """All that a forecast rests on."""

    predictors: pd.DataFrame
    """A row for each hour ahead, indexed by time."""
    latest: pd.DataFrame
    """The same for the latest measurement, with its `measured_km_s`. No row if there is no recent one."""


def forecast(
    maps: MapRange, at: Moment | None = None, measured: "Measured | None" = None, days: float = USUAL_DAYS
) -> pd.DataFrame:
    """See `Catalogue.wind_forecast`. The table's `attrs["basis"]` says in a sentence what it rests on."""
    if not 0 < days <= MAX_DAYS:
        raise InputError(
            f"a forecast cannot reach {days} days ahead. Choose more than 0 and at most {MAX_DAYS}."
        )
    maps = maps.known_at(at)
    if not maps.span:
        raise InputError(f"{maps.database.name} holds no maps yet, so there is nothing to forecast from.")
    issue = pd.Timestamp(maps.time_of(maps.span[-1]) if at is None else as_period(at)[1])
    speeds = read_speeds(pd.Series() if measured is None else measured).loc[:issue]
    known = known_at(maps, speeds, issue, days)
    rows = foresee(known, fitted_model())
    rows.attrs["basis"] = _basis(known, speeds, measured is not None)
    return rows


def known_at(maps: MapRange, speeds: pd.Series, issue: pd.Timestamp, days: float) -> Known:
    """From maps and hourly speeds that end by the time of issue."""
    start = issue.ceil("h")
    ahead = pd.date_range(start, start + days * _DAY, freq="h", inclusive="left", unit="ns")
    latest = speeds.loc[issue - _LATEST_LASTS :].tail(1)
    hours = pd.DatetimeIndex(latest.index.append(ahead))
    looks = list(looks_of(maps.last_days(MEMORY_DAYS), GRID))
    table = pd.DataFrame(sources(looks, sun.to_days(hours.to_numpy())) | recurrence(speeds, hours), hours)
    return Known(table.iloc[len(latest) :], table.iloc[: len(latest)].assign(measured_km_s=latest))


def latest_error(known: Known, model: Model) -> tuple[float, np.ndarray]:
    """The latest measurement less the regression, and the days from it to each hour ahead."""
    if known.latest.empty:
        return 0, np.full(len(known.predictors), np.inf)
    error = known.latest["measured_km_s"] - regression(known.latest, model.speed)
    return error.item(), np.asarray((known.predictors.index - known.latest.index[0]) / _DAY)


def foresee(known: Known, model: Model) -> pd.DataFrame:
    rows = predict(model, known.predictors, *latest_error(known, model))
    rows.insert(0, "time", known.predictors.index)
    return rows.assign(id=known.predictors["id"].to_numpy())


def _basis(known: Known, speeds: pd.Series, was_given: bool) -> str:
    if not was_given:
        return "From the maps alone: no measured wind was given."
    if speeds.empty:
        return "From the maps alone: the measured wind has no speed up to this time."
    if known.latest.empty and known.predictors["trust"].max() < _LEAST_TRUST:
        return f"From the maps alone: the measured wind ends on {speeds.index[-1]:%Y-%m-%d}, too long ago."
    return f"From the maps, and the wind measured up to {speeds.index[-1]:%Y-%m-%d %H:%M}."
