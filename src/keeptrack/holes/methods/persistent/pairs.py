"""Telling the distinct pairs in two long columns, so that `np.bincount` can sum over each."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import greatest


class Pairs(NamedTuple):
    """Distinct pairs, numbered in order of first appearance."""

    number: np.ndarray
    """For each entry of the columns, the number of its pair."""
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "Pairs":
        """Both hold 64-bit integers. Those of `first` are places in some list: small, and not negative.

        It is fast if each value of `first` goes with few of `second`.
        """
        if not len(first):
            return cls(first, first, second)
        return cls(*_number_pairs(first, second))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the sum of its entries' values."""
        return np.bincount(self.number, values, len(self.first))

    def greatest(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the greatest of its entries' values."""
        return greatest(self.number, values, len(self.first))

    def rows(self, values: np.ndarray) -> list[tuple[int, int, float]]:
        """Each pair with its value, as plain numbers."""
        return list(zip(self.first.tolist(), self.second.tolist(), values.tolist(), strict=True))


@kernel
def _number_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs that share a first member form a chain, from the latest back through `earlier`."""
    entries, last = len(first), 0
    for entry in range(entries):
        last = max(last, first[entry])
    latest = np.empty(last + 1, np.int64)
    for entry in range(entries):
        latest[first[entry]] = -1

    numbers, earlier = np.empty(entries, np.int64), np.empty(entries, np.int64)
    firsts, seconds = np.empty(entries, np.int64), np.empty(entries, np.int64)
    count = 0
    for entry in range(entries):
        pair = latest[first[entry]]
        while pair >= 0 and seconds[pair] != second[entry]:
            pair = earlier[pair]
        if pair < 0:
            pair = count
            firsts[pair], seconds[pair], earlier[pair] = first[entry], second[entry], latest[first[entry]]
            latest[first[entry]] = pair
            count += 1
        numbers[entry] = pair
    return numbers, firsts[:count], seconds[:count]
