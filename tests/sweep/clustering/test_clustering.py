import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.sweep_cases import PUBLISHED_CASES
from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, parallel, simulate, track_sweep
from keeptrack.sweep.demo import lorenz_sweep


def ring(radius, samples=600):
    angles = 0.21 * np.arange(samples)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def blobs(centres, spread=0.05, samples=600):
    noise = np.random.default_rng(0).normal(0, spread, (samples, np.shape(centres)[1]))
    return np.array(centres)[np.arange(samples) // 10 % len(centres)] + noise


@pytest.mark.parametrize("case", ["Lorenz, K = 10", "Rössler, K = 15"])
def test_continuation_halves_the_published_error_at_almost_the_same_inertia(case):
    system, parameters, k = PUBLISHED_CASES[case]
    trajectories = simulate(system, parameters)
    continued = cluster_sweep(trajectories, parameters, k)
    independent = cluster_sweep(trajectories, parameters, k, clustering="independent")
    published = min(
        track_sweep(independent.input_centroids, parameters, method=method).leave_one_out_error
        for method in ("rigid", "flexible")
    )
    assert independent.leave_one_out_error <= published + 1e-12
    assert continued.leave_one_out_error <= published / 2
    assert (continued.inertia <= 1.05 * independent.inertia).all()
    assert continued.breaks == {}


@pytest.mark.parametrize("clustering", ["continuation", "independent"])
def test_labels_name_the_nearest_centroid_whatever_the_order_and_length_of_the_input(clustering):
    radii = [3, 1, 2, 4]
    sweep = cluster_sweep([ring(r, 300 + 100 * r) for r in radii], radii, 5, clustering=clustering)
    for index, radius in enumerate(sorted(radii)):
        squares = cdist(ring(radius, 300 + 100 * radius), sweep.centroids[index], "sqeuclidean")
        assert (sweep.labels[index] == squares.argmin(axis=1)).all()
        assert sweep.inertia[index] == pytest.approx(squares.min(axis=1).sum())


def test_clusters_that_move_on_curves_are_found_exactly():
    parameters = np.linspace(0, 1, 9)
    truth = np.array([[[0, t * t], [5, -t], [2 + np.sin(3 * t), 6]] for t in parameters])
    sweep = cluster_sweep([blobs(centres) for centres in truth], parameters, 3)
    assert sweep.centroids == pytest.approx(truth, abs=0.02)
    assert sweep.breaks == {}


def test_continuation_keeps_identities_through_a_shift_larger_than_their_spacing():
    truth = np.array([[[0, 0], [1, 0], [3, 0]], [[20, 0], [22, 0], [26, 0]]])
    assert cluster_sweep([blobs(c) for c in truth], [0, 1], 3).centroids == pytest.approx(truth, abs=0.02)


SQUARE = [[1, 1], [1, -1], [-1, -1], [-1, 1]]


@pytest.mark.parametrize("step", [0, 3], ids=["below the start", "above the start"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ring(1), blobs(SQUARE)),
        (ring(1e-4), ring(1)),
        (blobs(SQUARE), blobs([[-3, -3], [-1, -1], [1, 1], [3, 3]])),
    ],
    ids=["ring to blobs", "point to ring", "square to line"],
)
def test_a_bifurcation_is_reported_clustered_afresh_and_not_predicted_across(before, after, step):
    trajectories = [before] * (step + 1) + [after] * (4 - step)
    sweep = cluster_sweep(trajectories, range(5), 4)
    assert list(sweep.breaks) == [step]
    assert f"{step} to {step + 1} (" in repr(sweep)
    fresh = cluster_sweep(trajectories, range(5), 4, clustering="independent")
    assert (sweep.inertia <= 1.02 * fresh.inertia).all()
    for ask in (sweep.predict, sweep.transitions):
        with pytest.raises(InputError, match="across the break"):
            ask(step + 0.5)
    assert sweep.predict(step + 0.5, cross_breaks=True) == pytest.approx(
        sweep.centroids[step : step + 2].mean(0)
    )
    assert (sweep.predict(step) == sweep.centroids[step]).all()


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


def test_the_demo_is_an_unbroken_lorenz_sweep_that_rises_with_rho():
    sweep = lorenz_sweep()
    assert (sweep.breaks, sweep.dt) == ({}, 0.01)
    assert (sweep.centroids[-1, :, 2] > sweep.centroids[0, :, 2]).all()
