"""The published methods, against a plain reading of the thesis."""

from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from keeptrack.sweep import track_sweep


def brute_force(first, second):
    """The least total distance, and the order of `second` that has it."""
    orders = map(list, permutations(range(len(first))))
    return min((np.linalg.norm(first - second[order], axis=1).sum(), order) for order in orders)


def plain_flexible(centroids):
    count = len(centroids)
    matrix = np.array([[brute_force(first, second)[0] for second in centroids] for first in centroids])
    reference = matrix.sum(axis=1).argmin()
    np.fill_diagonal(matrix, np.inf)
    partner = linear_sum_assignment(matrix)[1]
    cycle = [(reference, partner[reference])]
    while cycle[-1][1] != reference:
        cycle.append((cycle[-1][1], partner[cycle[-1][1]]))
    known = {first for first, _ in cycle}
    links = sorted(cycle, key=lambda link: matrix[link])[:-1]
    while missing := set(range(count)) - known:
        links.append(min(((i, j) for i in known for j in missing), key=lambda link: matrix[link]))
        known.add(links[-1][1])
    return matrix, reference, links, len(cycle) == count


@pytest.mark.parametrize("seed", range(12))
def test_every_stage_equals_the_plain_version(seed):
    centroids = np.random.default_rng(seed).normal(size=(2 + seed % 7, 4, 2 + seed % 3))
    matrix, reference, links, feasible = plain_flexible(centroids)
    sweep = track_sweep(centroids, range(len(centroids)), method="flexible")
    assert sweep.proposal.cost_matrix == pytest.approx(matrix)
    assert sweep.proposal.feasible == feasible
    assert sweep.reference == reference or len(centroids) == 2
    assert set(map(frozenset, sweep.links)) == set(map(frozenset, links))
    for first, second in links:
        assert brute_force(sweep.centroids[first], sweep.centroids[second])[1] == [0, 1, 2, 3]
    assert sweep.saving == pytest.approx(1 - sum(matrix[link] for link in links) / matrix.diagonal(1).sum())


def test_rigid_links_neighbours_from_the_first_value():
    centroids = np.random.default_rng(0).normal(size=(4, 5, 3))
    sweep = track_sweep(centroids, range(4), method="rigid")
    assert (sweep.reference, sweep.links) == (0, [(0, 1), (1, 2), (2, 3)])
    assert (sweep.centroids[0] == centroids[0]).all()
    assert sweep.cost == sweep.rigid_cost
    assert sweep.cost == pytest.approx(sum(brute_force(*centroids[i : i + 2])[0] for i in range(3)))
