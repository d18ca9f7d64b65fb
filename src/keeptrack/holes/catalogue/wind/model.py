"""The regression from predictors to a speed and its interval. `docs/wind.md` gives the formulas."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.wind.recurrence import USUAL_KM_S

Terms: TypeAlias = dict[str, np.ndarray]
Weights: TypeAlias = dict[str, float]

MODEL_FILE = "model.json"

# Masks may be drawn more or less generously than those of the fit, which must not be extrapolated.
_BELT_RANGE = 0.04, 0.125
_AMPLE_SHARE = 0.25
_SLOWEST_KM_S, _FAST_KM_S, _MOST_BEYOND_KM_S = 270, 550, 120
_LEAST_SINCE_DAYS = 1 / 48  # So that the hour that was measured has an interval too.


class Model(NamedTuple):
    """Weights by the names of terms. `python -m benchmarks.wind --refit` makes them."""

    speed: Weights
    """Of `speed_terms`."""
    below: Weights
    above: Weights
    """Of `spread_terms`. They give the logarithms of the distances to the 10% and 90% quantiles."""
    persistence_days: float
    """The error at the latest measurement fades by a factor of e in this time."""
    peak: Weights
    """How far a stream's highest hour lies above the forecast's peak, in widths of the interval there."""


@cache
def fitted_model() -> Model:
    return Model(**json.loads(files(__package__).joinpath(MODEL_FILE).read_text()))


def speed_terms(predictors: pd.DataFrame) -> Terms:
    """Two regressions, from the maps alone and with the last rotation's wind, mixed by the trust in that."""
    column = {name: values.to_numpy() for name, values in predictors.items()}
    of_maps = {
        "constant": 1,
        "holes": _saturated(column["holes"], _AMPLE_SHARE),
        "tail": column["holes_ahead"],
    }
    of_wind = {
        "recurrence": column["excess_km_s"] * column["belt"].clip(*_BELT_RANGE),
        "steepening": column["rise_km_s"] * _saturated(column["near_holes"], _AMPLE_SHARE),
        "growth": _saturated(column["growth"], _AMPLE_SHARE),
        "approach": column["approach"],
    }
    trust = column["trust"]
    terms = {name: trust * values for name, values in (of_maps | of_wind).items()}
    return terms | {f"{name}_alone": (1 - trust) * values for name, values in of_maps.items()}


def regression(predictors: pd.DataFrame, weights: Weights) -> np.ndarray:
    """The speed before the latest measurement is heeded. However large a hole, its wind levels off."""
    speed = weighted_sum(speed_terms(predictors), weights)
    return np.minimum(speed, _FAST_KM_S + _saturated(np.maximum(speed - _FAST_KM_S, 0), _MOST_BEYOND_KM_S))


def spread_terms(predictors: pd.DataFrame, speed_km_s: np.ndarray) -> Terms:
    level = np.log(np.minimum(speed_km_s, _FAST_KM_S + _MOST_BEYOND_KM_S) / USUAL_KM_S)
    return {
        "constant": np.ones(len(predictors)),
        "speed": level,
        "speed_squared": level**2,
        "staleness": predictors["staleness"].to_numpy(),
        "unmeasured": 1 - predictors["trust"].to_numpy(),
    }


def weighted_sum(terms: Terms, weights: Weights) -> np.ndarray:
    return np.sum([weights[name] * values for name, values in terms.items()], axis=0)


def predict(
    model: Model, predictors: pd.DataFrame, error_km_s: np.ndarray | float, since_days: np.ndarray
) -> pd.DataFrame:
    """Speeds and intervals, given the regression's error at the latest measurement and the time since."""
    kept = np.exp(-np.maximum(since_days, _LEAST_SINCE_DAYS) / model.persistence_days)
    speed = np.maximum(regression(predictors, model.speed) + kept * error_km_s, _SLOWEST_KM_S)
    terms, unknown = spread_terms(predictors, speed), np.sqrt(1 - kept**2)
    below, above = (unknown * np.exp(weighted_sum(terms, side)) for side in (model.below, model.above))
    return pd.DataFrame({"speed_km_s": speed, "low_km_s": speed - below, "high_km_s": speed + above})


def _saturated(values: np.ndarray, limit: float) -> np.ndarray:
    return limit * np.tanh(values / limit)
