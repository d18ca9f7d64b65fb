"""What is known of each coming crossing that bears on its chance and area. `docs/outlook.md` lists it."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.tables.sightings import Survey, date_of
from keeptrack.holes.sphere import sun

_TYPICAL_SR = 0.03
_TYPICAL_LAT = 30.0
_FADING_DAYS = 14.0
_TYPICAL_CHANGE = 0.5
_IMAGINED_HOLES = 4
"""A young catalogue is taken to have seen this many: half recurred, and changed as is typical."""


def features_of(crossings: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """A row for each crossing, and a column for each feature."""
    before, after = _areas_by_rotation(survey)
    size = np.log(crossings["area_sr"] / _TYPICAL_SR)
    wait_days = (crossings["day"] - crossings["last_day"]).clip(0)
    features = {
        "constant": 1.0,
        "size": size,
        "presence": np.log(_presence(crossings, survey) / _TYPICAL_SR),
        "age": np.log1p(crossings["last_day"] - crossings["first_day"]),
        "latitude": crossings["lat"].abs() / _TYPICAL_LAT,
        "wait": np.log((1 + wait_days) / sun.SYNODIC_DAYS),
        # The share of a rotation's growth to expect. Real holes show next to none within one passage.
        "growth_share": (wait_days / sun.SYNODIC_DAYS).clip(upper=1) ** 2,
        "recurrence": np.log(_odds_of_recurring(after)),
        "volatility": np.log(_usual_change(before, after)),
    }
    return pd.DataFrame(features, crossings.index)


def _presence(crossings: pd.DataFrame, survey: Survey) -> np.ndarray:
    """Each hole's area, summed over the days on which it was seen. Older days fade."""
    sightings = survey.sightings
    daily = sightings.groupby(["id", date_of(sightings["day"].to_numpy())])[["day", "area_sr"]].mean()
    faded = daily["area_sr"] * np.exp((daily["day"] - survey.now) / _FADING_DAYS)
    as_of_now = faded.groupby("id").sum()[crossings["id"]].to_numpy()
    # Time out of sight is no sign of decay.
    return as_of_now * np.exp((survey.now - crossings["last_day"].to_numpy()) / _FADING_DAYS)


def _areas_by_rotation(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """Each hole's greatest area in a rotation that is over, and in the one after it, where 0 is unseen."""
    sightings = survey.sightings
    rotations_ago = ((survey.now - sightings["day"]) // sun.SYNODIC_DAYS).astype(int)
    areas = sightings.groupby(["id", rotations_ago])["area_sr"].max()
    before = areas[areas.index.get_level_values(1) > 0]
    after = areas.rename(lambda ago: ago + 1, level=1).reindex(before.index, fill_value=0.0)
    return before.to_numpy(), after.to_numpy()


def _odds_of_recurring(after: np.ndarray) -> float:
    """That a hole of one rotation is seen in the next. They vary with the cycle and the detector."""
    return (np.count_nonzero(after) + _IMAGINED_HOLES / 2) / (
        np.count_nonzero(after == 0) + _IMAGINED_HOLES / 2
    )


def _usual_change(before: np.ndarray, after: np.ndarray) -> float:
    """How much the logarithm of a recurring hole's area changes from one rotation to the next."""
    changes = np.abs(np.log(after[after > 0] / before[after > 0]))
    return (changes.sum() + _IMAGINED_HOLES * _TYPICAL_CHANGE) / (len(changes) + _IMAGINED_HOLES)
