"""Stage 2: carry each hole's footprint to the time of the new map, and look for the hole there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    CELL_DEG,
    CELLS,
    COLUMNS,
    NOBODY,
    WHOLE_SUN,
    View,
    shifted,
    sum_by_owner,
)
from keeptrack.holes.methods.persistent.hole import ROUNDING_DAYS, Hole
from keeptrack.holes.methods.persistent.settings import PersistentSettings

IN_VIEW = 0.5
"""A hole is in view if this share of its footprint is."""
MISSES = 2
"""One map that lacks a hole proves nothing. It takes this many."""


@dataclass(frozen=True)
class Footprints:
    """Where `count` holes have lately been. The arrays have an entry for each cell of each hole."""

    count: int
    hole: np.ndarray
    """The hole's place in the list of holes."""
    cell: np.ndarray
    presence: np.ndarray
    """The share of the recent time in view during which the cell was hole."""

    @classmethod
    def none(cls, count: int = 0) -> "Footprints":
        return cls(count, np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

    @cached_property
    def area_sr(self) -> np.ndarray:
        """The area that each entry stands for. A hole's most constant cell counts in full, however young."""
        peaks = np.zeros(self.count)
        np.maximum.at(peaks, self.hole, self.presence)
        return AREA_SR[self.cell] * self.presence / peaks[self.hole]

    @cached_property
    def total_sr(self) -> np.ndarray:
        return self.area_on(WHOLE_SUN)

    def area_on(self, shares: np.ndarray) -> np.ndarray:
        """For each hole, how much of its footprint lies on these shares of the cells."""
        return sum_by_owner(self.hole, self.cell, self.area_sr, shares, self.count)

    def share_on(self, shares: np.ndarray) -> np.ndarray:
        """The same, as a share of the footprint. A hole without one counts as wholly on them."""
        if shares is WHOLE_SUN:
            return np.ones(self.count)
        total_sr = self.total_sr
        return np.divide(self.area_on(shares), total_sr, out=np.ones(self.count), where=total_sr > 0)

    def where(self, is_wanted: np.ndarray) -> "Footprints":
        """Only some of the entries."""
        if is_wanted.all():
            return self
        return Footprints(self.count, self.hole[is_wanted], self.cell[is_wanted], self.presence[is_wanted])

    def of_holes(self, is_kept: np.ndarray) -> "Footprints":
        """The footprints for a list from which the other holes are removed."""
        kept, places = self.where(is_kept[self.hole]), np.cumsum(is_kept) - 1
        return replace(kept, count=int(is_kept.sum()), hole=places[kept.hole])

    def beside(self, other: "Footprints") -> "Footprints":
        """These entries and the other's."""
        return Footprints(
            max(self.count, other.count),
            np.concatenate([self.hole, other.hole]),
            np.concatenate([self.cell, other.cell]),
            np.concatenate([self.presence, other.presence]),
        )

    def given(self, junior: int, senior: int) -> "Footprints":
        """With one hole's entries handed to another."""
        return replace(self, hole=np.where(self.hole == junior, senior, self.hole))

    def moved(self, steps: np.ndarray) -> "Footprints":
        """Each hole moved west by its number of columns."""
        if not steps.any():
            return self
        moving, cells = np.flatnonzero(steps[self.hole]), self.cell.copy()
        cells[moving] = shifted(cells[moving], steps[self.hole[moving]])
        return replace(self, cell=cells)

    def laid_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Maps of presence and of its owner. Where footprints overlap, the greater presence counts."""
        presence, owners = np.zeros(CELLS), np.full(CELLS, NOBODY)
        np.maximum.at(presence, self.cell, self.presence)
        on_top = self.presence == presence[self.cell]
        owners[self.cell[on_top]] = self.hole[on_top]
        return presence, owners


def carry(footprints: Footprints, holes: list[Hole], days: float, settings: PersistentSettings) -> Footprints:
    """Move each footprint at its hole's own rate."""
    steps = []
    for hole in holes:
        drift_deg = hole.drift.owed_deg + days * hole.drift.rate(hole.lat, settings)[0]
        steps.append(round(drift_deg / CELL_DEG))
        hole.drift.owed_deg = drift_deg - steps[-1] * CELL_DEG
    return footprints.moved(np.array(steps, np.int64))


def search(
    footprints: Footprints, holes: list[Hole], view: View, day: float, settings: PersistentSettings
) -> Footprints:
    """Move footprints to where they best fit the map.

    That is for holes whose longitude has become unsure, and for those that a step of one cell may have lost.
    """
    steps = np.zeros(len(holes), np.int64)
    in_view, found_sr = footprints.share_on(view.seen), footprints.area_on(view.cover)
    for place in np.flatnonzero(in_view >= IN_VIEW).tolist():
        hole = holes[place]
        error_cells = hole.drift.rate(hole.lat, settings)[1] * (day - hole.seen_day) / CELL_DEG
        is_unsure = error_cells >= 1 and abs(hole.lat) < settings.cap_lat_deg
        is_just_lost = found_sr[place] == 0 and hole.missed_maps == 0
        if not (is_unsure or is_just_lost):
            continue
        reach = int(np.clip(settings.search_errors * error_cells, 1, COLUMNS // 2))
        tried = np.arange(-reach, reach + 1)
        own = footprints.hole == place
        shared_sr = (view.cover[shifted(footprints.cell[own], tried[:, None])] * footprints.area_sr[own]).sum(
            1
        )
        fit = shared_sr * np.exp(-0.25 * (tried / max(error_cells, 1)) ** 2)
        if fit.max() > needed_overlap(hole, settings) * footprints.total_sr[place]:
            steps[place] = tried[fit.argmax()]
    return footprints.moved(steps)


def overlaps(
    footprints: Footprints, holes: list[Hole], view: View, settings: PersistentSettings
) -> np.ndarray:
    """The overlap of each footprint's observed part with what the map shows on it.

    The opposite polarity does not count, and neither does a crumb of what the hole last was.
    """
    counted = np.ones(len(footprints.cell))
    if view.sign is not None:
        polarities = np.array([hole.polarity for hole in holes], np.int8)
        counted *= view.sign[footprints.cell] * polarities[footprints.hole] >= 0
    entries = footprints.hole, footprints.cell
    found_sr = sum_by_owner(*entries, counted, view.cover * AREA_SR, len(holes))
    shared_sr = sum_by_owner(*entries, counted * footprints.area_sr, view.cover, len(holes))
    observed_sr = footprints.area_on(view.seen)

    expected_sr = np.minimum(observed_sr, [hole.area_sr for hole in holes])
    counts = (found_sr > settings.crumb_share * expected_sr) & (observed_sr > 0)
    overlap = np.zeros(len(holes))
    overlap[counts] = shared_sr[counts] * (1 / observed_sr[counts] + 1 / found_sr[counts]) / 2
    return overlap.clip(max=1)


def needed_overlap(hole: Hole, settings: PersistentSettings) -> float:
    """The longer a hole has been missing, the better it must fit."""
    if hole.missed_days > settings.memory_days + ROUNDING_DAYS:
        return settings.overdue_threshold
    absence = hole.missed_days / settings.memory_days
    rise = max(settings.return_threshold - settings.overlap_threshold, 0.0)
    return settings.overlap_threshold + absence * rise


def is_present(hole: Hole, in_view: float, settings: PersistentSettings) -> bool:
    """Whether a hole holds its ground: it is found, or else it is out of view and not known to be missing."""
    if hole.overlap > needed_overlap(hole, settings):
        return True
    return in_view < IN_VIEW and hole.missed_maps < MISSES
