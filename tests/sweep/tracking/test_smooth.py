import numpy as np
import pytest

from benchmarks.sweep_cases import crossing_curves, right_pairs
from keeptrack.sweep import track_sweep


def test_two_tracks_that_cross_between_uneven_steps_stay_apart():
    parameters = np.array([-4, -3.9, -1, 0.5, 0.6, 5])
    truth = np.array([[[t, 0.1], [-t, -0.1]] for t in parameters])
    assert (track_sweep(truth, parameters).centroids == truth).all()
    assert (track_sweep(truth, parameters, method="rigid").centroids != truth).any()


@pytest.mark.parametrize("parameters", [[-1, 1, 2, 3], [-3, -2, -1, 1]], ids=["first step", "last step"])
def test_a_crossing_at_either_end_is_seen_from_the_other_side(parameters):
    truth = np.array([[[t, 0.1], [-t, -0.1]] for t in parameters])
    assert (track_sweep(truth, parameters).centroids == truth).all()


def test_fifty_crossing_curves():
    cases = [crossing_curves(seed) for seed in range(10)]

    def score(method):
        return np.mean([right_pairs(track_sweep(c, t, method=method), truth) for c, t, truth in cases])

    assert score("rigid") < 0.92
    assert score("smooth") >= 0.98


def test_a_jittered_lattice_is_not_mistaken_for_straight_tracks():
    lattice = np.mgrid[:5, :5].reshape(2, -1).T
    centroids = lattice + np.random.default_rng(0).normal(0, 0.05, (3, 25, 2))
    assert (track_sweep(centroids, [0, 1, 2]).centroids == centroids).all()


@pytest.mark.parametrize("seed", range(10))
def test_it_never_bends_more_than_rigid(seed):
    random = np.random.default_rng(seed)
    centroids, parameters = random.normal(size=(8, 6, 2)), random.random(8)
    smooth, rigid = (track_sweep(centroids, parameters, method=method) for method in ("smooth", "rigid"))
    assert smooth.leave_one_out_error <= rigid.leave_one_out_error


def test_most_wrong_matches_are_called_doubtful_and_few_right_ones():
    flags, right = [], []
    for centroids, t, truth in (crossing_curves(seed, noise=0.05) for seed in range(5)):
        sweep = track_sweep(centroids, t)
        flags.append(sweep.doubtful)
        right.append(right_pairs(sweep, truth))
    flags, right = np.array(flags), np.array(right)
    assert flags[~right].mean() > 0.7
    assert flags[right].mean() < 0.2
