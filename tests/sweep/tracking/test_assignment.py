from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from keeptrack.sweep.tracking.assignment import assign, margins, matched
from keeptrack.sweep.tracking.totals import least_totals


def matrices(size, count=12):
    """Real costs, and whole ones full of ties."""
    random = np.random.default_rng(size)
    return np.concatenate(
        [random.normal(size=(count, size, size)), random.integers(0, 3, (count, size, size))]
    )


@pytest.mark.parametrize("size", range(1, 7))
def test_assignments_and_margins_equal_brute_force(size):
    every = np.array(list(permutations(range(size))))
    for costs in matrices(size):
        totals = costs[np.arange(size), every].sum(axis=1)
        columns = assign(costs)
        assert matched(costs, columns).sum() == pytest.approx(totals.min())
        without = [totals[every[:, row] != columns[row]].min(initial=np.inf) for row in range(size)]
        assert margins(costs, columns) == pytest.approx(np.array(without) - totals.min())


def test_margins_equal_solving_again_without_each_match():
    for costs in matrices(40, count=2):
        columns = assign(costs)
        for row, margin in enumerate(margins(costs, columns)):
            forbidden = costs.copy()
            forbidden[row, columns[row]] = np.inf
            extra = forbidden[linear_sum_assignment(forbidden)].sum() - matched(costs, columns).sum()
            assert margin == pytest.approx(extra, abs=1e-9)


def test_a_match_that_the_best_assignment_avoids_has_no_margin():
    assert margins(1 - np.eye(3), np.array([1, 0, 2])).tolist() == [0, 0, 2]


@pytest.mark.parametrize("size", [1, 2, 3, 7, 33, 100])
def test_least_totals_equal_scipy(size):
    line = np.random.default_rng(0).random((20, 2, size))
    stack = np.concatenate([matrices(size), np.abs(line[:, 0, :, None] - line[:, 1, None, :])])
    assert least_totals(stack) == pytest.approx(
        [costs[linear_sum_assignment(costs)].sum() for costs in stack]
    )
