"""Merging. Two holes become one after lasting, broad contact. A neck between them is not enough."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    CELL_DEG,
    CELLS,
    NOBODY,
    View,
    cells_within,
    sum_by_owner,
)
from keeptrack.holes.methods.persistent.footprints import MISSES, Footprints
from keeptrack.holes.methods.persistent.hills import steps_between
from keeptrack.holes.methods.persistent.hole import ROUNDING_DAYS, Contact, Hole
from keeptrack.holes.methods.persistent.joining import CLAIM_DECIMALS
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import State

_STEPS_A_CELL = 3
"""A cell on a border has this many neighbours across it, with the diagonal ones. Each end lacks one."""
_LEVEL, _NO_SIDE = np.zeros(CELLS, np.int32), np.zeros(CELLS, np.int8)


class Takeover(NamedTuple):
    """A hole that ends, and the hole that gets its ground, by their places in the list of holes."""

    junior: int
    senior: int


def border_lengths_deg(owners: np.ndarray, view: View, holes: list[Hole]) -> dict[tuple[int, int], float]:
    """For each two holes that touch in the map, about how long the cut between them is."""
    mostly_hole, shown = (view.cover > 0.5).nonzero()[0], np.full(CELLS, NOBODY)
    shown[mostly_hole] = owners[mostly_hole]
    one, other, _ = steps_between(shown, _LEVEL, _NO_SIDE)
    pairs = Pairs.of(one, other)
    lengths = {}
    for first, second, steps in pairs.rows(np.bincount(pairs.number)):
        lat = min(abs(holes[first].lat), abs(holes[second].lat))
        cell_deg = CELL_DEG * math.sqrt(math.cos(math.radians(lat)))  # Between its height and its width.
        lengths[first, second] = cell_deg * (steps + 2) / _STEPS_A_CELL
    return lengths


def find_swallowers(
    owners: np.ndarray, view: View, holes: list[Hole], day: float, settings: PersistentSettings
) -> list[tuple[int, int]]:
    """Each hole that has just vanished, with another that now has half its area at or beside its place.

    A small hole that moves up to a large one is lost on its slope before any cut is drawn between them.
    """
    found = []
    for place, hole in enumerate(holes):
        is_recent = hole.missed_maps <= MISSES or day - hole.seen_day <= settings.redraw_days
        if hole.vanished_frame is None or hole.state == State.ENDED or not is_recent:
            continue
        reach_deg = settings.group_deg * min(hole.missed_maps, MISSES)  # It may have been missed on its way.
        near = cells_within(*hole.centroid, hole.radius_deg + reach_deg)
        near = near[owners[near] != NOBODY]
        areas_sr = sum_by_owner(owners[near], near, view.cover[near], AREA_SR, len(holes))
        if areas_sr.max() > hole.area_sr / 2 and areas_sr.argmax() != place:
            found.append((place, int(areas_sr.argmax())))
    return found


def note_contacts(
    holes: list[Hole],
    borders: dict[tuple[int, int], float],
    frame: int,
    days: float,
    settings: PersistentSettings,
) -> None:
    """Count a map, which stands for `days`, towards each broad contact.

    Only a map that shows both holes apart ends a contact. The younger hole keeps the record.
    """
    lengths_deg = {}
    for places, length_deg in borders.items():
        older, younger = sorted((holes[place] for place in places), key=lambda hole: hole.id)
        if older.id and _would_be_one_hole(older, younger, settings):
            lengths_deg[younger.id, older.id] = length_deg
            contact = Contact(_area_before_sr(younger, frame), _area_before_sr(older, frame))
            younger.contacts.setdefault(older.id, contact)

    by_id = {hole.id: hole for hole in holes}
    for hole in holes:
        for other_id, contact in list(hole.contacts.items()):
            other, length_deg = by_id.get(other_id), lengths_deg.get((hole.id, other_id), 0.0)
            if other is None or (hole.seen_frame == other.seen_frame == frame and not length_deg):
                del hole.contacts[other_id]
                continue
            width_deg = 2 * min(hole.radius_deg, other.radius_deg)
            is_broad = length_deg > min(settings.merge_width_share * width_deg, settings.merge_width_deg)
            if is_broad or _is_swallowing(hole, other, contact, frame, settings):
                contact.extend(frame, days)


def find_merges(
    holes: list[Hole], present: Footprints, missing: Footprints, settings: PersistentSettings
) -> list[Takeover]:
    """The merges that are due. Those that are under way are noted in the junior's `merging_with`.

    The senior is the one with more presence, so a newcomer does not take over an established hole.
    """
    contacts = [(place, *entry) for place, hole in enumerate(holes) for entry in hole.contacts.items()]
    if not any(contact.maps >= MISSES for *_, contact in contacts):
        return []
    present_sr, missing_sr = (
        sum_by_owner(some.hole, some.cell, some.presence, AREA_SR, len(holes)) for some in (present, missing)
    )
    standing = (present_sr + missing_sr).round(CLAIM_DECIMALS)
    places = {hole.id: place for place, hole in enumerate(holes)}
    merges: list[Takeover] = []
    for younger, older_id, contact in contacts:
        if older_id not in places or contact.maps < MISSES:
            continue
        senior, junior = sorted([places[older_id], younger], key=lambda place: -standing[place])
        is_free = all(senior != merge.junior and junior not in merge for merge in merges)
        if is_free and present_sr[senior] > 0 and contact.days + ROUNDING_DAYS >= settings.merge_days:
            merges.append(Takeover(junior, senior))
        else:
            holes[junior].merging_with = holes[senior].id
    return merges


def _area_before_sr(hole: Hole, frame: int) -> float:
    return hole.earlier_area_sr if hole.seen_frame == frame else hole.area_sr


def _is_swallowing(
    hole: Hole, other: Hole, contact: Contact, frame: int, settings: PersistentSettings
) -> bool:
    """Whether the smaller has moved into the larger, and not just faded or gone over the limb."""
    (small_sr, small), (large_sr, large) = sorted(
        [(contact.own_sr, hole), (contact.other_sr, other)], key=lambda side: side[0]
    )
    if large.seen_frame != frame or large.is_cut or small.is_cut:
        return False
    lost_sr = small_sr - small.area_sr * (small.seen_frame == frame)
    return lost_sr > small_sr / 2 and large.area_sr - large_sr > settings.handover_share * lost_sr


def _would_be_one_hole(one: Hole, other: Hole, settings: PersistentSettings) -> bool:
    """A cap and its extension stay two. So do distant holes, or a chain of them would become one."""
    lower_lat, higher_lat = sorted([abs(one.lat), abs(other.lat)])
    if higher_lat > settings.cap_lat_deg:
        return lower_lat > settings.extension_lat_deg
    return one.distance_deg(other) <= max(settings.merge_reach_deg, one.radius_deg + other.radius_deg)
