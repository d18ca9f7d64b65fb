"""Two holes become one after lasting, broad contact. A neck between them is not enough."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, CELLS, greatest, radius_deg
from keeptrack.holes.methods.persistent.footprints import Look
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import PROOF_MAPS, Hole, Spell, TrackerState
from keeptrack.holes.methods.persistent.watershed import landscape, saddles
from keeptrack.holes.regions.priors import CAP_LAT_DEG, EXTENSION_LAT_DEG

_TOUCH = 0.25
"""Holes touch where neighbouring cells are covered by more than this."""
_SMALL_SR = 0.03
"""A disc 11° across. So small a patch cannot be seen to be two holes."""
_LEVEL = np.zeros(CELLS, np.int32)
_LOBE_LAT_DEG = (CAP_LAT_DEG + EXTENSION_LAT_DEG) / 2
"""A hole beyond this may be a lobe of the cap."""
_BACK = 1
_SW = 1


class Merge(NamedTuple):
    junior: int
    """The ID that ends."""
    senior: int
    contact_frame: int


def find_merges(state: TrackerState, look: Look, days: float, settings: PersistentSettings) -> list[Merge]:
    """The merges that are due. Those that are under way are noted in the junior's `merging_with`."""
    holes, frame = state.holes, state.clock.frame
    cells = np.flatnonzero(look.cover > _TOUCH)
    shown_sr = np.bincount(state.owners[cells], look.cover[cells] * AREA_SR[cells], state.size)
    broad = _note_contacts(state, look, cells, shown_sr, days, settings)

    merges: list[Merge] = []
    for hole in holes.values():
        hole.merging_with = 0
    for pair, contact in [
        ((older, id), spell) for id in holes for older, spell in holes[id].contacts.items()
    ]:
        if not contact.maps or not _within_reach(holes[pair[0]], holes[pair[1]], settings):
            continue
        senior, junior = sorted(pair, key=lambda id: _standing(state, id), reverse=True)
        # Hysteresis guards only a hole that has been seen in its own right, up to the last map.
        is_guarded = holes[junior].is_established and holes[junior].seen_frame >= frame - _BACK
        is_slight = not is_guarded or shown_sr[senior] + shown_sr[junior] < _SMALL_SR
        is_due = contact.has_lasted(settings.merge_days) or (is_slight and pair in broad)
        is_free = all(senior != merge.junior and junior not in merge[:2] for merge in merges)
        if is_due and is_free and shown_sr[senior]:
            merges.append(Merge(junior, senior, contact.first_frame))
        elif contact.maps >= PROOF_MAPS and (pair in broad or holes[junior].vanished_frame is not None):
            holes[junior].merging_with = senior
    return merges


def _note_contacts(
    state: TrackerState,
    look: Look,
    cells: np.ndarray,
    shown_sr: np.ndarray,
    days: float,
    settings: PersistentSettings,
) -> list[tuple[int, int]]:
    """Count the map towards each broad contact, and return those pairs of IDs. `cells` are the hole cells.

    Contact is broad if the blurred map has no saddle to speak of between two holes, or if one has vanished
    since they touched.
    """
    holes, frame, shown = state.holes, state.clock.frame, np.zeros_like(state.owners)
    shown[cells] = ids = state.owners[cells]
    touching = [
        (one, other) for one, other, _ in saddles(shown, _LEVEL) if _could_be_one(holes[one], holes[other])
    ]
    broad = []
    if touching:
        height = landscape(look.cover, settings.group_deg)
        peaks = greatest(ids, height[cells], state.size)
        for one, other, saddle in saddles(shown, height):
            if (one, other) in touching and saddle > settings.merge_pass * min(peaks[one], peaks[other]):
                broad.append((one, other))

    for younger, hole in holes.items():
        earlier, hole.contacts = hole.contacts, {}
        for older in sorted({*earlier, *(one for one, other in touching if other == younger)} & holes.keys()):
            contact, pair = earlier.get(older, Spell(frame)), (older, younger)
            lacking = [holes[id] for id in pair if shown_sr[id] <= settings.min_area_sr]
            if pair in broad or (_SW and len(lacking) == 1 and lacking[0].vanished_frame is not None):
                contact.extend(days * min(hole.weight, holes[older].weight) ** _W)
            elif pair in touching:
                contact = Spell(frame + 1)
            elif not lacking:
                continue
            hole.contacts[older] = contact
    return broad


_W = 2


def _standing(state: TrackerState, id: int) -> tuple[bool, float]:
    """A cap is senior, and then the hole with more presence: a newcomer does not take over an old hole."""
    own = state.owners == id
    return state.holes[id].is_cap, round(state.presence[own] @ AREA_SR[own], 9)


def _could_be_one(one: Hole, other: Hole) -> bool:
    """Whether both have been seen, with the same polarity. A cap and its extension stay two."""
    if one.seen_frame is None or other.seen_frame is None or one.polarity * other.polarity < 0:
        return False
    return one.is_cap == other.is_cap or min(abs(one.lat), abs(other.lat)) > _LOBE_LAT_DEG


def _within_reach(one: Hole, other: Hole, settings: PersistentSettings) -> bool:
    """Distant holes stay two, or a chain of them would become one."""
    reach_deg = max(settings.merge_reach_deg, radius_deg(one.area_sr) + radius_deg(other.area_sr))
    return one.is_cap or other.is_cap or math.hypot(*one.offset_deg(other.lat, other.lon)) <= reach_deg
