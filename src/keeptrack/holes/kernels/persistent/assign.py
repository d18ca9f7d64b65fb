"""Decide which part each region continues."""

import numpy as np

from keeptrack.holes.kernels.persistent.compare import clear_polarity
from keeptrack.holes.kernels.persistent.state import NONE, Rules
from keeptrack.holes.records import Reason, Verdict
from keeptrack.matching.jit import helper

POLAR_DEG = 60.0
"""Holes that reach beyond this latitude, and on out of view, are taken to meet over the pole."""


@helper
def assign(
    parts: np.ndarray, looks: np.ndarray, pairs: np.ndarray, table: np.ndarray, rules: Rules
) -> np.ndarray:
    """For each region the part that it comes from, or NONE. Sets each region's reason and each part's region."""
    origins = np.full(len(table), NONE)
    keys = np.empty(len(pairs))
    for index, pair in enumerate(pairs):
        keys[index] = -pair.rank if pair.verdict == Verdict.BEATEN.value else pair.distance_deg
    order = np.argsort(keys, kind="mergesort")  # Stable, so that ties go to the older part.

    for reason in (Reason.OVERLAP.value, Reason.PIECE.value, Reason.NEAREST.value):
        for index in order:
            pair = pairs[index]
            look = looks[pair.part]
            if reason == Reason.NEAREST.value:
                fits = (
                    pair.verdict == Verdict.TOO_LITTLE_OVERLAP.value and pair.distance_deg <= rules.near_deg
                )
                fits &= look.host == NONE and parts[pair.part].merged_frame == NONE
            else:
                fits = pair.verdict == Verdict.BEATEN.value
            if (
                fits
                and origins[pair.region] == NONE
                and (look.region == NONE or reason == Reason.PIECE.value)
            ):
                origins[pair.region], table[pair.region].reason, pair.verdict = (
                    pair.part,
                    reason,
                    Verdict.CHOSEN.value,
                )
                if reason != Reason.PIECE.value:
                    look.region = pair.region

    for pair in pairs:
        if pair.verdict == Verdict.BEATEN.value and looks[pair.part].region != NONE:
            pair.verdict = Verdict.TAKEN.value
    for place in range(len(table)):
        if origins[place] == NONE:
            origins[place] = _polar_part(parts, looks, table[place], rules)
            table[place].reason = Reason.NEW.value if origins[place] == NONE else Reason.POLAR.value
    return origins


@helper
def _polar_part(parts: np.ndarray, looks: np.ndarray, region: np.record, rules: Rules) -> int:
    """The largest polar part that a region cut by the edge of the view may join out of sight."""
    found, largest = NONE, 0.0
    if region.cut and abs(region.lat) > POLAR_DEG:
        for index, part in enumerate(parts):
            polar = abs(part.lat) > POLAR_DEG and part.lat * region.lat > 0 and part.cut
            alive = not looks[index].ended and part.merged_frame == NONE
            if (
                polar
                and alive
                and part.footprint_sr > largest
                and part.polarity * clear_polarity(region, rules) >= 0
            ):
                found, largest = index, part.footprint_sr
    return found
