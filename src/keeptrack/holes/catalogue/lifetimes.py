"""Bounds on the life of a hole that began or ended out of sight."""

import numpy as np

from keeptrack.holes.catalogue.coverage import Coverage
from keeptrack.holes.catalogue.rates import usual_drift

_MAPS_SEARCHED = 35  # Of daily maps, more than a rotation: any place that ever shows has done so by then.
_TRACKS_AT_ONCE = 10_000


def seen_empty(ends: np.ndarray, direction: int, coverage: Coverage) -> np.ndarray:
    """The nearest day before (`direction` −1) or after (1) each sighting on which its place was in view.

    It is infinite where there is none.
    """
    found = np.full(len(ends), direction * np.inf)
    for start in range(0, len(ends), _TRACKS_AT_ONCE):
        some = ends[start : start + _TRACKS_AT_ONCE, None]
        if direction < 0:
            maps = np.searchsorted(coverage.days, some["day"]) - 1 - np.arange(_MAPS_SEARCHED)
        else:
            maps = np.searchsorted(coverage.days, some["day"], side="right") + np.arange(_MAPS_SEARCHED)
        exists = (maps >= 0) & (maps < len(coverage.days))
        days = coverage.days.take(maps, mode="clip")
        lon = some["lon"] + usual_drift(some["lat"])[0] * (days - some["day"])
        shown = exists & coverage.shows(maps, some["lat"], lon)
        # A cut hole's centroid may have stayed in view while its body went on beyond the limb.
        shown &= (some["cut"] == 0) | coverage.shows(maps, some["lat"], lon - some["east_deg"])
        shown &= (some["cut"] == 0) | coverage.shows(maps, some["lat"], lon + some["west_deg"])
        nearest = np.where(shown, direction * days, np.inf).min(axis=1)
        found[start : start + _TRACKS_AT_ONCE] = direction * nearest
    return found
