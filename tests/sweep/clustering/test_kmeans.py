import numpy as np
import pytest
from scipy.spatial.distance import cdist

from keeptrack.sweep.clustering.kmeans import lloyd, spread_seeds


def plain_lloyd(points, centroids):
    while True:
        squares = cdist(points, centroids, "sqeuclidean")
        labels = squares.argmin(axis=1)
        means = np.array([points[labels == label].mean(axis=0) for label in range(len(centroids))])
        if (means == centroids).all():
            return centroids, labels, squares.min(axis=1).sum()
        centroids = means


def plain_seeds(points, draws):
    squares = cdist(points, points, "sqeuclidean")
    seeds = [int(np.ceil((1 - draws[0, 0]) * len(points))) - 1]
    for row in draws[1:]:
        nearest = squares[seeds].min(axis=0)
        candidates = np.searchsorted(nearest.cumsum(), (1 - row) * nearest.sum())
        seeds.append(min(candidates, key=lambda candidate: np.minimum(nearest, squares[candidate]).sum()))
    return seeds


@pytest.mark.parametrize(("k", "dimensions"), [(1, 2), (2, 1), (7, 3), (20, 3), (5, 40)])
def test_the_kernels_equal_the_plain_algorithms(k, dimensions):
    random = np.random.default_rng(k)
    points, draws = random.normal(size=(600, dimensions)), random.random((k, 3))
    seeds = spread_seeds(points, draws)
    assert seeds.tolist() == plain_seeds(points, draws)
    for fast, plain in zip(
        lloyd(points, points[seeds], 0.0), plain_lloyd(points, points[seeds]), strict=True
    ):
        assert fast == pytest.approx(plain)


def test_seeds_stop_when_the_distinct_points_run_out():
    points = np.tile([[0.0], [1.0], [5.0]], (10, 1))
    assert sorted(points[spread_seeds(points, np.zeros((5, 2))), 0]) == [0, 1, 5]
