"""Two holes become one after lasting, broad contact. A neck between them is not enough."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, CELLS, greatest, radius_deg, weighted_sums
from keeptrack.holes.methods.persistent.footprints import Look
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import PROOF_MAPS, Hole, Spell, TrackerState
from keeptrack.holes.methods.persistent.watershed import landscape, saddles
from keeptrack.holes.regions.priors import CAP_LAT_DEG, EXTENSION_LAT_DEG

_TOUCH = 0.25
"""Holes touch where neighbouring cells are covered by more than this."""
_SMALL_SR = 0.05
"""A disc 14° across. So small a patch cannot be seen to be two holes."""
_LOBE_LAT_DEG = (CAP_LAT_DEG + EXTENSION_LAT_DEG) / 2
"""A hole beyond this may be a lobe of the cap."""

Pair = tuple[int, int]
"""The older ID and the younger."""


class Merge(NamedTuple):
    junior: int
    """The ID that ends."""
    senior: int
    contact_frame: int


def find_merges(state: TrackerState, look: Look, days: float, settings: PersistentSettings) -> list[Merge]:
    """The merges that are due. Those that are under way are noted in the junior's `merging_with`.

    Contact is broad where the blurred map has no saddle to speak of between two holes.
    """
    holes, frame = state.holes, state.clock.frame
    cells, shown = np.flatnonzero(look.cover > _TOUCH), np.zeros(CELLS, np.int64)
    shown[cells] = ids = state.owners.take(cells)
    shown_sr = weighted_sums(ids, cells, look.cover.take(cells), AREA_SR, state.size)
    height = landscape(look.cover, settings.group_deg)
    peaks = greatest(ids, height.take(cells), state.size)
    necks = {
        (one, other): saddle / min(peaks[one], peaks[other])
        for one, other, saddle in saddles(shown, height)
        if _could_be_one(holes[one], holes[other])
    }
    touching, broad = list(necks), [pair for pair in necks if necks[pair] > settings.merge_pass]
    _note_contacts(state, touching, broad, shown_sr <= settings.min_area_sr, days)

    merges: list[Merge] = []
    for hole in holes.values():
        hole.merging_with = 0
    for pair in [(older, younger) for younger in holes for older in holes[younger].contacts]:
        contact = holes[pair[1]].contacts[pair[0]]
        if not contact.maps or _are_distant(holes[pair[0]], holes[pair[1]], settings):
            continue
        senior, junior = sorted(pair, key=lambda id: _standing(state, id), reverse=True)
        # Hysteresis guards only a hole that has been seen in its own right, up to the last map.
        is_guarded = holes[junior].is_established and holes[junior].seen_frame == frame - 1
        is_slight = not is_guarded or shown_sr[senior] + shown_sr[junior] < _SMALL_SR
        is_due = contact.has_lasted(settings.merge_days) or (is_slight and pair in broad)
        is_free = all(senior != merge.junior and junior not in merge[:2] for merge in merges)
        if is_due and is_free and shown_sr[senior]:
            merges.append(Merge(junior, senior, contact.first_frame))
        elif contact.maps >= PROOF_MAPS and (pair in broad or holes[junior].vanished_frame is not None):
            holes[junior].merging_with = senior
    return merges


def _note_contacts(
    state: TrackerState, touching: list[Pair], broad: list[Pair], is_absent: np.ndarray, days: float
) -> None:
    """A map counts towards a merge if contact is broad, or if one hole has vanished since the two touched."""
    holes, frame = state.holes, state.clock.frame
    for older, younger in touching:
        holes[younger].contacts.setdefault(older, Spell(frame))
    for younger, hole in holes.items():
        for older in list(hole.contacts):
            absent = [id for id in (older, younger) if id not in holes or is_absent[id]]
            if older not in holes or not (absent or (older, younger) in touching):
                del hole.contacts[older]
            elif (older, younger) in broad or (len(absent) == 1 and holes[absent[0]].vanished_frame):
                hole.contacts[older].extend(days * min(hole.weight, holes[older].weight) ** 2)
            elif (older, younger) in touching:
                hole.contacts[older].maps, hole.contacts[older].days = 0, 0.0


def _standing(state: TrackerState, id: int) -> tuple[bool, float]:
    """A cap is senior, and then the hole with more presence: a newcomer does not take over an old hole."""
    own = state.owners == id
    return state.holes[id].is_cap, round(state.presence[own] @ AREA_SR[own], 9)


def _could_be_one(one: Hole, other: Hole) -> bool:
    """Whether both have been seen, with the same polarity. A cap and its extension stay two."""
    if one.seen_frame is None or other.seen_frame is None or one.polarity * other.polarity < 0:
        return False
    return one.is_cap == other.is_cap or min(abs(one.lat), abs(other.lat)) > _LOBE_LAT_DEG


def _are_distant(one: Hole, other: Hole, settings: PersistentSettings) -> bool:
    """Distant holes stay two, or a chain of them would become one. A cap or a tip has no known centre."""
    reach_deg = max(settings.merge_reach_deg, radius_deg(one.area_sr) + radius_deg(other.area_sr))
    have_centres = all(hole.is_established and not hole.is_cap for hole in (one, other))
    return have_centres and math.hypot(*one.offset_deg(other.lat, other.lon)) > reach_deg
