"""A walk through recorded visits that remembers as much of its past as the record can support."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from keeptrack.sweep.types import Floats, Indices

MIN_OCCURRENCES = 3  # A history of several visits is kept if it was recorded this often.
# Each history's draws advance by this much, so that its successors come in their recorded shares much sooner
# than independent draws would bring them.
GOLDEN_STEP = (5**0.5 - 1) / 2
TURN_VISITS = 500  # How long one side leads.

History = tuple[int, int]
"""The number of visits before the present one, and which of the histories of that length it is."""


@dataclass(frozen=True, eq=False)
class Pool:
    """Recorded visits, one run after another. The last of each run has no successor, and so no weight."""

    clusters: Indices
    stays: Floats
    """In samples."""
    knots: Floats
    """(visits, knots, axes): states spread evenly through each visit."""
    weights: Floats
    sides: Indices
    """0 for a visit of the nearer parameter value, and 1 for one of the farther."""


class _Move(NamedTuple):
    """A visit as the walk gives it out, and the history that it leaves while each side leads."""

    stay: float
    knots: Floats
    onward: list[History]


@dataclass
class _Choice:
    moves: list[_Move]
    thresholds: list[float]
    draw: float


class Walk:
    """Draws each next cluster by the longest kept ending of its history.

    The two sides take turns to lead, and a history counts only if the leader has it too. Otherwise a periodic
    window on one side would catch the walk, and hold it for good.
    """

    def __init__(self, pool: Pool, longest: int, seed: int) -> None:
        self._pool = pool
        self._random = np.random.default_rng(seed)
        self._names, self._depths = _name_histories(pool, longest)
        self._choices: dict[History, _Choice] = {}
        self._by_name: dict[int, tuple[Indices, Indices]] = {}

    def __iter__(self) -> Iterator[tuple[float, Floats]]:
        """The stay and the knots of each visit, without end."""
        pool = self._pool
        start = self._random.choice(np.flatnonzero((pool.sides == 0) & (pool.weights > 0)))
        history = self._history_at(start, self._depths[0, start])
        farther_share = pool.weights[pool.sides == 1].sum() / pool.weights.sum()
        for turn in count():
            leader = int(turn * GOLDEN_STEP % 1 > 1 - farther_share)
            for _ in range(TURN_VISITS):
                move = self._move_after(history)
                history = move.onward[leader]
                yield move.stay, move.knots

    def _move_after(self, history: History) -> _Move:
        if history not in self._choices:
            self._choices[history] = self._choice_after(history)
        choice = self._choices[history]
        choice.draw = (choice.draw + GOLDEN_STEP) % 1
        return choice.moves[bisect(choice.thresholds, choice.draw)]

    def _choice_after(self, history: History) -> _Choice:
        """A move for each recorded successor, with the mean stay and knots of the visits before it."""
        pool = self._pool
        occurrences = self._occurrences(history)
        successors = pool.clusters[occurrences + 1]
        moves, totals = [], []
        for successor in np.unique(successors):
            alike = occurrences[successors == successor]
            totals.append(pool.weights[alike].sum())
            shares = pool.weights[alike] / totals[-1]
            following = alike[0] + 1
            depths = np.minimum(history[0] + 1, self._depths[:, following])
            onward = [self._history_at(following, depth) for depth in depths]
            knots = np.einsum("i,ijk->jk", shares, pool.knots[alike])
            moves.append(_Move(float(shares @ pool.stays[alike]), knots, onward))
        thresholds = np.cumsum(totals)[:-1] / sum(totals)
        return _Choice(moves, thresholds.tolist(), self._random.random())

    def _history_at(self, visit: int, depth: int) -> History:
        return int(depth), int(self._names[depth][visit])

    def _occurrences(self, history: History) -> Indices:
        depth, name = history
        if depth not in self._by_name:
            weighted = np.flatnonzero(self._pool.weights)
            visits = weighted[np.argsort(self._names[depth][weighted], kind="stable")]
            self._by_name[depth] = visits, self._names[depth][visits]
        visits, names = self._by_name[depth]
        start, stop = names.searchsorted([name, name + 1])
        return visits[start:stop]


def _name_histories(pool: Pool, longest: int) -> tuple[list[Indices], Indices]:
    """For each length, a number for the history that ends in each visit; and the greatest kept depths.

    The depths have a row for each side that may lead, and a column for each visit.
    """
    weighted = pool.weights > 0
    size, base = len(pool.clusters), pool.clusters.max() + 1
    names, depths = [pool.clusters], np.zeros((2, size), np.intp)
    within_run = np.ones(size, bool)
    for depth in range(1, longest):
        within_run &= np.roll(weighted, depth)
        longer = np.where(within_run, names[-1] * base + np.roll(pool.clusters, depth), -1)
        name = np.unique(longer, return_inverse=True)[1]
        by_side = [np.bincount(name[weighted & (pool.sides == side)], minlength=size) for side in (0, 1)]
        occurrences = np.array(by_side)[:, name]
        kept = within_run & (occurrences.sum(axis=0) >= MIN_OCCURRENCES)
        if not kept.any():
            break
        names.append(name)
        depths += kept & (occurrences > 0)
    return names, depths
