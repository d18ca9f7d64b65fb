"""Share the hills out among the holes. Here holes return and begin."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, LAT, centroids
from keeptrack.holes.methods.persistent.footprints import CRUMB_SHARE, Footprints, Look
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import ROUNDING_DAYS, Hole, TrackerState
from keeptrack.holes.methods.persistent.watershed import Watershed, flood, landscape
from keeptrack.holes.records import Reason

_FIRM = 0.1
"""A hole keeps the cells in which it has this share of its greatest presence."""
_RETURN_ERRORS = 2.5
"""A missing hole is looked for within this many standard errors of its drift."""
_OVERDUE = 0.5


class Hills(NamedTuple):
    """Each cell's hill. With hysteresis: it takes a higher saddle to join a hole than to stay in it."""

    to_join: np.ndarray
    to_stay: np.ndarray
    lats: list[float]
    """Of each hill's summit."""


def find_hills(
    state: TrackerState, look: Look, is_missing: np.ndarray, settings: PersistentSettings
) -> Hills:
    """The hills of the blurred presence of all but the missing holes. None has two polarities."""
    presence = state.presence * ~is_missing[state.owners]
    watershed = Watershed(landscape(presence, settings.group_deg))
    both = [watershed.hills(settings.join_pass), watershed.hills(settings.split_pass)]
    if look.sign.any():
        signs = np.where(look.sign == 0, state.polarities()[state.owners] * (presence > 0), look.sign)
        for hills in both:
            is_odd = signs * np.bincount(hills, signs * presence * AREA_SR)[hills] < 0
            hills[is_odd] += len(watershed.lats)
    return Hills(*both, 2 * watershed.lats)


def inherit(state: TrackerState, hills: np.ndarray, prints: Footprints, is_missing: np.ndarray) -> None:
    """Each hole keeps the firm part of its footprint, and the rest of a hill goes to the nearest hole."""
    ids = state.owners[prints.cells]
    is_set_aside = is_missing[ids]
    seeds = np.zeros_like(state.owners)
    seeds[prints.cells] = ids * ((prints.firmness >= _FIRM) & ~is_set_aside & (hills[prints.cells] > 0))
    presumed = np.flatnonzero((state.exposure == 0) & (state.presence > 0))
    for pole in set(np.sign(LAT[presumed]).tolist()):
        caps = [id for id, hole in state.holes.items() if hole.is_cap and pole * hole.lat > 0]
        seeds[presumed[pole * LAT[presumed] > 0]] = caps[0] if caps else state.add(Hole(90 * pole))
    state.owners = flood(seeds, hills)
    is_kept = is_set_aside | (state.owners[prints.cells] == 0)
    state.owners[prints.cells[is_kept]] = ids[is_kept]


def claim_new_hills(state: TrackerState, look: Look, hills: np.ndarray, settings: PersistentSettings) -> None:
    """A hill that is nobody's goes to a missing hole that was expected near it, or else to a new hole."""
    cells = np.flatnonzero((look.cover > 0) & (state.owners == 0))
    if not len(cells):
        return
    new_hills, labels = np.unique(hills[cells], return_inverse=True)
    areas_sr = look.cover[cells] * AREA_SR[cells]
    places = centroids(labels, cells, areas_sr, len(new_hills)).tolist()
    sizes_sr, fluxes = np.bincount(labels, areas_sr), np.bincount(labels, areas_sr * look.sign[cells])
    absent = {
        id: hole
        for id, hole in state.holes.items()
        if hole.seen_frame is not None and hole.overlap <= settings.overlap_threshold
    }
    matches = [
        (_miss(hole, lat, lon, state.clock.day, settings), hill, id)
        for hill, (lat, lon), size_sr, flux in zip(new_hills.tolist(), places, sizes_sr, fluxes, strict=True)
        for id, hole in absent.items()
        if abs(lat - hole.lat) < settings.return_deg
        and hole.polarity * flux >= 0
        and size_sr > CRUMB_SHARE * hole.area_sr
    ]
    heirs = np.zeros(hills.max() + 1, np.int64)
    for miss, hill, id in sorted(matches):
        if miss < 1 and not heirs[hill] and id in absent:
            heirs[hill], absent.pop(id).reason = id, Reason.NEAREST
            state.erase(id)
    for hill, (lat, lon) in zip(new_hills.tolist(), places, strict=True):
        heirs[hill] = heirs[hill] or state.add(Hole(lat, lon))
    state.owners = np.where(state.owners == 0, heirs[hills], state.owners)


def _miss(hole: Hole, lat: float, lon: float, day: float, settings: PersistentSettings) -> float:
    """How far a place lies from where a hole is expected, over how far it may."""
    along = math.cos(math.radians((lat + hole.lat) / 2))
    west_deg = ((lon - hole.lon + 180) % 360 - 180) * along
    unsure_deg = _RETURN_ERRORS * hole.drift.rate(hole.lat)[1] * (day - hole.seen_day) * along
    miss = math.hypot(
        (lat - hole.lat) / settings.return_deg, west_deg / math.hypot(settings.return_deg, unsure_deg)
    )
    return miss / _OVERDUE if hole.missed_days > settings.memory_days + ROUNDING_DAYS else miss
