"""The coming passages of known holes: when, how large, and how likely."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.arrays import date_of, pairs
from keeptrack.holes.catalogue.crossings import passages_of
from keeptrack.holes.catalogue.moments import Moment
from keeptrack.holes.catalogue.rates import LOOK_BACK_DAYS
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.catalogue.survey import Survey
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
FEATURES = (
    "constant",
    "size",
    "presence",
    "constancy",
    "age",
    "latitude",
    "wait",
    "recurrence",
    "volatility",
)
MODEL_FILE = "outlook_model.json"

_TYPICAL_SR = 0.03
_TYPICAL_LAT = 30.0
_FADING_DAYS = 14.0
_TYPICAL_CHANGE = 0.5
_IMAGINED_HOLES = 4
"""A young catalogue is taken to have seen this many: half of them recurred, and they changed as is typical."""


class Model(NamedTuple):
    """Weights for `FEATURES`. `python -m benchmarks.outlook --refit` makes them."""

    odds: np.ndarray
    """They give the logarithm of the odds that the hole is there."""
    growth: np.ndarray
    """They give the logarithm of its median area then, over its area so far."""
    spread: np.ndarray
    """They give the logarithm of half the width of the 80% interval for that logarithm."""


class Prospects(NamedTuple):
    """Coming passages, and what is known of each."""

    passages: np.ndarray
    features: np.ndarray
    """A row for each passage, and a column for each of `FEATURES`."""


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


def prospects(stretch: Stretch, days: float) -> Prospects:
    """The passages within `days` of the last map, of the holes that were open then."""
    recent = stretch.last_days(LOOK_BACK_DAYS)
    survey = recent.survey
    passages = passages_of(survey, recent.open_among(np.unique(survey.places["id"])), days)
    passages = np.sort(passages[passages["day"] > survey.now], order=["day", "id"])
    before, after = _rotations(survey)
    features = {
        "constant": np.ones(len(passages)),
        "size": np.log(passages["area_sr"] / _TYPICAL_SR),
        "presence": np.log(_presence(passages, survey) / _TYPICAL_SR),
        "constancy": _constancy(passages, survey),
        "age": np.log1p(passages["last_day"] - passages["first_day"]),
        "latitude": np.abs(passages["lat"]) / _TYPICAL_LAT,
        "recurrence": np.full(len(passages), np.log(_odds_of_recurring(after))),
        "volatility": np.full(len(passages), np.log(_usual_change(before, after))),
        "wait": np.log((1 + passages["day"] - passages["last_day"]) / sun.SYNODIC_DAYS),
    }
    return Prospects(passages, np.column_stack([features[name] for name in FEATURES]))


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


def _presence(passages: np.ndarray, survey: Survey) -> np.ndarray:
    """Each hole's area, summed over the days on which it was seen. Older days fade."""
    sightings = survey.sightings
    _, hole_days, of_day = np.unique(
        pairs(sightings["id"], date_of(sightings["day"])), return_index=True, return_inverse=True
    )
    areas = np.bincount(of_day, sightings["area_sr"]) / np.bincount(of_day)
    faded = areas * np.exp((sightings["day"][hole_days] - survey.now) / _FADING_DAYS)
    as_of_now = np.bincount(sightings["id"][hole_days], faded)[passages["id"]]
    # Time out of sight is no sign of decay.
    return as_of_now * np.exp((survey.now - passages["last_day"]) / _FADING_DAYS)


def _constancy(passages: np.ndarray, survey: Survey) -> np.ndarray:
    """Of the daily maps that showed each hole's place, the share that had it."""
    days, column = survey.coverage.days, passages[:, None]
    seen = np.isin(pairs(column["id"], days), pairs(survey.sightings["id"], survey.sightings["day"]))
    shown = seen | survey.coverage.shows(np.arange(len(days)), column["lat"], sun.earth_lon(column["day"]))
    # By the rule of succession, so that one sighting does not make a hole constant.
    return (seen.sum(axis=1) + 1) / (shown.sum(axis=1) + 2)


def _rotations(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """Each hole's greatest area in a rotation that is over, and in the one after it, where 0 is unseen."""
    sightings = survey.sightings
    rotations_ago = ((survey.now - sightings["day"]) // sun.SYNODIC_DAYS).astype(int)
    ids, hole = np.unique(sightings["id"], return_inverse=True)
    areas = np.zeros((len(ids), rotations_ago.max(initial=0) + 1))
    np.maximum.at(areas, (hole, rotations_ago), sightings["area_sr"])
    before, after = areas[:, 1:], areas[:, :-1]
    return before[before > 0], after[before > 0]


def _odds_of_recurring(after: np.ndarray) -> float:
    """That a hole of one rotation is seen in the next. They vary with the cycle and the detector."""
    return (np.count_nonzero(after) + _IMAGINED_HOLES / 2) / (
        np.count_nonzero(after == 0) + _IMAGINED_HOLES / 2
    )


def _usual_change(before: np.ndarray, after: np.ndarray) -> float:
    """How much the logarithm of a recurring hole's area changes from one rotation to the next."""
    changes = np.abs(np.log(after[after > 0] / before[after > 0]))
    return (changes.sum() + _IMAGINED_HOLES * _TYPICAL_CHANGE) / (len(changes) + _IMAGINED_HOLES)
