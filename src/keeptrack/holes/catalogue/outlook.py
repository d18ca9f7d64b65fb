"""The coming passages of known holes: when, how large, and how likely."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.moments import Moment
from keeptrack.holes.catalogue.prospects import FEATURES, Prospects, prospects
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.sphere import sun

USUAL_DAYS = 28
MAX_DAYS = 365

OUTLOOK = np.dtype(
    [
        ("id", "i8"),
        *((name, "M8[ns]") for name in ("east_limb", "leading_edge", "crossing", "trailing_edge")),
        *((name, "f8") for name in ("chance", "area_sr", "area_low_sr", "area_high_sr", "lat")),
        ("polarity", "i8"),
    ]
)
MODEL_FILE = "outlook_model.json"


class Model(NamedTuple):
    """Weights for `FEATURES`. `python -m benchmarks.outlook --refit` makes them."""

    odds: np.ndarray
    """They give the logarithm of the odds that the hole is there."""
    growth: np.ndarray
    """They give the logarithm of its median area then, over its area so far."""
    spread: np.ndarray
    """They give the logarithm of half the width of the 80% interval for that logarithm."""


@cache
def fitted_model() -> Model:
    stored = json.loads(files("keeptrack.holes.catalogue").joinpath(MODEL_FILE).read_text())
    return Model(*(np.array([stored[part].get(name, 0.0) for name in FEATURES]) for part in Model._fields))


def outlook(stretch: Stretch, days: float) -> np.ndarray:
    """OUTLOOK records in order of crossing, for this many days from the last map."""
    if not 0 < days <= MAX_DAYS:
        raise InputError(
            f"an outlook cannot reach {days} days ahead. Choose more than 0 and at most {MAX_DAYS}."
        )
    return foresee(prospects(stretch, days), fitted_model())


def foresee(prospects: Prospects, model: Model) -> np.ndarray:
    """OUTLOOK records."""
    passages, features = prospects
    rows = np.zeros(len(passages), OUTLOOK)
    for name in ("id", "lat", "polarity"):
        rows[name] = passages[name]
    days_per_deg = passages["period_days"] / 360
    leading = passages["day"] - passages["west_deg"] * days_per_deg
    rows["east_limb"] = sun.from_days(leading - 90 * days_per_deg)
    rows["leading_edge"] = sun.from_days(leading)
    rows["crossing"] = sun.from_days(passages["day"])
    rows["trailing_edge"] = sun.from_days(passages["day"] + passages["east_deg"] * days_per_deg)

    rows["chance"] = 1 / (1 + np.exp(-features @ model.odds))
    rows["area_sr"] = passages["area_sr"] * np.exp(features @ model.growth)
    factor = np.exp(np.exp(features @ model.spread))
    rows["area_low_sr"], rows["area_high_sr"] = rows["area_sr"] / factor, rows["area_sr"] * factor
    return rows


def known_at(stretch: Stretch, at: Moment | None) -> Stretch:
    """The maps up to a time, for a forecast that must know nothing later."""
    if at is None:
        return stretch
    name = stretch.database.name
    if stretch.database.header.hindsight:
        raise InputError(
            f"{name} was tracked with hindsight, so its IDs at {at} already know later maps. "
            "Leave out `at`, or use a catalogue tracked without hindsight."
        )
    known = stretch.during(None, at)
    if stretch.span and not known.span:
        first = show_time(stretch.time_of(stretch.span.start))
        raise InputError(f"{name} has no map up to {at}. Its first is for {first}.")
    return known
