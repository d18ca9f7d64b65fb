"""The coming passages of known holes: when, how large, and how likely."""

import json
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.outlook.crossings import crossings_of
from keeptrack.holes.catalogue.outlook.features import features_of
from keeptrack.holes.catalogue.tables.rates import LOOK_BACK_DAYS
from keeptrack.holes.catalogue.tables.sightings import survey_of
from keeptrack.holes.records import State
from keeptrack.holes.sphere import sun

USUAL_DAYS = 28
MAX_DAYS = 365
MODEL_FILE = "model.json"

STREAM_DAYS = 5.0
"""This long after a hole's trailing edge has crossed, even its slowest wind has reached Earth."""

_SUREST = 0.99  # The fit rests on too few holes to promise more, either way.


@cache
def fitted_model() -> pd.DataFrame:
    """The weight of each feature, as `python -m benchmarks.outlook --refit` made them.

    They give three logarithms: of the `odds` that the hole is there; of its `growth` in a rotation, which
    takes the area so far to its median area then; and of the `spread`, half the width of the 80% interval
    for the logarithm of the area.
    """
    return pd.DataFrame(json.loads(files(__name__).joinpath(MODEL_FILE).read_text())).fillna(0)


def outlook(maps: MapRange, days: float = USUAL_DAYS, under_way: bool = False) -> pd.DataFrame:
    """The outlook from the last of these maps. `Catalogue.outlook` documents the parameters."""
    if not 0 < days <= MAX_DAYS:
        raise InputError(
            f"an outlook cannot reach {days} days ahead. Choose more than 0 and at most {MAX_DAYS}."
        )
    return foresee(*coming_crossings(maps, days, under_way), fitted_model())


def coming_crossings(
    maps: MapRange, days: float, under_way: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The crossings that an outlook lists, in order of time, and their features."""
    survey = survey_of(maps.last_days(LOOK_BACK_DAYS))
    ids = survey.sightings["id"].unique()
    crossings = crossings_of(survey, ids[maps.states(ids) == State.OPEN], days)
    over = crossings["day"]
    if under_way:
        over = over + crossings["east_deg"] / 360 * crossings["period_days"] + STREAM_DAYS
    crossings = crossings[over > survey.now].sort_values(["day", "id"], ignore_index=True)
    return crossings, features_of(crossings, survey)


def foresee(crossings: pd.DataFrame, features: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """The outlook's rows."""
    logarithms = features[model.index] @ model
    odds, spread = np.exp(logarithms["odds"]), np.exp(logarithms["spread"])
    growth = np.exp(logarithms["growth"] * features["growth_share"])
    was_seen_there = crossings["last_day"] >= crossings["day"]
    area = crossings["area_sr"] * growth

    def when(west_deg: pd.Series | float) -> np.ndarray:
        """When the point this far west of the centroid crosses."""
        return sun.from_days((crossings["day"] - west_deg / 360 * crossings["period_days"]).to_numpy())

    columns = {
        "id": crossings["id"],
        "east_limb": when(crossings["west_deg"] + 90),
        "leading_edge": when(crossings["west_deg"]),
        "crossing": when(0),
        "trailing_edge": when(-crossings["east_deg"]),
        "chance": (odds / (1 + odds)).mask(was_seen_there, 1).clip(1 - _SUREST, _SUREST),
        "area_sr": area,
        "area_low_sr": area / np.exp(spread),
        "area_high_sr": area * np.exp(spread),
        "lat": crossings["lat"],
        "polarity": crossings["polarity"],
        "own_area_sr": crossings["own_area_sr"] * growth,
    }
    return pd.DataFrame(columns)
