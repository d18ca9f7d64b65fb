import numpy as np
import pytest
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, simulate
from tests.sweep.motions import SQUARE, blobs, ring, turning


@pytest.mark.parametrize("step", [0, 3], ids=["below the start", "above the start"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ring(1), blobs(SQUARE)),
        (ring(1e-4), ring(1)),
        (blobs(SQUARE), blobs([[-3, -3], [-1, -1], [1, 1], [3, 3]])),
        (np.insert(ring(1), 1, 0, axis=1), np.insert(ring(1), 2, 0, axis=1)),
    ],
    ids=["ring to blobs", "point to ring", "square to line", "another plane"],
)
@pytest.mark.compiled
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


@pytest.mark.parametrize("samples", [5000, 20_000])
@pytest.mark.compiled
def test_pieces_of_one_stationary_record_have_no_break(samples):
    pieces = simulate("lorenz", [28], samples).to_numpy().reshape(10, -1, 3)
    sweep = cluster_sweep(pieces, range(10), 20)
    assert sweep.breaks == {}
    assert all(len(set(labels)) == 20 for labels in sweep.labels)


@pytest.mark.parametrize("k", [6, 20, 40])
@pytest.mark.compiled
def test_an_orbit_that_bends_smoothly_has_no_break_however_many_clusters(k):
    harmonic = ring(1, step=0.42)
    runs = [np.hstack([ring(1), size * harmonic]) for size in (0.3, -0.1, -0.4)]
    assert cluster_sweep(runs, range(3), k).breaks == {}


@pytest.mark.compiled
def test_a_period_of_a_whole_number_of_samples_is_no_break():
    runs = [ring(1, step=2 * np.pi / period) for period in (21.3, 22, 22.7)]
    assert cluster_sweep(runs, range(3), 20).breaks == {}


@pytest.mark.parametrize("variable", ["forces", "modes"])
@pytest.mark.parametrize("k", [6, 10, 20])
def test_a_wake_at_three_far_values_has_no_break(data, variable, k):
    runs = xr.load_dataset(data / "wake.nc")[variable].sel(Re=[60, 120, 180])
    assert cluster_sweep(runs, runs.Re, k).breaks == {}


@pytest.mark.compiled
def test_clusters_that_chance_decides_have_no_break():
    def lorenz_96(t, x, forcing):
        return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + forcing

    initial = np.random.default_rng(0).normal(size=64)
    runs = simulate(lorenz_96, [5, 6, 7, 8], samples=500, dt=0.05, initial=initial, transient=5)
    assert cluster_sweep(runs, [5, 6, 7, 8], 20).breaks == {}


@pytest.mark.compiled
def test_lorenz_settles_below_24_and_is_predicted_on_either_side():
    values = np.array([10, 11, 12, 13, 14, 15, 16, 17, 23, 24, 25, 26])
    sweep = cluster_sweep(simulate("lorenz", values), values, 10)
    assert sweep.fixed_points == list(range(9))
    # At 15 the run ends on the mirror image of the point at 14.
    assert sweep.breaks == {4: "the fixed point jumped", 8: "one side has settled on a fixed point"}
    assert "on a fixed point at β = 10 to 23" in repr(sweep)
    assert not sweep.doubtful[:9].any()
    point = [np.sqrt(8 / 3 * 10.5)] * 2 + [10.5]
    assert sweep.trajectory(11.5, 3) == pytest.approx(np.array([point] * 3), abs=0.01)
    assert sweep.trajectory(25.5, 2000).std() > 5


JITTER = np.random.default_rng(0).normal(size=(600, 2))


@pytest.mark.parametrize("clustering", ["continuation", "independent"])
@pytest.mark.parametrize(
    "run",
    [
        np.zeros((50, 2)),
        1e-11 * JITTER,
        3 + 1e-7 * JITTER,
        3 + ring(1) * np.exp(-np.arange(600) / 20)[:, None],
    ],
    ids=["constant", "noise at the origin", "single precision", "dying out"],
)
def test_a_settled_run_is_a_fixed_point(clustering, run):
    sweep = cluster_sweep([ring(1), ring(2), run], [1, 2, 3], 4, clustering=clustering)
    assert (sweep.fixed_points, list(sweep.breaks)) == ([2], [1])
    assert sweep.centroids[2] == pytest.approx(np.tile(run[-1], (4, 1)))
    assert sweep.unexplained_variance[2] == 0
    assert (sweep.transitions(3).probabilities == np.eye(4)).all()


@pytest.mark.parametrize("run", [ring(1e-30), 1e9 + ring(1), ring(1) * np.linspace(1, 0.2, 600)[:, None]])
def test_motion_that_is_small_far_away_or_fading_is_still_motion(run):
    assert cluster_sweep([run], [0], 4).fixed_points == []


@pytest.mark.parametrize("clustering", ["continuation", "independent"])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_reversal_is_a_break(clustering, noise):
    runs = [ring(1, step=step) + noise * JITTER for step in (0.1, 0.1, -0.1, -0.1)]
    sweep = cluster_sweep(runs, range(4), 6, clustering=clustering)
    assert sweep.breaks == {1: "the motion reversed"}
    with pytest.raises(InputError, match="reversed"):
        sweep.trajectory(1.5, 100)
    assert turning(sweep.trajectory(1.6, 600, cross_breaks=True)).mean() == pytest.approx(-0.1, rel=0.2)


@pytest.mark.compiled
def test_motion_without_a_direction_never_reverses():
    assert cluster_sweep(np.random.default_rng(0).normal(size=(30, 400, 2)), range(30), 3).breaks == {}
