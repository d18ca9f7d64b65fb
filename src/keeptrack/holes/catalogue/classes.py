"""Which holes of a map are connected, and whether each is a polar cap, an extension of one, or isolated."""

from enum import IntEnum

import numpy as np

EXTENSION_LAT = 45.0
"""A polar hole that reaches nearer to the equator than this has an extension."""

_POLE_LAT = 80.0
_POLAR_LIMB_LAT = 62.0  # A view of 70° round the point under Earth ends here when the pole is tipped away.
_RING_DEG = 270.0


class HoleClass(IntEnum):
    POLAR_CAP = 0
    EXTENSION = 1
    ISOLATED = 2


def complexes(keys: np.ndarray, sighting: np.ndarray, contact: np.ndarray) -> np.ndarray:
    """For each region, the lowest key among those joined to it by any chain of shared IDs and contacts.

    `sighting` and `contact` number the regions' groups of either sort, from 0 and across all maps.
    """
    lowest = keys
    while True:
        before = lowest
        for groups in (sighting, contact):
            of_group = np.full(groups.max(initial=0) + 1, np.iinfo(keys.dtype).max)
            np.minimum.at(of_group, groups, lowest)
            lowest = of_group[groups]
        if np.array_equal(lowest, before):
            return lowest


def reaches_pole(regions: np.ndarray) -> np.ndarray:
    """Whether each region comes near a pole, rings it, or runs out of view towards it."""
    highest = np.maximum(regions["lat_max"], -regions["lat_min"])
    rings = (regions["lon_width_deg"] > _RING_DEG) & (np.abs(regions["lat"]) > EXTENSION_LAT)
    return (highest >= _POLE_LAT) | rings | ((regions["cut"] != 0) & (highest >= _POLAR_LIMB_LAT))


def classify(polar: np.ndarray, complex: np.ndarray, lat_min: np.ndarray, lat_max: np.ndarray) -> np.ndarray:
    """The class of each sighting. `polar` says whether it reaches a pole by itself."""
    stays_high = (lat_min >= EXTENSION_LAT) | (lat_max <= -EXTENSION_LAT)
    joined_to_pole = np.isin(complex, complex[polar])
    return np.select(
        [polar & stays_high, joined_to_pole], [HoleClass.POLAR_CAP, HoleClass.EXTENSION], HoleClass.ISOLATED
    )
