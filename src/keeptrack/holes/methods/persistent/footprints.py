"""A hole's footprint is the presence on its territory. Carry it, look for the hole on it, and update it."""

import math
from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    CELL_DEG,
    CELLS,
    COLUMNS,
    EVERYWHERE,
    LAT,
    weighted_sums,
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
        self.size = state.size
        self.cells, self.ids, self.firmness = _list_footprints(state.presence, state.owners, self.size)
        """Firmness is presence over the hole's greatest, so that a young hole counts like an old one."""
        self.cell_areas_sr = AREA_SR.take(self.cells)
        self.areas_sr = self.firmness * self.cell_areas_sr

    def area_on(self, shares: np.ndarray) -> np.ndarray:
        """How much of each footprint lies on these shares of the cells."""
        return weighted_sums(self.ids, self.cells, self.areas_sr, shares, self.size)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of a map over each footprint, and 1 for a hole that has none left."""
        if values is EVERYWHERE:
            return np.ones(self.size)
        areas_sr = self.area_on(EVERYWHERE)
        return np.divide(self.area_on(values), areas_sr, out=np.ones(self.size), where=areas_sr > 0)


@kernel
def _list_footprints(
    presence: np.ndarray, owners: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cells, ids, firmness = np.empty(CELLS, np.int64), np.empty(CELLS, np.int64), np.empty(CELLS)
    peaks, count = np.zeros(size), 0
    for cell in range(CELLS):
        if presence[cell] > 0 and owners[cell] > 0:
            cells[count], ids[count], firmness[count] = cell, owners[cell], presence[cell]
            if presence[cell] > peaks[owners[cell]]:
                peaks[owners[cell]] = presence[cell]
            count += 1
    for entry in range(count):
        firmness[entry] /= peaks[ids[entry]]
    return cells[:count], ids[:count], firmness[:count]


def carry(state: TrackerState, days: float) -> Footprints:
    """Move each footprint at its hole's own rate. Where two meet, the greater presence stays."""
    steps = np.zeros(state.size, np.int64)
    for id, hole in state.holes.items():
        drift_deg = days * hole.drift.rate(hole.lat)[0]
        hole.lon += drift_deg
        steps[id] = step = round((hole.drift.owed_deg + drift_deg) / CELL_DEG)
        hole.drift.owed_deg += drift_deg - step * CELL_DEG
    state.presence, state.owners = _move(state.presence, state.owners, steps % COLUMNS)
    return Footprints(state)


@kernel
def _move(presence: np.ndarray, owners: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    moved_presence, moved_owners = np.zeros(CELLS), np.zeros(CELLS, np.int64)
    for cell in range(CELLS):
        if presence[cell] > 0 and owners[cell] > 0:
            place = cell + steps[owners[cell]] - COLUMNS * (cell % COLUMNS + steps[owners[cell]] >= COLUMNS)
            if (presence[cell], owners[cell]) > (moved_presence[place], moved_owners[place]):
                moved_presence[place], moved_owners[place] = presence[cell], owners[cell]
    return moved_presence, moved_owners


def find_missing(
    state: TrackerState, prints: Footprints, look: Look, settings: PersistentSettings
) -> np.ndarray:
    """By ID, whether the map lacks a hole that it should show. The opposite polarity does not count."""
    cover = look.cover
    if look.sign.any():
        cover = cover * (look.sign * state.polarities()[state.owners] >= 0)
    shared_sr, total_sr = prints.area_on(cover).tolist(), prints.area_on(EVERYWHERE).tolist()
    found_sr = weighted_sums(prints.ids, prints.cells, prints.cell_areas_sr, cover, prints.size).tolist()
    weights = prints.mean(look.weight).tolist()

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
    if look.sign.any():
        is_opposite = look.sign * state.polarities()[state.owners] < 0
        state.presence[is_opposite], state.owners[is_opposite] = 0, 0
    gain = min(-math.expm1(-days / settings.presence_days), _GREATEST_GAIN)
    _blend(state.presence, state.exposure, state.owners, look.cover, look.weight, is_missing, gain)
    # The lobes of a cap meet at the pole, which one observer may never see.
    state.presence[_NEAR_A_POLE & (state.exposure == 0)] = 1


@kernel
def _blend(
    presence: np.ndarray,
    exposure: np.ndarray,
    owners: np.ndarray,
    cover: np.ndarray,
    weight: np.ndarray,
    is_missing: np.ndarray,
    gain: float,
) -> None:
    for cell in range(CELLS):
        # A dark cell is hole wherever it is seen. A bright one counts by the square of the look's weight.
        evidence = max(weight[cell] ** 2, cover[cell])
        exposure[cell] += gain * evidence * (1 - exposure[cell])
        if cover[cell] > 0 and is_missing[owners[cell]]:
            presence[cell], owners[cell] = 0, 0
        if evidence > 0 and (cover[cell] > 0 or presence[cell] > 0) and not is_missing[owners[cell]]:
            # Dividing by the exposure makes the first look at a cell count in full.
            presence[cell] += gain * (cover[cell] - evidence * presence[cell]) / exposure[cell]
        if cover[cell] == 0 and presence[cell] < _LEAST_PRESENCE:
            presence[cell] = 0
