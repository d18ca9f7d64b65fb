"""From pixels to runs: the only kernels that see every pixel."""

import numpy as np

from keeptrack._util.jit import as_int, kernel, leaf, with_room
from keeptrack.holes.regions.geometry import put_run

_HOLE, _UNSEEN = 1, 2
_NEAR_ZERO = 0.2
_KEPT_BITS, _HALF_STEP = 0xFFFF0000, 0x8000
_STRONGEST_G = 1e38  # Within single precision.


@kernel
def find_runs(
    maps: np.ndarray, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray, has_fill: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Hole runs and unobserved runs in grid order, each with where every map's share starts.

    Last comes, for each map, whether it holds anything but 0, 1 and unobserved pixels.
    `limits` is (hole above, hole below, unobserved below, fill), in the maps' own type for speed.
    """
    width = len(columns)
    in_order = True
    for column in range(width):
        in_order &= columns[column] == column
    as_given = np.full(maps.shape[2] + 1, _UNSEEN, np.uint8)  # The gap's column, −1, is the last.
    kinds = as_given if in_order else np.empty(width, np.uint8)
    changes, cuts = np.zeros(width // 8 * 8 + 8, np.uint8), np.zeros(width + 9, np.int64)
    words = changes.view(np.uint64)

    holes, unseen = np.empty((1024 * len(maps), 3), np.int16), np.empty((1024, 3), np.int16)
    hole_starts, unseen_starts = np.zeros(len(maps) + 1, np.int64), np.zeros(len(maps) + 1, np.int64)
    unusual = np.zeros(len(maps), np.bool_)
    hole_count = unseen_count = 0
    for frame in range(len(maps)):
        for row in range(len(rows)):
            unusual[frame] |= _classify(maps[frame, rows[row]], limits, has_fill, as_given)
            if not in_order:
                for column in range(width):
                    kinds[column] = as_given[columns[column]]
            stretches = _cut(kinds, width, changes, words, cuts)
            if hole_count + stretches > len(holes) or unseen_count + stretches > len(unseen):
                holes = with_room(holes, hole_count + stretches)
                unseen = with_room(unseen, unseen_count + stretches)
            for stretch in range(stretches):
                start, stop = cuts[stretch], cuts[stretch + 1]
                if kinds[start] == _HOLE:
                    hole_count = put_run(holes, hole_count, row, start, stop)
                elif kinds[start] == _UNSEEN:
                    unseen_count = put_run(unseen, unseen_count, row, start, stop)
        hole_starts[frame + 1], unseen_starts[frame + 1] = hole_count, unseen_count
    return holes[:hole_count], hole_starts, unseen[:unseen_count], unseen_starts, unusual


@leaf
def _classify(values: np.ndarray, limits: np.ndarray, has_fill: bool, kinds: np.ndarray) -> bool:
    """Free of branches, so that it compiles to vector instructions."""
    above, below, floor, fill = limits[0], limits[1], limits[2], limits[3]
    unusual = False
    for column in range(len(values)):
        value = values[column]
        missing = (value != value) | (has_fill & (value == fill))
        unusual |= (value != 0) & (value != 1) & (not missing)
        hole = (value > above) | (value < below)
        kinds[column] = _UNSEEN if missing | (value < floor) else np.uint8(hole)
    return unusual


@leaf
def _cut(kinds: np.ndarray, width: int, changes: np.ndarray, words: np.ndarray, cuts: np.ndarray) -> int:
    """Cut a row into stretches of one kind, passing over eight unchanged pixels at a time."""
    for column in range(width - 1):
        changes[column] = kinds[column] != kinds[column + 1]
    count = 1
    for word in range(len(words)):
        if words[word]:
            for column in range(8 * word, 8 * word + 8):
                cuts[count] = column + 1
                count += as_int(changes[column])
    cuts[count] = width
    return count


@kernel
def census(values: np.ndarray, fill: float) -> tuple[float, float, int, int, int, int, int]:
    """What tells a mask from other numbers in one map.

    The least and greatest value, then counts of pixels: observed, near zero, fractional, equal to 1,
    and unlike a left-hand neighbour with which they share a stretch of values other than zero.
    """
    least, greatest = np.inf, -np.inf
    observed = faint = fractional = ones = rough = 0
    for row in range(values.shape[0]):
        before = 0.0
        for column in range(values.shape[1]):
            value = np.float64(values[row, column])
            if value != value or value == fill:
                before = 0.0
                continue
            least, greatest = min(least, value), max(greatest, value)
            observed += 1
            faint += as_int(value < _NEAR_ZERO)
            fractional += as_int(value != np.floor(value))
            ones += as_int(value == 1)
            rough += as_int(value != before and value != 0 and before != 0)
            before = value
    return least, greatest, observed, faint, fractional, ones, rough


@kernel
def digests(runs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each map's runs. It tells a changed map from the stored one."""
    hashes = np.zeros(len(starts) - 1, np.int64)
    for frame in range(len(hashes)):
        mixed = starts[frame + 1] - starts[frame]
        for run in range(starts[frame], starts[frame + 1]):
            packed = as_int(runs[run, 0]) << 32 | as_int(runs[run, 1]) << 16 | as_int(runs[run, 2])
            mixed = (mixed ^ packed) * 0x100000001B3
            mixed ^= mixed >> 29
        hashes[frame] = mixed
    return hashes


@kernel
def round_field(runs: np.ndarray, field: np.ndarray) -> np.ndarray:
    """The field under the runs, rounded to eight significant bits.

    What rounding takes from a pixel goes to the next of its run, so that the errors cancel in a flux.
    """
    count = 0
    for run in range(len(runs)):
        count += runs[run, 2] - runs[run, 1]
    rounded, place = np.empty(count, np.float32), 0
    bits = rounded.view(np.uint32)
    for run in range(len(runs)):
        owed = 0.0
        for column in range(runs[run, 1], runs[run, 2]):
            value = field[runs[run, 0], column]
            if abs(value) < _STRONGEST_G:
                rounded[place] = value + owed
                bits[place] = (bits[place] + _HALF_STEP) & _KEPT_BITS
                owed += value - rounded[place]
            else:
                rounded[place] = np.nan
            place += 1
    return rounded
