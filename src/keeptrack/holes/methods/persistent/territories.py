"""Share the hills out among the holes. Here holes return and begin."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, CELLS, LAT, centroids
from keeptrack.holes.methods.persistent.footprints import CRUMB_SHARE, Footprints, Look
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import Hole, TrackerState
from keeptrack.holes.methods.persistent.watershed import Watershed, flood, landscape
from keeptrack.holes.records import Reason
from keeptrack.holes.regions.priors import CAP_LAT_DEG

_FIRM = 0.1
"""A hole keeps the cells in which it has this share of its greatest presence."""
_RETURN_ERRORS = 2.5
"""A missing hole is looked for within this many standard errors of its drift."""
_OVERDUE_REACH = 0.5
"""One that has been missing for longer than the memory is looked for within this share of the reach."""
_POLAR = np.abs(LAT) > CAP_LAT_DEG


class Hills(NamedTuple):
    """Each cell's hill. With hysteresis: it takes a higher saddle to join a hole than to stay in it."""

    to_join: np.ndarray
    to_stay: np.ndarray


def find_hills(
    state: TrackerState, look: Look, is_missing: np.ndarray, settings: PersistentSettings
) -> Hills:
    """The hills of the blurred presence of all but the missing holes. None has two polarities."""
    presence = np.where(is_missing.take(state.owners), 0, state.presence)
    watershed = Watershed(landscape(presence, settings.group_deg))
    both = [watershed.hills(settings.join_pass), watershed.hills(settings.split_pass)]
    if look.sign.any():
        signs = np.where(look.sign == 0, state.polarities()[state.owners] * (presence > 0), look.sign)
        for hills in both:
            is_odd = signs * np.bincount(hills, signs * presence * AREA_SR)[hills] < 0
            hills[is_odd] += hills.max()
    return Hills(*both)


def inherit(
    state: TrackerState,
    look: Look,
    hills: np.ndarray,
    prints: Footprints,
    is_missing: np.ndarray,
    settings: PersistentSettings,
) -> None:
    """Each hole keeps the firm part of its footprint, and what that is connected to in the map.

    A patch that is connected to none may be a missing hole. The rest of a hill goes to the nearest hole on
    it, and a hill that has none is a new hole.
    """
    cells, is_hole = prints.cells, look.cover > 0
    ids, owners = state.owners.take(cells), np.zeros(CELLS, np.int64)
    is_set_aside = is_missing.take(ids)
    owners[cells] = ids * ((prints.firmness >= _FIRM) & ~is_set_aside)
    _give_caps_their_ground(state, owners, hills)
    flood(owners, hills, within=is_hole)

    unclaimed = np.flatnonzero(is_hole & (owners == 0))
    for hill, id in _find_returns(state, look, hills, unclaimed, is_missing, settings).items():
        state.erase(id)
        state.holes[id].reason, owners[owners == id], ids[ids == id] = Reason.NEAREST, 0, 0
        owners[unclaimed[hills[unclaimed] == hill]] = id

    flood(owners, hills, within=hills > 0)
    for hill in np.unique(hills[unclaimed[owners[unclaimed] == 0]]):
        owners[hills == hill] = state.add(Hole())
    is_kept = (is_set_aside | (owners.take(cells) == 0)) & (ids > 0)
    owners[cells[is_kept]] = ids[is_kept]
    state.owners = owners


def _give_caps_their_ground(state: TrackerState, owners: np.ndarray, hills: np.ndarray) -> None:
    """A cap has what is presumed to be hole round its pole, and the unclaimed polar part of its hill."""
    caps = [id for id, hole in state.holes.items() if hole.is_cap]
    presumed = np.flatnonzero((state.exposure == 0) & (state.presence > 0))
    for pole in sorted(set(np.sign(LAT[presumed]).tolist())):
        if not any(pole * state.holes[id].lat > 0 for id in caps):
            caps.append(state.add(Hole(90 * pole)))
        owners[presumed[pole * LAT[presumed] > 0]] = next(id for id in caps if pole * state.holes[id].lat > 0)
    is_open = np.zeros(state.size, bool)
    is_open[[0, *caps]] = True
    flood(owners, hills, within=_POLAR & is_open.take(owners) & (hills > 0))


def _find_returns(
    state: TrackerState,
    look: Look,
    hills: np.ndarray,
    cells: np.ndarray,
    is_missing: np.ndarray,
    settings: PersistentSettings,
) -> dict[int, int]:
    """Pair the patches that these cells form on each hill with holes that were not found, nearest first."""
    seen = [(id, hole) for id, hole in state.holes.items() if hole.seen_frame is not None]
    absent = {id: hole for id, hole in seen if hole.overlap <= settings.overlap_threshold}
    absent |= {id: hole for id, hole in seen if is_missing[id] and not hole.is_overdue(settings.memory_days)}
    if not absent or not len(cells):
        return {}
    patches, labels = np.unique(hills[cells], return_inverse=True)
    areas_sr = look.cover[cells] * AREA_SR[cells]
    places = centroids(labels, cells, areas_sr, len(patches)).tolist()
    sizes_sr, fluxes = np.bincount(labels, areas_sr), np.bincount(labels, areas_sr * look.sign[cells])
    matches = [
        (_miss(hole, lat, lon, state.clock.day, settings), hill, id)
        for hill, (lat, lon), size_sr, flux in zip(patches.tolist(), places, sizes_sr, fluxes, strict=True)
        for id, hole in absent.items()
        if abs(lat - hole.lat) < settings.return_deg
        and hole.polarity * flux >= 0
        and size_sr > CRUMB_SHARE * hole.area_sr
    ]
    returns: dict[int, int] = {}
    for miss, hill, id in sorted(matches):
        if miss < 1 and hill not in returns and id not in returns.values():
            returns[hill] = id
    return returns


def _miss(hole: Hole, lat: float, lon: float, day: float, settings: PersistentSettings) -> float:
    """How far a place lies from where a hole is expected, over how far it may."""
    north_deg, west_deg = hole.offset_deg(lat, lon)
    error_deg = hole.drift.rate(hole.lat)[1] * (day - hole.seen_day) * math.cos(math.radians(lat))
    along_deg = math.hypot(settings.return_deg, _RETURN_ERRORS * error_deg)
    miss = math.hypot(north_deg / settings.return_deg, west_deg / along_deg)
    return miss / _OVERDUE_REACH if hole.is_overdue(settings.memory_days) else miss
