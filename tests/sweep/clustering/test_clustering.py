import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.sweep_cases import PUBLISHED_CASES
from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, parallel, simulate, track_sweep
from keeptrack.sweep.demo import lorenz_sweep
from tests.sweep.motions import SQUARE, blobs, ring


@pytest.mark.compiled
def test_withheld_centroids_are_predicted_best_by_continuation_and_as_well_by_smooth_as_by_rigid():
    system, parameters, k = PUBLISHED_CASES["Rössler, K = 15"]
    runs = simulate(system, parameters, samples=8000).to_numpy()
    own = cluster_sweep(runs, parameters, k, clustering="independent", starts=5)

    def excess(sweep):
        squares = [cdist(runs[i], sweep.predict(parameters[i]), "sqeuclidean") for i in range(1, 15, 2)]
        return np.mean(np.min(squares, axis=2).sum(axis=1) / own.inertia[1::2]) - 1

    rigid, smooth = (track_sweep(own.centroids[::2], parameters[::2], method=m) for m in ("rigid", "smooth"))
    assert excess(smooth) <= 1.1 * excess(rigid)
    assert excess(cluster_sweep(runs[::2], parameters[::2], k)) < excess(rigid)


@pytest.mark.parametrize("clustering", ["continuation", "independent"])
def test_labels_name_the_nearest_centroid_whatever_the_order_and_length_of_the_input(clustering):
    radii = [3, 1, 2, 4]
    sweep = cluster_sweep([ring(r, 300 + 100 * r) for r in radii], radii, 5, clustering=clustering)
    for index, radius in enumerate(sorted(radii)):
        squares = cdist(ring(radius, 300 + 100 * radius), sweep.centroids[index], "sqeuclidean")
        assert (sweep.labels[index] == squares.argmin(axis=1)).all()
        assert sweep.inertia[index] == pytest.approx(squares.min(axis=1).sum())
        assert sweep.unexplained_variance[index] == pytest.approx(
            squares.min(axis=1).mean() / radius**2, 0.01
        )


def test_clusters_that_move_on_curves_are_found_exactly():
    parameters = np.linspace(0, 1, 9)
    truth = np.array([[[0, t * t], [5, -t], [2 + np.sin(3 * t), 6]] for t in parameters])
    sweep = cluster_sweep([blobs(centres) for centres in truth], parameters, 3)
    assert sweep.centroids == pytest.approx(truth, abs=0.02)
    assert sweep.breaks == {}


def test_continuation_keeps_identities_through_a_shift_larger_than_their_spacing():
    truth = np.array([[[0, 0], [1, 0], [3, 0]], [[20, 0], [22, 0], [26, 0]]])
    assert cluster_sweep([blobs(c) for c in truth], [0, 1], 3).centroids == pytest.approx(truth, abs=0.02)


@pytest.mark.compiled
def test_a_seed_gives_the_same_result_on_any_number_of_threads(monkeypatch):
    trajectories = np.random.default_rng(0).normal(size=(5, 2000, 3))
    pool, results = parallel.ThreadPoolExecutor, []
    for threads in (1, 7):
        monkeypatch.setattr(parallel, "ThreadPoolExecutor", lambda _, threads=threads: pool(threads))
        results.append(cluster_sweep(trajectories, range(5), 8, None, 3))
    assert (results[0].centroids == results[1].centroids).all()
    assert np.array_equal(results[0].labels, results[1].labels)


def test_a_thousand_dimensions_give_the_tracks_of_the_plane_they_hold():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 2))).Q.T
    truth = np.array([np.multiply(SQUARE, size) for size in (1, 1.1, 1.2)])
    sweep = cluster_sweep([blobs(centres) @ basis for centres in truth], range(3), 4)
    assert sweep.centroids @ basis.T == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_one_cluster_is_the_mean(count):
    trajectories = [ring(1) + shift for shift in range(count)]
    sweep = cluster_sweep(trajectories, range(count), np.int64(1))
    assert sweep.centroids[:, 0] == pytest.approx(np.mean(trajectories, axis=1))
    assert sweep.transitions(0).probabilities.tolist() == [[1]]


@pytest.mark.parametrize("clustering", ["continuation", "independent"])
@pytest.mark.parametrize(
    ("trajectory", "message"),
    [
        (np.tile(SQUARE[:3], (20, 1)), "β = 7.5 has fewer distinct points than k = 4"),
        (ring(1, 3), "β = 7.5 has fewer distinct points"),
        (np.vstack([ring(1), [0, np.nan]]), "β = 7.5 holds NaN at sample 600"),
        (np.vstack([ring(1), [0, np.inf], [np.nan, 0]]), "β = 7.5 diverges"),
        (ring(1) * np.exp(np.arange(600) / 20)[:, None], "β = 7.5 diverges"),
        (np.ones((50, 3)), "β = 7.5 has 3 dimensions"),
    ],
)
def test_a_bad_trajectory_is_named(clustering, trajectory, message):
    with pytest.raises(InputError, match=message):
        cluster_sweep([ring(1), ring(2), trajectory], [1, 2, 7.5], 4, clustering=clustering)


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2.5}, {"k": 2, "dt": 0}, {"k": 2, "seed": -1}])
def test_a_bad_setting_is_named(options):
    with pytest.raises(InputError, match=f"{list(options)[-1]} = .* is not allowed"):
        cluster_sweep([ring(1)], [1], **options)


@pytest.mark.compiled
def test_the_demo_is_an_unbroken_lorenz_sweep_that_rises_with_rho():
    sweep = lorenz_sweep()
    assert (sweep.breaks, sweep.dt) == ({}, 0.01)
    assert (sweep.centroids[-1, :, 2] > sweep.centroids[0, :, 2]).all()
