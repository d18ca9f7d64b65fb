"""The stored form of a map's runs: about two bytes a run. `docs/catalogue-file.md` gives the format."""

import numpy as np

from keeptrack._util.jit import as_int, kernel, leaf
from keeptrack.holes.regions.geometry import put_run

_MOST_BYTES = 10  # Of one run, or of one list's length.


@kernel
def encode(runs: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of many lists of runs, and where each list's bytes start."""
    stream = np.empty(_MOST_BYTES * (len(runs) + len(starts)), np.uint8)
    offsets = np.zeros(len(starts), np.int64)
    for index in range(len(starts) - 1):
        offsets[index + 1] = _write_runs(stream, offsets[index], runs[starts[index] : starts[index + 1]])
    return stream[: offsets[-1]], offsets


@leaf
def _write_runs(stream: np.ndarray, end: int, runs: np.ndarray) -> int:
    end = _write(stream, end, len(runs))
    row = row_start = stop = 0
    for run in range(len(runs)):
        rows_on, start = runs[run, 0] - row, as_int(runs[run, 1])
        if rows_on == 0:
            end = _write(stream, end, 2 * (start - stop))
        else:
            offset = start - row_start
            end = _write(stream, end, 2 * (2 * offset if offset >= 0 else -2 * offset - 1) + 1)
            row_start = start
        if rows_on > 1:
            end = _write(stream, _write(stream, end, as_int(0)), rows_on - 1)
        row, stop = runs[run, 0], runs[run, 2]
        end = _write(stream, end, stop - start)
    return end


@leaf
def _write(stream: np.ndarray, end: int, number: int) -> int:
    while number >= 128:
        stream[end] = number & 127 | 128
        number >>= 7
        end += 1
    stream[end] = number
    return end + 1


@kernel
def decode(stream: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Every list of runs in the bytes, and where each list starts. Damaged bytes give no lists."""
    runs, starts = np.empty((len(stream) // 2 + 1, 3), np.int16), np.zeros(len(stream) + 1, np.int64)
    at = count = lists = 0
    while at < len(stream):
        length, at = _read(stream, at)
        row = row_start = stop = 0
        for _ in range(length):
            code, at = _read(stream, at)
            start = stop + code // 2
            if code % 2:
                row += 1
                start = row_start = row_start + (-(code // 4) - 1 if code & 2 else code // 4)
            width, at = _read(stream, at)
            if width == 0:
                skipped, at = _read(stream, at)
                width, at = _read(stream, at)
                row += skipped
            stop = start + width
            if not (row < rows and 0 <= start < stop <= columns):
                return runs[:0], starts[:1]
            count = put_run(runs, count, row, start, stop)
        lists += 1
        starts[lists] = count
    return runs[:count], starts[: lists + 1]


@leaf
def _read(stream: np.ndarray, at: int) -> tuple[int, int]:
    number = 0
    for shift in range(0, 35, 7):
        if at >= len(stream):
            break
        number |= as_int(stream[at] & 127) << shift
        at += 1
        if stream[at - 1] < 128:
            break
    return number, at
