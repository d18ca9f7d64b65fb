from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from benchmarks import sweep_flows
from benchmarks.sweep_flow_cases import FLOWS
from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, track_sweep
from keeptrack.sweep.pooled.moving import trust_between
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


def test_runs_of_under_three_turns_suffice_far_from_the_origin():
    sweep = cluster_sweep([300 + ring(size, 78 + size) for size in (1, 2)], [1, 2], 3)
    assert np.linalg.norm(sweep.trajectory(1.5, 2000) - 300, axis=1) == pytest.approx(1.5, rel=0.1)


def phases(speed, samples=900):
    return speed * np.arange(samples)


@pytest.mark.parametrize(
    ("radius", "period"),
    [(np.sqrt, lambda beta: 60 / (1 + beta)), (lambda beta: beta, lambda beta: 8 * beta + 4)],
    ids=["variance and frequency", "deviation and period"],
)
def test_figures_are_interpolated_in_the_form_that_is_straight(radius, period):
    values = [1, 3, 5]
    sweep = cluster_sweep([ring(radius(b), 900, 2 * np.pi / period(b)) for b in values], values, 4)
    states = sweep.trajectory(1.7, 900)
    assert np.linalg.norm(states, axis=1) == pytest.approx(radius(1.7), rel=0.002)
    assert turning(states).mean() == pytest.approx(2 * np.pi / period(1.7), rel=0.001)


@pytest.mark.parametrize("period", [10, 10.37, 150.2])
def test_a_periodic_flow_keeps_its_phase_through_every_join(period):
    runs = [ring(1, round(12 * period), 2 * np.pi / period) @ turn for turn in (np.eye(2), [[0, 1], [-1, 0]])]
    states = cluster_sweep(runs, [0, 1], 4).trajectory(0.4, round(300 * period))
    slip = np.cumsum(turning(states) - 2 * np.pi / period)
    assert np.ptp(slip) * period / (2 * np.pi) < 2  # In samples, after some forty joins.
    assert turning(states) == pytest.approx(2 * np.pi / period, rel=0.04)


def test_a_weak_second_tone_survives_whatever_k_is():
    flow = FLOWS["two-tones"]()
    few, many = (cluster_sweep(flow.runs, flow.values, k).trajectory(110, 3000) for k in (1, 12))
    assert (few == many).all()
    assert (sweep_flows.scores(few, flow.truths[0], flow.window)[:2] < 1).all()


def test_two_shapes_are_bent_on_to_the_one_between():
    def bean(dent):
        t = phases(0.11)
        return np.column_stack([np.cos(t), np.sin(t) + dent * np.cos(2 * t)])

    states = cluster_sweep([bean(0.1), bean(0.3)], [1, 3], 4).trajectory(1.6, 3000)
    assert KDTree(bean(0.16)).query(states)[0].max() < 0.02


def test_the_speed_along_the_orbit_is_that_of_the_value():
    def lurching(unevenness):
        angles = phases(0.05, 3000) + unevenness * np.sin(4 * phases(0.05, 3000)) / 4
        return np.column_stack([np.cos(angles), np.sin(angles)])

    steps = turning(cluster_sweep([lurching(0.1), lurching(0.5)], [1, 5], 4).trajectory(2, 9000)) / 0.05
    assert np.percentile(steps, [2, 98]) == pytest.approx([0.8, 1.2], abs=0.06)


def test_noise_keeps_its_roughness():
    flow = FLOWS["noisy-probe"]()
    states = cluster_sweep(flow.runs, flow.values, 4).trajectory(1.75, 4000)
    assert sweep_flows.scores(states, flow.truths[1], flow.window)[3] == pytest.approx(1, abs=0.08)


def two_lobes(seed, right_share):
    """Circles round x = ±3, with a smooth passage from one to the other now and then."""
    sides = np.where(np.random.default_rng(seed).random(12) < right_share, 3.0, -3.0)
    return ring(1, 3600) + gaussian_filter1d(np.repeat(sides, 300), 5)[:, None] * [1, 0]


def test_a_mean_that_differs_by_chance_does_not_move_the_lobes():
    runs = [two_lobes(0, 0.6), two_lobes(1, 0.4)]
    assert abs(runs[0].mean() - runs[1].mean()) > 0.2
    sweep = cluster_sweep(runs, [0, 1], 2)
    assert trust_between(*sweep.motions).mean[0] == 0
    x, y = sweep.trajectory(0.5, 20_000).T
    assert np.median(np.abs(np.hypot(np.abs(x) - 3, y) - 1)) < 0.05


def test_each_side_has_its_share_of_the_time_however_long_its_record():
    quiet, noisy = ring(1, 6000), ring(1, 600) + np.random.default_rng(0).normal(0, 0.01, (600, 2))
    states = cluster_sweep([quiet, noisy], [0, 1], 4).trajectory(0.7, 60_000)
    jitter = np.abs(np.diff(states[:, 0], 6)).reshape(-1, 18).mean(axis=1)
    assert np.mean(jitter > 0.02) == pytest.approx(0.7, abs=0.06)


def test_a_seed_repeats_and_another_differs_and_a_short_trajectory_begins_a_long_one(rings):
    assert (rings.trajectory(1.5, 1, 1) == rings.trajectory(1.5, 9000, 1)[:1]).all()
    assert (rings.trajectory(1.5, 300, 1) != rings.trajectory(1.5, 300, 2)).any()


def test_the_end_of_one_run_does_not_lead_to_the_start_of_the_next():
    runs = [ring(1, 200), -ring(1, 130), ring(1, 9)]
    sweep = cluster_sweep(runs, [5, 5, 5], 4)
    assert [len(run) for run in sweep.samples(0)] == [200, 130, 9]
    assert turning(sweep.trajectory(5, 2000)) == pytest.approx(0.21, abs=0.01)
    assert (np.count_nonzero(sweep.transitions(5).probabilities, axis=1) == 1).all()


def test_motion_that_never_comes_back_is_refused_and_spoils_nothing_farther_away():
    sweep = cluster_sweep([ring(1, 40), ring(1), ring(2)], range(3), 3)
    with pytest.raises(InputError, match="β = 0 never comes back"):
        sweep.trajectory(0.8, 10)
    assert np.linalg.norm(sweep.trajectory(1.5, 900), axis=1) == pytest.approx(1.5, rel=0.002)


@given(st.integers(0, 10**6))
def test_any_records_give_finite_states_of_their_own_size_or_a_refusal(seed):
    random = np.random.default_rng(seed)

    def record():
        noise = random.normal(size=(random.integers(5, 300), axes))
        run = gaussian_filter1d(noise, random.choice([0.1, 1, 3, 8]), axis=0)
        return np.round(run / run.std(axis=0), random.choice([0, 9])) * (np.arange(axes) != 1)

    axes, beta = random.integers(1, 4), random.uniform(-0.2, 2.2)
    sweep = cluster_sweep([record() for _ in range(4)], [0, 1, 1, 2], 1)
    with suppress(InputError):
        assert np.abs(sweep.trajectory(beta, 500, extrapolate=True, cross_breaks=True)).max() < 30
    assert sweep.expected_error(beta)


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


@pytest.mark.parametrize("name", ["wake-modes", "wake-from-rest"])
def test_the_wake_is_predicted_at_least_as_well_as_by_the_baseline(data, name):
    flow = FLOWS[name]()
    ours = sweep_flows.mean_scores(flow, cluster_sweep(flow.runs, flow.values, 20).trajectory)
    assert (ours < sweep_flows.baseline_scores(flow) + np.array([0.5, 3, 0, 0.1])).all()
