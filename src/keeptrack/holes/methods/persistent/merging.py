"""Two holes become one after lasting, broad contact. A neck between them is not enough."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, centroids, direction, greatest, radius_deg
from keeptrack.holes.methods.persistent.footprints import Look
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import PROOF_MAPS, Spell, TrackerState
from keeptrack.holes.methods.persistent.watershed import landscape, saddles

_TOUCH = 0.25
"""Holes touch where neighbouring cells are covered by more than this."""
_SMALL_SR = 0.03
"""A disc 11° across. So small a patch cannot be seen to be two holes."""
_BACK = 1
_SW = 1


class Merge(NamedTuple):
    junior: int
    """The ID that ends."""
    senior: int
    contact_frame: int


def find_merges(state: TrackerState, look: Look, days: float, settings: PersistentSettings) -> list[Merge]:
    """The merges that are due. Those that are under way are noted in the junior's `merging_with`.

    The hole with more presence is the senior, so a newcomer does not take over an established hole.
    """
    holes, frame = state.holes, state.clock.frame
    shown = state.owners * (look.cover > _TOUCH)
    cells = np.flatnonzero(shown)
    shown_sr = np.bincount(shown[cells], look.cover[cells] * AREA_SR[cells], state.size)
    touching = _touching(state, shown, shown_sr, settings)
    broad = _without_a_neck(touching, shown, look, settings)
    for older, younger in touching:
        holes[younger].contacts.setdefault(older, Spell(frame))
    for hole in holes.values():
        hole.merging_with = 0

    merges: list[Merge] = []
    contacts = [(older, younger) for younger, hole in holes.items() for older in hole.contacts]
    standing = np.bincount(state.owners, state.presence * AREA_SR, state.size).round(9) if contacts else []
    for pair in contacts:
        older, younger = pair
        if older not in holes:
            del holes[younger].contacts[older]
            continue
        contact, (senior, junior) = holes[younger].contacts[older], sorted(pair, key=lambda id: -standing[id])
        is_swallowed = (
            _SW and shown_sr[junior] < settings.min_area_sr and holes[junior].vanished_frame is not None
        )
        if pair in broad or is_swallowed:
            contact.extend(days)
        elif pair in touching:
            holes[younger].contacts[older] = contact = Spell(frame + 1)
        elif min(shown_sr[older], shown_sr[younger]) > settings.min_area_sr:
            del holes[younger].contacts[older]
            continue

        # Hysteresis guards only a hole that has been seen in its own right, up to the last map.
        is_guarded = holes[junior].is_established and (holes[junior].seen_frame == frame - 1 or not _BACK)
        is_small = (
            pair in touching
            and shown_sr[older] + shown_sr[younger] < _SMALL_SR
            and not holes[junior].is_hidden
        )
        is_due = contact.has_lasted(settings.merge_days) or (pair in broad and (is_small or not is_guarded))
        is_free = all(senior != merge.junior and junior not in merge[:2] for merge in merges)
        if is_due and is_free and shown_sr[senior]:
            merges.append(Merge(junior, senior, min(contact.first_frame, frame)))
        elif contact.maps >= PROOF_MAPS:
            holes[junior].merging_with = senior
    return merges


def _touching(
    state: TrackerState, shown: np.ndarray, shown_sr: np.ndarray, settings: PersistentSettings
) -> list[tuple[int, int]]:
    """The IDs of each two holes that touch and could be one.

    A cap and its extension stay two. So do distant holes, or a chain of them would become one.
    """
    pairs = []
    for older, younger, _ in saddles(shown, shown):
        one, other = state.holes[older], state.holes[younger]
        if other.seen_frame is None or one.is_cap != other.is_cap or one.polarity * other.polarity < 0:
            continue
        cells = np.flatnonzero((shown == older) | (shown == younger))
        centres = direction(*centroids(shown[cells] == older, cells, AREA_SR[cells], 2).T)
        reach_deg = max(settings.merge_reach_deg, radius_deg(shown_sr[older]) + radius_deg(shown_sr[younger]))
        if one.is_cap or centres[:, 0] @ centres[:, 1] >= np.cos(np.radians(reach_deg)):
            pairs.append((older, younger))
    return pairs


def _without_a_neck(
    pairs: list[tuple[int, int]], shown: np.ndarray, look: Look, settings: PersistentSettings
) -> list[tuple[int, int]]:
    """The pairs that have no saddle to speak of between them in the blurred map."""
    if not pairs:
        return []
    height = landscape(look.cover, settings.group_deg)
    peaks = greatest(shown, height, shown.max() + 1)
    return [
        (one, other)
        for one, other, saddle in saddles(shown, height)
        if (one, other) in pairs and saddle > settings.merge_pass * min(peaks[one], peaks[other])
    ]
