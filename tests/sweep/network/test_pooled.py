import numpy as np
import pytest

from benchmarks.sweep_cases import trajectory_scores
from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, track_sweep
from tests.sweep.motions import SQUARE, ring, turning


@pytest.fixture(scope="module")
def rings():
    """The radius is β, and the period is 20 + 10 β samples."""
    values = [1, 2, 3, 4]
    return cluster_sweep([ring(b, 3000, 2 * np.pi / (20.3 + 10 * b)) for b in values], values, 6, dt=0.5)


@pytest.mark.parametrize("beta", [1, 1.3, 2.5, 4, 4.5])
@pytest.mark.compiled
def test_the_size_and_the_pace_are_those_of_the_value(rings, beta):
    states = rings.trajectory(beta, 2000, extrapolate=True)
    assert states.shape == (2000, 2)
    assert np.linalg.norm(states, axis=1) == pytest.approx(beta, rel=0.02)
    assert turning(states).mean() == pytest.approx(2 * np.pi / (20.3 + 10 * beta), rel=0.005)
    assert turning(states).std() < 0.05 * turning(states).mean()


def test_another_origin_and_unit_change_nothing_else():
    runs = [ring(1), ring(2)]
    for scale, shift in [(1e-50, 0), (1e60, 0), (1, 1e7)]:
        moved = cluster_sweep([run * scale + shift for run in runs], [1, 2], 5).trajectory(1.5, 100)
        assert np.linalg.norm((moved - shift) / scale, axis=1) == pytest.approx(1.5, rel=0.02)


def corner_run(corners):
    return np.repeat(np.array(SQUARE, float)[corners], 4, axis=0)


def corners_visited(states):
    corners = np.linalg.norm(states[2::4, None] - np.array(SQUARE), axis=2).argmin(axis=1)
    return "".join(map(str, corners))


def test_a_long_history_keeps_a_pattern_that_a_short_one_loses():
    sweep = cluster_sweep([corner_run([0, 1, 0, 2, 0, 1, 0, 3] * 20)], [0], 4)
    assert corners_visited(sweep.trajectory(0, 400)) in "01020103" * 20
    assert corners_visited(sweep.trajectory(0, 400, order=1)) not in "01020103" * 20


def test_a_seed_repeats_and_another_differs():
    sweep = cluster_sweep([corner_run(np.random.default_rng(0).integers(4, size=500))], [0], 4)
    assert (sweep.trajectory(0, 300, 1) == sweep.trajectory(0, 300, 1)).all()
    assert (sweep.trajectory(0, 300, 1) != sweep.trajectory(0, 300, 2)).any()


@pytest.mark.compiled
def test_a_periodic_neighbour_does_not_catch_the_walk():
    loops = np.random.default_rng(0).permuted(np.tile([1, 2, 3], (300, 1)), axis=1)
    irregular = corner_run(np.insert(loops, 0, 0, axis=1).ravel())
    sweep = cluster_sweep([irregular, corner_run([0, 1, 2, 3] * 300)], [0, 1], 4)
    late = corners_visited(sweep.trajectory(0.2, 80_000))[10_000:]
    assert 0.2 < late.count("0123") / late.count("0") < 0.6


def test_no_transition_joins_the_end_of_one_run_to_the_start_of_the_next():
    runs = [corner_run([0, 1] * 30), corner_run([0, 1, 0] * 9), corner_run([2, 3] * 30)]
    sweep = cluster_sweep(runs, [5, 5, 5], 4)
    assert sweep.parameters.tolist() == [5]
    assert sweep.transitions(5).probabilities[1].tolist() == [1, 0, 0, 0]
    for run, recorded in zip(runs, sweep.samples(0), strict=True):
        assert recorded == pytest.approx(run, abs=1e-6)
    for seed in range(4):
        assert set(corners_visited(sweep.trajectory(5, 400, seed, order=1))) in ({"0", "1"}, {"2", "3"})


def test_a_cluster_that_is_never_left_is_no_dead_end():
    sweep = cluster_sweep([corner_run([0, 1] * 5 + [2, 3])], [0], 4)
    assert set(corners_visited(sweep.trajectory(0, 400))) == {"0", "1"}


@pytest.mark.parametrize(("run", "k"), [(ring(1), 1), (ring(1, 25), 5)], ids=["one cluster", "under a turn"])
def test_motion_that_never_comes_back_is_refused(run, k):
    with pytest.raises(InputError, match="never comes back"):
        cluster_sweep([run], [0], k).trajectory(0, 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"samples": 0}, "samples = 0"),
        ({"samples": 2.5}, "samples = 2.5"),
        ({"samples": 10**12}, "samples = "),
        ({"model": "cnm"}, "'pooled' or 'published'"),
        ({"order": 0}, "order = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"beta": 9}, "outside the sweep"),
    ],
)
def test_a_bad_request_is_named(arguments, message):
    sweep = track_sweep([SQUARE], [2], [[0, 1, 2, 3] * 5])
    with pytest.raises(InputError, match=message):
        sweep.trajectory(**{"beta": 2, "samples": 10} | arguments)


def test_a_sweep_without_samples_says_what_it_needs():
    with pytest.raises(InputError, match="only centroids"):
        track_sweep([SQUARE], [0]).trajectory(0, 10)
    with pytest.raises(InputError, match=r"needs the samples.*published"):
        track_sweep([SQUARE], [0], [[0, 1, 2, 3] * 5]).trajectory(0, 10)


@pytest.mark.compiled
def test_van_der_pol_is_predicted_within_its_targets(data):
    case = trajectory_scores().CASES["van-der-pol"]
    sweep = cluster_sweep(case.training(), case.values, case.k, case.dt)
    judge = trajectory_scores().Judge(case, 1.25, case.run([1.25], 50_000, 1)[0])
    scores = judge.score(sweep.trajectory(1.25, 100_000))
    assert np.less(list(scores.values()), [0.010, 0.006, 0.045, 0.015]).all()
