"""Decide which part each region continues."""

import numpy as np

from keeptrack._util.jit import helper
from keeptrack.holes.methods.persistent.state import MISSES, NONE
from keeptrack.holes.records import Reason, Verdict


@helper
def assign(parts: np.ndarray, looks: np.ndarray, pairs: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each region, the part that it comes from, or NONE. Sets regions' reasons and parts' regions."""
    origins = np.full(len(table), NONE)
    for region in table:
        region.reason = Reason.NEW.value
    keys = np.empty(len(pairs))
    for index, pair in enumerate(pairs):
        keys[index] = -pair.rank if pair.verdict == Verdict.BEATEN.value else pair.distance_deg
    order = np.argsort(keys, kind="mergesort")  # Stable, so that ties go to the older part.

    for reason in (Reason.OVERLAP.value, Reason.PIECE.value, Reason.NEAREST.value):
        for next_best in order:
            pair = pairs[next_best]
            look = looks[pair.part]
            if reason == Reason.NEAREST.value:
                fits = pair.verdict == Verdict.TOO_LITTLE_OVERLAP.value and pair.distance_deg <= look.near_deg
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

    _prefer_seniors(parts, looks, pairs, origins, table)
    _follow_cut_pieces(parts, looks, origins, table)
    for pair in pairs:
        if pair.verdict == Verdict.BEATEN.value and looks[pair.part].region != NONE:
            pair.verdict = Verdict.TAKEN.value
    return origins


@helper
def swallower(part: np.record, look: np.record) -> int:
    """The region that has just taken in a part which was still there, or NONE."""
    fresh = look.region == NONE and part.merged_frame == NONE and part.missed_looks < MISSES
    return look.host if fresh else NONE


@helper
def _prefer_seniors(
    parts: np.ndarray, looks: np.ndarray, pairs: np.ndarray, origins: np.ndarray, table: np.ndarray
) -> None:
    """Of holes that merge, the one of greatest standing keeps its ID, whichever happens to fit best today."""
    for pair in pairs:
        part, look, holder = parts[pair.part], looks[pair.part], origins[pair.region]
        rivals = swallower(part, look) == pair.region and looks[holder].region == pair.region
        if rivals and part.id != parts[holder].id and part.standing_sr > parts[holder].standing_sr + 1e-12:
            looks[holder].region, looks[holder].host = NONE, pair.region
            origins[pair.region], look.region = pair.part, pair.region
            table[pair.region].reason, pair.verdict = Reason.SENIOR.value, Verdict.CHOSEN.value
    for pair in pairs:
        if pair.verdict == Verdict.CHOSEN.value and origins[pair.region] != pair.part:
            pair.verdict = Verdict.JUNIOR.value


@helper
def _follow_cut_pieces(parts: np.ndarray, looks: np.ndarray, origins: np.ndarray, table: np.ndarray) -> None:
    """When a hole parts at the limb, what is out of view belongs to the piece that runs out of view."""
    for place, origin in enumerate(origins):
        if origin == NONE or not table[place].cut:
            continue
        look = looks[origin]
        if look.region != NONE and not table[look.region].cut and hidden_sr(parts[origin], look) > 0:
            look.region = place


@helper
def hidden_sr(part: np.record, look: np.record) -> float:
    hidden = part.footprint_sr - look.observed_sr
    return hidden if hidden > 1e-9 else 0.0
