import numpy as np
import pytest
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep
from tests.sweep.motions import ring

PLACES = np.linspace(0, 2 * np.pi, 2000, endpoint=False)


def wave(amplitude, wavenumber=3):
    return 100 + ring(amplitude, 150) @ [np.cos(wavenumber * PLACES), np.sin(wavenumber * PLACES)]


@pytest.mark.parametrize(("noise", "precision"), [(0, "f8"), (0, "f4"), (0.3, "f8")])
@pytest.mark.compiled
def test_results_are_in_the_users_coordinates(noise, precision):
    random = np.random.default_rng(0)
    runs = [(wave(size) + random.normal(0, noise, (150, 2000))).astype(precision) for size in (1, 2, 3)]
    sweep = cluster_sweep(runs, [1, 2, 3], 6)
    for index, run in enumerate(runs):
        squares = cdist(run, sweep.centroids[index], "sqeuclidean")
        assert (sweep.labels[index] == squares.argmin(axis=1)).all()
        assert sweep.inertia[index] == pytest.approx(squares.min(axis=1).sum())
        variance = run.var(axis=0, dtype=float).sum()
        assert sweep.unexplained_variance[index] == pytest.approx(squares.min(axis=1).mean() / variance)
        groups = [run[sweep.labels[index] == track] for track in range(6)]
        assert sweep.inertia[index] < 1.04 * sum(len(each) * each.var(axis=0).sum() for each in groups)
    states = sweep.trajectory(1.5, 50)
    assert states.std(axis=1) == pytest.approx(1.5 / np.sqrt(2), rel=0.05)
    assert sweep.trajectory_in_view(1.5, 50) == pytest.approx(sweep.view.project(states))


def test_a_faint_value_keeps_its_own_modes_and_a_steady_flow_is_a_fixed_point():
    runs = [wave(0), wave(1e-4, 5), wave(1)]
    sweep = cluster_sweep(runs, range(3), 6)
    assert sweep.fixed_points == [0]
    assert sweep.samples(1)[0] == pytest.approx(runs[1], abs=1e-8)


def test_what_would_not_fit_in_memory_is_refused():
    with pytest.raises(InputError, match="at most 250,000 samples"):
        cluster_sweep([wave(1)], [1], 4).trajectory(1, 1_000_000)
    with pytest.raises(InputError, match=r"mahalanobis.*100,000 dimensions"):
        cluster_sweep(np.zeros((1, 3, 100_000)), [1], 2, metric="mahalanobis")
