"""Stage 3: take the new map into the running mean of presence."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELLS, LAT, View
from keeptrack.holes.methods.persistent.settings import PersistentSettings

ONE_MAP_DAYS = 1.0
"""The time that the first map stands for, and the least that a hole in the latest map does."""


class Mean(NamedTuple):
    """A running mean of maps."""

    presence: np.ndarray
    weight: np.ndarray
    """How well each cell has been observed: 0 if never, and 1 after a long time in view."""

    @classmethod
    def none(cls) -> "Mean":
        return cls(np.zeros(CELLS), np.zeros(CELLS))


def blend(mean: Mean, view: View, days: float, settings: PersistentSettings) -> Mean:
    """The mean with a map that stands for `days` added. Cells out of view stay as they are."""
    gain = _gain(days, settings)
    seen = np.maximum(view.seen, view.cover)  # Rounding may have hidden a cell that holds one pixel.
    weight = mean.weight + gain * seen * (1 - mean.weight)
    surprise = view.cover - mean.presence * seen
    # Dividing by the weight makes the first look at a cell count in full.
    presence = mean.presence + surprise * gain / np.maximum(weight, np.finfo(float).eps)
    presence *= presence >= settings.least_presence
    return Mean(np.maximum(presence, _gain(ONE_MAP_DAYS, settings) * view.cover), weight)


def _gain(days: float, settings: PersistentSettings) -> float:
    return min(-math.expm1(-days / settings.presence_days), settings.greatest_gain)


def with_presumed_caps(mean: Mean, settings: PersistentSettings) -> Mean:
    """Take the polar cells that were never seen to be hole, as that is where the lobes of a cap meet."""
    unknown = (mean.weight == 0).nonzero()[0]
    presence = mean.presence.copy()
    presence[unknown[np.abs(LAT[unknown]) > settings.cap_lat_deg]] = 1
    return Mean(presence, mean.weight)
