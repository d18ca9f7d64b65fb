"""Blur presence into a landscape, and divide that into hills by a watershed (Vincent and Soille 1991)."""

from functools import cache

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import CELL_DEG, CELLS, COLUMNS, LAT, ROW_LAT, ROWS
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.regions.priors import CAP_LAT_DEG, EXTENSION_LAT_DEG

_HEIGHT_STEPS = 4096
"""Heights are whole numbers up to this, so that rounding errors raise no peaks on level ground."""
_LEAST_HEIGHT = 20
_RANKS_A_STEP = 2**14
"""More than there are cells, so that one number holds a height and a cell."""
_BLUR_SHARE = 0.7
"""The Gaussian's standard deviation, over the widest gap that it is to bridge."""


def _neighbours() -> np.ndarray:
    rows, columns = np.divmod(np.arange(CELLS)[:, None], COLUMNS)
    north, west = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)]).T
    return ((rows + north).clip(0, ROWS - 1) * COLUMNS + (columns + west) % COLUMNS).astype(np.uint16)


NEIGHBOURS = _neighbours()
"""The eight cells round each. The last four lie opposite the first four."""


@cache
def _gaussian(width_deg: float) -> tuple[np.ndarray, np.ndarray]:
    """Its weights across the rows, and along each from its middle column. It is equally wide everywhere."""
    offsets_deg = CELL_DEG * (np.arange(COLUMNS) - COLUMNS // 2)
    across, along = (
        np.exp(-0.5 * (apart_deg / max(width_deg, CELL_DEG / 1000)) ** 2).round(4)
        for apart_deg in (ROW_LAT[:, None] - ROW_LAT, np.outer(np.cos(np.radians(ROW_LAT)), offsets_deg))
    )
    across, along = (bell / bell.sum(axis=1, keepdims=True) for bell in (across, along))
    return (_HEIGHT_STEPS * across).astype(np.float32), along.astype(np.float32)


def landscape(values: np.ndarray, gap_deg: float) -> np.ndarray:
    """The heights of a blurred map. They are 0 far from its holes, and at least 1 on them."""
    return _blur(values.reshape(ROWS, COLUMNS), *_gaussian(_BLUR_SHARE * gap_deg)).ravel()


class Watershed:
    """Each cell goes to the peak that it climbs to. Peaks count from 1, and flat ground is 0."""

    def __init__(self, height: np.ndarray) -> None:
        self._peak_of_cell, peaks = _climb(height, NEIGHBOURS)
        self._heights, self._lats = height[peaks].tolist(), np.abs(LAT[peaks]).tolist()
        self._saddles = sorted(saddles(self._peak_of_cell, height), key=lambda row: -row[2])

    def hills(self, least_share: float) -> np.ndarray:
        """The highest peak of each cell's hill.

        From the highest saddle down, two hills are joined if their saddle is over `least_share` of the lower
        peak. A polar cap is never joined to an extension.
        """
        heights, lats, joined_to = self._heights, self._lats, list(range(len(self._lats)))

        def summit(peak: int) -> int:
            while joined_to[peak] != peak:
                joined_to[peak] = joined_to[joined_to[peak]]
                peak = joined_to[peak]
            return peak

        for one, other, saddle in self._saddles:
            lower, higher = summit(one), summit(other)
            if heights[lower] > heights[higher]:
                lower, higher = higher, lower
            if lower != higher and saddle > least_share * heights[lower]:
                pair = lats[lower], lats[higher]
                if max(pair) <= CAP_LAT_DEG or min(pair) >= EXTENSION_LAT_DEG:
                    joined_to[lower] = higher
        return np.array([summit(peak) for peak in range(len(lats))]).take(self._peak_of_cell)


def saddles(labels: np.ndarray, height: np.ndarray) -> list[tuple[int, int, float]]:
    """Each two labels that border on each other, in order, with the height of the best way between them."""
    one, other, heights = _crossings(labels, height, NEIGHBOURS)
    pairs = Pairs.of(one, other)
    return pairs.rows(pairs.greatest(heights))


def flood(labels: np.ndarray, hills: np.ndarray, within: np.ndarray) -> None:
    """Give each unlabelled cell the nearest label on its hill, going only `within` these cells."""
    _flood(labels, hills, within, NEIGHBOURS)


@kernel
def _blur(values: np.ndarray, across: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Along each row, then across the rows. Unsigned indices let the loops be vectorised."""
    rows, twice = np.zeros((ROWS, COLUMNS), np.float32), np.empty(2 * COLUMNS, np.float32)
    for row in range(ROWS):
        for column in range(COLUMNS):
            twice[column] = twice[column + COLUMNS] = values[row, column]
        for tap in range(COLUMNS):
            weight, start = along[row, tap], np.uint64((tap + COLUMNS // 2) % COLUMNS)
            for place in range(np.uint64(COLUMNS if weight else 0)):
                rows[row, place] += weight * twice[start + place]
    heights = np.empty((ROWS, COLUMNS), np.int32)
    for row in range(ROWS):
        twice[:] = 0.5  # So that truncating rounds.
        for other in range(ROWS):
            weight = across[row, other]
            for column in range(COLUMNS if weight else 0):
                twice[column] += weight * rows[other, column]
        for column in range(COLUMNS):
            is_high = twice[column] >= _LEAST_HEIGHT
            heights[row, column] = twice[column] if is_high else values[row, column] > 0
    return heights


@kernel
def _climb(height: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each cell's peak, and the cell of each peak. Of level cells the later is higher."""
    ranks, uphill = np.empty(CELLS, np.int32), np.empty(CELLS, np.uint16)
    peak_of_cell, peaks, count = np.zeros(CELLS, np.int64), np.empty(CELLS + 1, np.uint16), 1
    for cell in range(CELLS):
        ranks[cell] = height[cell] * _RANKS_A_STEP + cell
    peaks[0] = 0
    for cell in range(CELLS):
        if height[cell] > 0:
            best = ranks[cell]
            for side in range(8):
                best = max(best, ranks[neighbours[cell, side]])
            uphill[cell] = best & (_RANKS_A_STEP - 1)
            if uphill[cell] == cell:
                peak_of_cell[cell], peaks[count] = count, cell
                count += 1
    for cell in range(CELLS):
        if height[cell] > 0:
            known = below = np.uint16(cell)
            while not peak_of_cell[known]:
                known = uphill[known]
            while below != known:
                peak_of_cell[below], below = peak_of_cell[known], uphill[below]
    return peak_of_cell, peaks[:count]


@kernel
def _crossings(
    labels: np.ndarray, height: np.ndarray, neighbours: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each step between cells of two labels: the labels in order, and the lower cell's height."""
    found, count = np.empty((3, 4 * CELLS), np.int64), 0
    for cell in range(CELLS):
        if labels[cell]:
            for side in range(4):
                near = neighbours[cell, side]
                if labels[near] and labels[near] != labels[cell]:
                    found[0, count] = min(labels[cell], labels[near])
                    found[1, count] = max(labels[cell], labels[near])
                    found[2, count] = min(height[cell], height[near])
                    count += 1
    return found[0, :count], found[1, :count], found[2, :count]


@kernel
def _flood(labels: np.ndarray, hills: np.ndarray, within: np.ndarray, neighbours: np.ndarray) -> None:
    """Breadth first, from the labelled cells that have an unlabelled neighbour."""
    is_shore, queue, done, count = np.zeros(CELLS, np.bool_), np.empty(CELLS, np.uint16), 0, 0
    for cell in range(CELLS):
        if within[cell] and not labels[cell]:
            for side in range(8):
                is_shore[neighbours[cell, side]] = True
    for cell in range(CELLS):
        if is_shore[cell] and within[cell] and labels[cell]:
            queue[count] = cell
            count += 1
    while done < count:
        cell = queue[done]
        done += 1
        for side in range(8):
            near = neighbours[cell, side]
            if not labels[near] and within[near] and hills[near] == hills[cell]:
                labels[near], queue[count] = labels[cell], near
                count += 1
