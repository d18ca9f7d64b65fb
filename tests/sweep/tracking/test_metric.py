import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep import track_sweep

CENTROIDS = np.random.default_rng(0).random((5, 6, 4)) * [1, 10, 100, 1]
POOLED = CENTROIDS.reshape(-1, 4)
FITTED = {
    "seuclidean": {"V": POOLED.var(axis=0, ddof=1)},
    "mahalanobis": {"VI": np.linalg.inv(np.cov(POOLED.T))},
}
PLAIN = "braycurtis canberra chebyshev cityblock correlation cosine hamming jaccard jensenshannon sqeuclidean"


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        *((name, {}) for name in [*PLAIN.split(), *FITTED]),
        ("minkowski", {"p": 3, "w": [1, 2, 3, 4]}),
        ("seuclidean", {"V": [1.0, 2.0, 3.0, 4.0]}),
        (lambda u, v: abs(u[0] - v[0]), {}),
    ],
)
def test_costs_are_scipys_with_any_scale_fitted_once(metric, options):
    def least(i, j):
        costs = cdist(CENTROIDS[i], CENTROIDS[j], metric, **(options or FITTED.get(metric, {})))
        return costs[linear_sum_assignment(costs)].sum()

    flexible = track_sweep(CENTROIDS, range(5), method="flexible", metric=metric, **options)
    assert flexible.cost == pytest.approx(sum(least(*link) for link in flexible.links))
    smooth = track_sweep(CENTROIDS, range(5), metric=metric, **options)
    assert smooth.rigid_cost == pytest.approx(sum(least(i, i + 1) for i in range(4)))
    assert np.isfinite(smooth.margins).all()


@pytest.mark.parametrize("metric", FITTED)
def test_a_constant_coordinate_or_another_unit_changes_no_fitted_distance(metric):
    padded = np.pad(CENTROIDS * [1e-9, 1, 1e6, 1], [(0, 0), (0, 0), (0, 1)], constant_values=0.3)
    costs = [track_sweep(centroids, range(5), metric=metric).cost for centroids in (CENTROIDS, padded)]
    assert costs[1] == pytest.approx(costs[0])


@pytest.mark.parametrize("method", ["smooth", "flexible", "rigid"])
@pytest.mark.parametrize("index", [0, 4])
def test_an_undefined_distance_names_the_centroid_and_the_metric(method, index):
    centroids = CENTROIDS.copy()
    centroids[index, 3] = 0
    with pytest.raises(InputError, match=f"cosine distance from centroid 3 at β = {index},"):
        track_sweep(centroids, range(5), method=method, metric="cosine")


@pytest.mark.parametrize("metric", ["dice", "yule", "russellrao", "sokalsneath", "rogerstanimoto"])
def test_a_boolean_metric_takes_only_zeros_and_ones(metric):
    with pytest.raises(InputError, match=f"{metric} metric is defined only for coordinates that are 0 or 1"):
        track_sweep(CENTROIDS, range(5), metric=metric)
    corners = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
    assert track_sweep([corners, corners[::-1]], [0, 1], metric=metric).permutations[1].tolist() == [1, 0]


def test_a_covariance_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="100,000 dimensions are over its limit"):
        track_sweep(np.ones((2, 2, 100_000)), [0, 1], metric="mahalanobis")


@pytest.mark.parametrize(
    ("metric", "options"), [("straight", {}), ("euclidean", {"p": 3}), ("cityblock", {"w": [1]})]
)
def test_an_unusable_metric_is_named(metric, options):
    with pytest.raises(InputError, match=f"The metric '{metric}' cannot be used"):
        track_sweep(CENTROIDS, range(5), metric=metric, **options)
