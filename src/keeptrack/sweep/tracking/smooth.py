"""Matching neighbouring parameter values against where each track is heading.

The tracks minimise their bends plus a little of their length. A bend is the distance from a centroid to the
linear interpolation of its two neighbours. Each move below solves its part of that sum exactly, as an
assignment, so the sum only falls. The search starts from the shortest tracks, so the result never bends more
than they do. Among centroids that scatter, some always lie in a line by chance, so headings are followed only
if the tracks that they give are nearly straight.
"""

from collections.abc import Collection

import numpy as np

from keeptrack.sweep.tracking.assignment import assign, matched
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.types import Floats, Indices

# Bends alone would join any centroids that happen to lie in a line, however far apart.
LENGTH_WEIGHT = 0.1
# Searches settle within about ten rounds. The cap is for metrics that are not norms, where they may not.
MAX_ROUNDS = 30
# A move at one value changes the cost of moves this many values away.
MOVE_REACH = 3
# Above this `roughness` headings do no good. Pure scatter has 0.87, and independent k-means 0.5 to 0.7.
MAX_ROUGHNESS = 0.42
# Above this the search is made again, and length then weighs as much as the tracks are rough.
NOISY_ROUGHNESS = 0.15
ROUNDING = 1e-12


class Chain:
    """Tracks as steps: centroid j at value i goes on to centroid `steps[i][j]` at value i + 1.

    No heading is carried over the steps in `breaks`.
    """

    def __init__(
        self,
        distances: Distances,
        steps: list[Indices],
        breaks: Collection[int] = (),
        length_weight: float = LENGTH_WEIGHT,
    ) -> None:
        self.steps, self._length_weight = list(steps), length_weight
        self._distances, self._points, self._parameters = distances, distances.points, distances.parameters
        self._inner = {index for index in range(1, len(steps)) if not {index - 1, index} & set(breaks)}

    def straighten(self) -> None:
        """Make moves in both directions until none helps, revisiting only where something changed."""
        pending = set(range(len(self.steps)))
        for round_number in range(MAX_ROUNDS):
            for index in sorted(pending, reverse=round_number % 2 == 1):
                pending.discard(index)
                if self._rejoin(index) | self._exchange(index):
                    start, stop = index - MOVE_REACH, index + MOVE_REACH + 1
                    pending.update(range(max(start, 0), min(stop, len(self.steps))))

    def roughness(self) -> float:
        """From 0 for straight tracks to 1 for tracks that turn right back at every value."""
        bends = lengths = 0.0
        for index in self._inner:
            before, after = (self._distances.between(step, step + 1) for step in (index - 1, index))
            share = self._share(index, index - 1, index + 1)
            bends += matched(self._ahead(index, after), self.steps[index]).sum()
            # A bend is at most this mean, in which the shorter step counts for more.
            lengths += (1 - share) * matched(before, self.steps[index - 1]).sum()
            lengths += share * matched(after, self.steps[index]).sum()
        if not lengths:
            return 0.0
        return bends / lengths

    def step_costs(self, index: int) -> Floats:
        """(K, K): the cost of joining each track up to value `index` to each track from the next value on."""
        length = self._distances.between(index, index + 1)
        return self._length_weight * length + self._ahead(index, length) + self._behind(index, length)

    def _rejoin(self, index: int) -> bool:
        """Cut all tracks at one step and join the halves in the best way."""
        better = _improvement(self.step_costs(index), self.steps[index])
        if better is not None:
            self.steps[index] = better
        return better is not None

    def _exchange(self, index: int) -> bool:
        """Deal the centroids at one value out to the tracks again, leaving the rest of each track alone."""
        if index not in self._inner:
            return False
        arrivals = self.steps[index - 1]
        onward = self.steps[index][arrivals]
        before, after = self._distances.between(index - 1, index), self._distances.between(index, index + 1)
        share = self._share(index, index - 1, index + 1)
        expected = (1 - share) * self._points[index - 1] + share * self._points[index + 1][onward]
        costs = (
            self._length_weight * (before + after.T[onward])
            + self._miss(expected, index, before)
            + self._ahead(index - 1, before)
            + self._behind(index, after).T[onward]
        )
        better = _improvement(costs, arrivals)
        if better is not None:
            self.steps[index - 1], self.steps[index] = better, onward[np.argsort(better)]
        return better is not None

    def _ahead(self, index: int, length: Floats) -> Floats:
        """The bend at the start of a step, for each way of taking it."""
        if index not in self._inner:
            return np.zeros_like(length)
        previous = self._points[index - 1][np.argsort(self.steps[index - 1])]
        return self._bends(previous, index, index + 1, length)

    def _behind(self, index: int, length: Floats) -> Floats:
        """The bend at the end of a step, for each way of taking it."""
        if index + 1 not in self._inner:
            return np.zeros_like(length)
        following = self._points[index + 2][self.steps[index + 1]]
        return self._bends(following, index + 1, index, length.T).T

    def _bends(self, origins: Floats, middle: int, target: int, length: Floats) -> Floats:
        """A bend is the miss of the straight heading, scaled back from the target to the middle value."""
        share = self._share(middle, 2 * middle - target, target)
        heading = origins + (self._points[middle] - origins) / share
        return share * self._miss(heading, target, length)

    def _miss(self, expected: Floats, index: int, length: Floats) -> Floats:
        """A heading can leave the metric's domain, as with negative probabilities; length then stands in."""
        miss = self._distances.measure(expected, self._points[index])
        return np.where(np.isfinite(miss), miss, length)

    def _share(self, middle: int, origin: int, target: int) -> float:
        values = self._parameters
        return (values[middle] - values[origin]) / (values[target] - values[origin])


def straightened(distances: Distances, shortest: list[Indices], breaks: Collection[int]) -> Chain | None:
    """The tracks that follow their headings, unless even those are too rough for a heading to mean much."""
    chain = Chain(distances, shortest, breaks)
    chain.straighten()
    roughness = chain.roughness()
    if roughness > MAX_ROUGHNESS:
        return None
    if roughness > NOISY_ROUGHNESS:
        cautious = Chain(distances, shortest, breaks, length_weight=roughness)
        cautious.straighten()
        chain.steps = cautious.steps  # Margins keep the usual weight, so that they compare between sweeps.
    return chain


def _improvement(costs: Floats, current: Indices) -> Indices | None:
    """The best assignment, if it beats the current one by more than rounding."""
    best = assign(costs)
    if matched(costs, best).sum() < matched(costs, current).sum() * (1 - ROUNDING):
        return best
    return None
