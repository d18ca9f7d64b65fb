"""A part of a hole splits off once it has stood on a hill of its own for a while, or at once if far away."""

import math
from collections import defaultdict

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, DIRECTION, LAT, Cells, weighted_sums
from keeptrack.holes.methods.persistent.footprints import IN_VIEW, Footprints, Look
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import Hole, Spell, TrackerState
from keeptrack.holes.records import Reason
from keeptrack.holes.regions.priors import EXTENSION_LAT_DEG

_STRAY_DEG = 19.0
"""No hole has a gap this wide in it."""
_MOST_REGIONS = 100
"""A hole in more pieces is noise, and comparing them all would take long."""
_STRAY_MARGIN_DEG = 6.0
"""A stray takes this much of the territory round it along."""


def split(
    state: TrackerState,
    prints: Footprints,
    look: Look,
    hills: np.ndarray,
    days: float,
    settings: PersistentSettings,
) -> None:
    """A hole that stands on several hills keeps the one with most of its presence."""
    cells = prints.cells
    parts = Pairs.of(prints.ids, hills.take(cells))
    ids, hill_of = parts.first.tolist(), parts.second.tolist()

    def areas_sr(weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return weighted_sums(parts.number, cells, weights, shares, len(ids))

    claims_sr = areas_sr(prints.cell_areas_sr, state.presence).round(9)
    is_shown = areas_sr(prints.cell_areas_sr, look.cover) > settings.min_area_sr
    is_in_view = areas_sr(prints.areas_sr, look.weight - IN_VIEW) > 0
    parts_of = defaultdict(list)
    masters: dict[int, int] = {}
    for part in np.argsort(-claims_sr, kind="stable").tolist():
        parts_of[ids[part]].append(part)
        masters.setdefault(hill_of[part], ids[part])

    for id, (main, *others) in parts_of.items():
        hole = state.holes[id]
        apart = [part for part in others if is_shown[part] and masters[hill_of[part]] == id]
        if not apart:
            hole.parting = None
        elif is_in_view[apart[0]]:
            hole.parting = hole.parting or Spell(state.clock.frame, days=-days)  # It lasts from this map on.
            hole.parting.extend(days)
            if hole.parting.has_lasted(settings.settle_days) and (is_shown[main] or not is_in_view[main]):
                for part in filter(is_in_view.__getitem__, apart):
                    state.owners[(state.owners == id) & (hills == hill_of[part])] = _split_off(state, id)


def free_strays(state: TrackerState, painting: Painting, cells: Cells) -> bool:
    """Split off each region that is far from the rest of its hole, or has come loose from a cap.

    One that is connected to a larger region of another hole goes to that. Returns whether there were any.
    """
    is_polar = np.bincount(painting.region_of_run, cells.row_is_polar.take(painting.runs[:, 0])) > 0
    regions_of, has_strays = defaultdict(list), False
    for region, id in enumerate(painting.ids.tolist()):
        if not (is_polar[region] and state.holes[id].is_cap):
            regions_of[id].append(region)
    for id, regions in regions_of.items():
        if len(regions) > _MOST_REGIONS or (len(regions) == 1 and not state.holes[id].is_cap):
            continue
        parts = {region: cells.under(painting.runs[painting.region_of_run == region]) for region in regions}
        for region in _strays(state, id, parts):
            own = np.flatnonzero(state.owners == id)
            beside = (painting.groups == painting.groups[region]) & (painting.ids != id)
            beside &= painting.areas_sr > painting.areas_sr[region]
            heir = painting.ids[beside][0] if beside.any() else _split_off(state, id)
            state.owners[own[_within(own, parts[region], _STRAY_MARGIN_DEG)]], has_strays = heir, True
    return has_strays


def _strays(state: TrackerState, id: int, parts: dict[int, np.ndarray]) -> list[int]:
    """Which of these regions, given with their cells, cannot be the hole's. None is a cap's polar one."""
    if state.holes[id].is_cap:
        return [region for region, cells in parts.items() if np.abs(LAT[cells]).mean() < EXTENSION_LAT_DEG]
    main = max(parts, key=lambda region: state.presence[parts[region]] @ AREA_SR[parts[region]])
    rests = {region: np.concatenate([parts[other] for other in parts.keys() - {region}]) for region in parts}
    return [one for one in parts if one != main and not _within(parts[one], rests[one], _STRAY_DEG).any()]


def _split_off(state: TrackerState, id: int) -> int:
    hole = state.holes[id]
    hole.parting = hole.drift.fix = None
    return state.add(Hole() if hole.seen_frame is None else Hole(parent=id, reason=Reason.SPLIT))


def _within(cells: np.ndarray, others: np.ndarray, distance_deg: float) -> np.ndarray:
    """Whether each cell lies within this distance of one of the others."""
    return (DIRECTION[:, cells].T @ DIRECTION[:, others]).max(axis=1) > math.cos(math.radians(distance_deg))
