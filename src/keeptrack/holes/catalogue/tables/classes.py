"""Which holes of a map are connected, and whether each is a polar cap, an extension of one, or isolated."""

import numpy as np
import pandas as pd

from keeptrack.holes.regions.priors import EXTENSION_LAT_DEG

CLASSES = ["polar_cap", "extension", "isolated"]


def complexes(regions: pd.DataFrame) -> pd.Series:
    """For each region, the lowest key among those joined to it by any chain of shared IDs and contacts."""
    holes, contacts = (regions.groupby(["frame", shared]).ngroup() for shared in ("id", "contact"))
    lowest = regions["region"]
    while True:
        lower = lowest.groupby(holes).transform("min").groupby(contacts).transform("min")
        if lower.equals(lowest):
            return lowest
        lowest = lower


def classify(sightings: pd.DataFrame) -> pd.Categorical:
    """The class of each sighting."""
    polar = sightings["polar"]
    stays_high = (sightings["lat_min"] >= EXTENSION_LAT_DEG) | (sightings["lat_max"] <= -EXTENSION_LAT_DEG)
    joined_to_pole = sightings["complex"].isin(sightings["complex"][polar])
    return pd.Categorical.from_codes(np.select([polar & stays_high, joined_to_pole], [0, 1], 2), CLASSES)
