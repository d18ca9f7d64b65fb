"""What is known of each coming passage that bears on its chance and area. `docs/outlook.md` lists it."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.arrays import date_of, pairs
from keeptrack.holes.catalogue.crossings import passages_of
from keeptrack.holes.catalogue.rates import LOOK_BACK_DAYS
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.catalogue.survey import Survey
from keeptrack.holes.sphere import sun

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

_TYPICAL_SR = 0.03
_TYPICAL_LAT = 30.0
_FADING_DAYS = 14.0
_TYPICAL_CHANGE = 0.5
_IMAGINED_HOLES = 4
"""A young catalogue is taken to have seen this many: half recurred, and changed as is typical."""


class Prospects(NamedTuple):
    """Coming passages, and what is known of each."""

    passages: np.ndarray
    features: np.ndarray
    """A row for each passage, and a column for each of `FEATURES`."""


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
