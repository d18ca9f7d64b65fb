"""A hole's footprint is the presence on its territory. Carry it, look for the hole on it, and update it."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    CELL_DEG,
    CELLS,
    COLUMNS,
    EVERYWHERE,
    LAT,
    greatest,
)
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import PROOF_MAPS, TrackerState

IN_VIEW = 0.5
"""A hole that does not show is missing, and not just hidden, under a look of this weight."""

_GREATEST_GAIN = 0.5
"""One map makes up at most this share of the running mean, however long the step before it."""
_LEAST_PRESENCE = 0.02
_NEAR_A_POLE = np.abs(LAT) > 70
CRUMB_SHARE = 0.05
"""Less than this share of a hole's area does not continue it."""
_RISE, _GREATEST_RISE = 0.2, 0.6
"""The overlap that a missing hole needs rises by the first in each `memory_days`, up to the second."""


class Look(NamedTuple):
    """One map on the cells."""

    cover: np.ndarray
    """The share of each cell that is hole."""
    weight: np.ndarray
    """The share of a hole there that would show."""
    sign: np.ndarray
    """The polarity of each cell's hole where that is clear, and otherwise 0."""


class Footprints:
    """The cells that have presence and an owner. Results are arrays by ID."""

    def __init__(self, state: TrackerState) -> None:
        self.cells = np.flatnonzero((state.presence > 0) & (state.owners > 0))
        self.ids, self.size = state.owners[self.cells], state.size
        presence = state.presence[self.cells]
        self.firmness = presence / greatest(self.ids, presence, self.size)[self.ids]
        """Presence over the hole's greatest, so that a young hole counts like an old one."""
        self.areas_sr = self.firmness * AREA_SR[self.cells]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of values, which are given for `cells`."""
        return np.bincount(self.ids, values, self.size)

    def mean(self, of_cells: np.ndarray) -> np.ndarray:
        """The mean of a map over each footprint, and 1 for a hole that has none left."""
        if of_cells is EVERYWHERE:
            return np.ones(self.size)
        areas_sr, sums = self.total(self.areas_sr), self.total(self.areas_sr * of_cells[self.cells])
        return np.divide(sums, areas_sr, out=np.ones(self.size), where=areas_sr > 0)


def carry(state: TrackerState, days: float) -> Footprints:
    """Move each footprint at its hole's own rate. Where two meet, the greater presence stays."""
    steps = np.zeros(state.size, np.int64)
    for id, hole in state.holes.items():
        drift_deg = days * hole.drift.rate(hole.lat)[0]
        hole.lon += drift_deg
        steps[id] = step = round((hole.drift.owed_deg + drift_deg) / CELL_DEG)
        hole.drift.owed_deg += drift_deg - step * CELL_DEG

    cells = np.flatnonzero((state.presence > 0) & (state.owners > 0))
    ids, presence, columns = state.owners[cells], state.presence[cells], cells % COLUMNS
    moved = cells - columns + (columns + steps[ids]) % COLUMNS
    state.presence = greatest(moved, presence, CELLS)
    state.owners = greatest(moved, ids * (presence == state.presence[moved]), CELLS)
    return Footprints(state)


def find_missing(
    state: TrackerState, prints: Footprints, look: Look, settings: PersistentSettings
) -> np.ndarray:
    """By ID, whether the map lacks a hole that it should show. The opposite polarity does not count."""
    cover = look.cover[prints.cells] * (look.sign[prints.cells] * state.polarities()[prints.ids] >= 0)
    shared_sr = prints.total(prints.areas_sr * cover).tolist()
    found_sr = prints.total(AREA_SR[prints.cells] * cover).tolist()
    total_sr, weights = prints.total(prints.areas_sr).tolist(), prints.mean(look.weight).tolist()

    is_missing = np.zeros(state.size, bool)
    for id, hole in state.holes.items():
        expected_sr = max(weights[id] * total_sr[id], shared_sr[id])
        hole.overlap = 0.0
        if found_sr[id] > CRUMB_SHARE * min(expected_sr, hole.area_sr):
            hole.overlap = (shared_sr[id] / expected_sr + shared_sr[id] / found_sr[id]) / 2
        needed = settings.overlap_threshold + min(
            _RISE * hole.missed_days / settings.memory_days, _GREATEST_RISE
        )
        is_hidden = weights[id] < IN_VIEW and hole.missed_maps < PROOF_MAPS
        is_missing[id] = hole.overlap <= needed and not is_hidden
    return is_missing


def update_presence(
    state: TrackerState, look: Look, is_missing: np.ndarray, days: float, settings: PersistentSettings
) -> None:
    """Take a map that stands for `days` into the running mean.

    A missing hole's footprint stays as it is, so that a day on which the detector missed it costs nothing.
    """
    is_frozen, is_hole = is_missing[state.owners], look.cover > 0
    is_lost = is_hole & is_frozen
    if look.sign.any():
        is_lost |= look.sign * state.polarities()[state.owners] < 0
    state.presence[is_lost], state.owners[is_lost] = 0, 0

    gain = min(-math.expm1(-days / settings.presence_days), _GREATEST_GAIN)
    # A dark cell is hole wherever it is seen. A bright one counts by the square of the look's weight.
    weight = np.maximum(look.weight**2, look.cover)
    state.exposure += gain * weight * (1 - state.exposure)
    # Dividing by the exposure makes the first look at a cell count in full.
    change = gain * (look.cover - weight * state.presence) / np.maximum(state.exposure, np.finfo(float).eps)
    state.presence += change * (is_hole | ~is_frozen)
    state.presence *= is_hole | (state.presence >= _LEAST_PRESENCE)
    # The lobes of a cap meet at the pole, which one observer may never see.
    state.presence[_NEAR_A_POLE & (state.exposure == 0)] = 1
