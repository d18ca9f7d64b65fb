from dataclasses import replace

import numpy as np
import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, open_sweep, simulate
from keeptrack.sweep.build import cluster
from keeptrack.sweep.readers import track_files
from keeptrack.sweep.settings import SweepSettings
from tests.sweep.motions import ring, turning

TIMES = np.arange(1200)[:, None]
CIRCLE = ring(1, 1200)
NOISE = np.random.default_rng(0).normal(0, 0.05, CIRCLE.shape)


def from_rest(halfway):
    return CIRCLE / np.sqrt(1 + np.exp((halfway - TIMES) / 20))


def spiked(run, height=1400):
    return np.vstack([[height, 0], run[1:]])


def report_on(run):
    return cluster_sweep([run], [0], 4).reports[0]


@pytest.mark.parametrize(
    ("run", "earliest", "latest"),
    [
        (spiked(CIRCLE), 1, 1),
        (spiked(CIRCLE, 1e12), 1, 1),
        (spiked(from_rest(200)), 240, 350),
        (from_rest(650), 690, 800),
        (from_rest(200) + NOISE, 200, 350),
        (CIRCLE * [0.02, 1] + [0.2, 0] * np.exp(-TIMES / 40), 170, 350),
        (np.tile(from_rest(200), 400).astype("f4"), 240, 350),
    ],
    ids=["spike", "huge spike", "from rest", "late", "noisy", "faint axis", "field"],
)
def test_a_transient_is_found(run, earliest, latest):
    report = report_on(run)
    assert earliest <= report.left_out <= latest
    assert report.state == "settled"


@pytest.mark.parametrize("system", ["lorenz", "rossler", "van-der-pol"])
@pytest.mark.compiled
def test_settled_motion_is_kept_whole(system):
    pieces = simulate(system, [{"lorenz": 28, "rossler": 9}.get(system, 2)], 40_000).to_numpy()[0]
    sweep = cluster_sweep(np.split(pieces, 10), np.arange(10) // 2, 4)
    assert {(each.left_out, each.state, each.used) for each in sweep.reports} == {(0, "settled", True)}


def test_a_start_that_is_only_slightly_off_is_no_transient():
    assert report_on(CIRCLE * (1 + 0.07 * np.exp(-TIMES / 200))).left_out == 0


def test_a_transient_is_left_out_of_clustering_and_the_summary_says_so(tmp_path):
    cluster_sweep([spiked(size * CIRCLE) for size in (1, 2)], [1, 2], 8, dt=0.5).save(tmp_path / "s.nc")
    sweep = open_sweep(tmp_path / "s.nc")
    assert np.linalg.norm(sweep.centroids[1], axis=1) == pytest.approx(2, rel=0.04)
    assert len(sweep.labels[0]) == len(sweep.samples(0)[0]) == 1199
    assert "1 of 1,200 samples at β = 2 (before t = 0.5)" in sweep.summary()["Transients"]


def test_a_solvers_start_up_spike_is_left_out(cases):
    files = sorted(path for path in (cases / "sweep-start-up-spike").rglob("*") if path.is_file())
    sweep = track_files(files, {"k": 4})
    assert [(each.left_out, each.start_time) for each in sweep.reports] == [(1, 0.5)] * 3
    assert sweep.fixed_points == []


def test_a_start_time_overrules_it_by_each_runs_own_clock():
    runs = [from_rest(200), CIRCLE]
    assert [each.left_out for each in cluster_sweep(runs, [1, 2], 4, start_time=0).reports] == [0, 0]
    settings = SweepSettings(k=4, dt=0.1, start_time=40.3)
    assert [each.left_out for each in cluster(runs, [2, 1], settings, [0, 30]).reports] == [403, 103]
    with pytest.raises(InputError, match="leaves nothing of the run at β = 1, which ends at t = 1199"):
        cluster_sweep(runs, [1, 2], 4, start_time=1200)


def test_a_sweep_that_was_stored_with_its_transients_predicts_without_them():
    whole = cluster_sweep([size * from_rest(200) for size in (1, 2)], [1, 2], 4, start_time=0)
    states = replace(whole, run_reports=None).trajectory(1.5, 5000)
    assert np.linalg.norm(states, axis=1) == pytest.approx(1.5, rel=0.02)


@pytest.mark.parametrize(
    ("run", "state"),
    [
        (CIRCLE * np.exp(TIMES / 400), "growing"),
        (CIRCLE * (1 + TIMES / 4000) + NOISE, "growing"),
        (CIRCLE * 1e-3 * np.exp((TIMES - 900) / 40) + NOISE, "growing"),
        (np.hstack([CIRCLE, 0.05 * np.sin(TIMES) * np.exp(TIMES / 1200)]), "growing"),
        (spiked(CIRCLE * np.exp(-TIMES / 900)), "decaying"),
        (CIRCLE + [1, 0] * TIMES / 300, "drifting"),
    ],
)
def test_an_unsettled_run_is_named(run, state):
    sweep = cluster_sweep([run], [7], 4)
    assert f"β = 7 is still {state}" in sweep.summary()["Unsettled"]
    assert f"still {state}" in sweep.expected_error(7)


def test_one_quiet_spell_at_the_end_is_no_trend():
    size = (1 - TIMES / TIMES.max() / 200) * np.where(TIMES / TIMES.max() > 0.9, 0.85, 1)
    assert "Unsettled" not in cluster_sweep([CIRCLE * size], [7], 4).summary()


def test_a_laminar_phase_is_no_attractor_if_the_neighbours_keep_moving():
    quiet = CIRCLE * np.where(TIMES < 300, 1, 0.1)
    lull = cluster_sweep([CIRCLE, quiet, CIRCLE], range(3), 4).reports[1]
    assert (lull.left_out, lull.state) == (0, "in a lull")
    assert cluster_sweep([CIRCLE, quiet, CIRCLE / 10], range(3), 4).reports[1].left_out >= 300


def lifted(height):
    return np.column_stack([CIRCLE, np.full(len(CIRCLE), height)])


def settling_on(point):
    return point * (1 - np.exp(-TIMES / 30))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lifted(0.05), lifted(-0.05)),
        (CIRCLE + NOISE + 0.3, CIRCLE - NOISE - 0.3),
        (CIRCLE, 2 * CIRCLE),
        (CIRCLE, CIRCLE[::-1]),
        (CIRCLE, settling_on([0.1, 0])),
        (settling_on([1, 0]), settling_on([-1, 0])),
    ],
    ids=["pitchfork", "overlapping", "two sizes", "two senses", "cycle and point", "two points"],
)
def test_runs_on_different_attractors_are_never_averaged(first, second):
    sweep, alone = cluster_sweep([first, second, first], [3] * 3, 4), cluster_sweep([first] * 2, [3] * 2, 4)
    assert (sweep.centroids == alone.centroids).all()
    assert (sweep.trajectory(3, 500) == alone.trajectory(3, 500)).all()
    assert all(part in sweep.summary()["Other attractors"] for part in ("run 2 (β = 3)", "To choose"))


def test_one_branch_is_followed_whatever_the_order_of_the_runs():
    sweep = cluster_sweep(map(lifted, [-1, 1, 1.2, -1.2, 1.4, -1.4]), [1, 1, 2, 2, 3, 3], 4)
    states = sweep.trajectory(2.5, 500)
    assert states[:, 2] == pytest.approx(-1.3)
    assert turning(states) == pytest.approx(0.21, abs=0.01)


def test_runs_that_reach_one_point_from_both_sides_are_one():
    runs = [size * np.exp(-TIMES / 60) * [1, 1] for size in (1, -1)]
    assert all(each.used for each in cluster_sweep(runs, [0, 0], 2).reports)


@pytest.mark.parametrize(
    ("heights", "breaks"), [([1, 1.2, -1.4, -1.5], [1]), ([1, -1.2, 1.4], [0, 1]), ([-3, -1, 1, 3], [])]
)
def test_a_jump_to_the_mirror_image_is_a_break(heights, breaks):
    assert list(cluster_sweep(map(lifted, heights), range(len(heights)), 4).breaks) == breaks
