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

# The fit has seen no more than these, so masks that are drawn more generously must not extrapolate it.
_MOST_HOLES, _BELT_RANGE = 0.45, (0.03, 0.16)
_MEAN_HOLES = 0.1
_SLOWEST_KM_S = 270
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
    holes = np.minimum(column["holes"], _MOST_HOLES) - _MEAN_HOLES
    alone = {
        "alone": 1,
        "alone_holes": holes,
        "alone_fresh_holes": holes * (1 - column["staleness"]),
    }
    measured = {
        "constant": 1,
        "holes": holes,
        "recurrence": column["excess_km_s"] * column["belt"].clip(*_BELT_RANGE),
        "steepening": column["rise_km_s"] * holes,
        "growth": column["growth"],
        "approach": column["approach"],
    }
    trust = column["trust"]
    terms = {name: (1 - trust) * values for name, values in alone.items()}
    return terms | {name: trust * values for name, values in measured.items()}


def spread_terms(predictors: pd.DataFrame, speed_km_s: np.ndarray) -> Terms:
    return {
        "constant": np.ones(len(predictors)),
        "speed": np.log(speed_km_s / USUAL_KM_S),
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
    speed = np.maximum(weighted_sum(speed_terms(predictors), model.speed) + kept * error_km_s, _SLOWEST_KM_S)
    terms, unknown = spread_terms(predictors, speed), np.sqrt(1 - kept**2)
    below, above = (unknown * np.exp(weighted_sum(terms, side)) for side in (model.below, model.above))
    return pd.DataFrame({"speed_km_s": speed, "low_km_s": speed - below, "high_km_s": speed + above})
