"""Stage 2: carry each hole's footprint to the time of the new map, and look for the hole there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from keeptrack._util.jit import kernel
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
        return _weighted_areas(self.hole, self.cell, self.presence, AREA_SR, self.count)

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
        places = is_wanted.nonzero()[0]
        if len(places) == len(is_wanted):
            return self
        return Footprints(self.count, self.hole[places], self.cell[places], self.presence[places])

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
        return Footprints(self.count, self.hole, _move(self.hole, self.cell, steps % COLUMNS), self.presence)

    def laid_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Maps of presence and of its owner. Where footprints overlap, the greater presence counts."""
        return _lay_out(self.hole, self.cell, self.presence)


@kernel
def _weighted_areas(
    holes: np.ndarray, cells: np.ndarray, presence: np.ndarray, cell_areas: np.ndarray, count: int
) -> np.ndarray:
    peaks, areas = np.zeros(count), np.empty(len(cells))
    for entry in range(len(cells)):
        if presence[entry] > peaks[holes[entry]]:
            peaks[holes[entry]] = presence[entry]
    for entry in range(len(cells)):
        areas[entry] = cell_areas[cells[entry]] * presence[entry] / peaks[holes[entry]]
    return areas


@kernel
def _lay_out(holes: np.ndarray, cells: np.ndarray, presence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    greatest, owners = np.zeros(CELLS), np.empty(CELLS, np.int64)
    for cell in range(CELLS):
        owners[cell] = NOBODY
    for entry in range(len(cells)):
        if presence[entry] >= greatest[cells[entry]]:
            greatest[cells[entry]], owners[cells[entry]] = presence[entry], holes[entry]
    return greatest, owners


@kernel
def _move(holes: np.ndarray, cells: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """`steps` are from 0 up to a whole turn."""
    moved = np.empty(len(cells), np.int64)
    for entry in range(len(cells)):
        step = steps[holes[entry]]
        crosses_the_seam = cells[entry] % COLUMNS + step >= COLUMNS
        moved[entry] = cells[entry] + step - COLUMNS * crosses_the_seam
    return moved


def carry(footprints: Footprints, holes: list[Hole], days: float, settings: PersistentSettings) -> Footprints:
    """Move each footprint at its hole's own rate."""
    steps = []
    for hole in holes:
        rate, hole.drift.error_deg_day = hole.drift.rate(hole.lat, settings)
        drift_deg = hole.drift.owed_deg + days * rate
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
    in_view, found_sr = footprints.share_on(view.seen).tolist(), footprints.area_on(view.cover).tolist()
    for place, hole in enumerate(holes):
        error_cells = hole.drift.error_deg_day * (day - hole.seen_day) / CELL_DEG
        is_unsure = error_cells >= 1 and abs(hole.lat) < settings.cap_lat_deg
        is_just_lost = found_sr[place] == 0 and hole.missed_maps == 0
        if in_view[place] < IN_VIEW or not (is_unsure or is_just_lost):
            continue
        reach = max(1, min(int(settings.search_errors * error_cells), COLUMNS // 2))
        tried = np.arange(-reach, reach + 1)
        own = (footprints.hole == place).nonzero()[0]
        covers = view.cover[shifted(footprints.cell[own], tried[:, None])]
        # The root of the likelihood: a shift is to be discouraged, but a good fit must be able to win.
        plausibility = np.sqrt(np.exp(-0.5 * (tried / max(error_cells, 1)) ** 2))
        fit = (covers * footprints.area_sr[own]).sum(axis=1) * plausibility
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
    # The newest cells of a moving hole have little presence yet. For one just seen whole they count in full.
    is_fresh = np.array([hole.missed_maps == 0 and not hole.is_cut for hole in holes], bool)
    shared_sr = np.where(is_fresh, found_sr, shared_sr)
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
