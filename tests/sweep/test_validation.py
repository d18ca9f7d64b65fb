import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.sweep_flow_cases import FLOWS
from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, track_sweep
from keeptrack.sweep.validation import withholding
from keeptrack.sweep.validation.scores import SCORES, Judge, autocorrelation
from tests.sweep.motions import SQUARE, blobs, ring


def test_the_excess_is_that_of_a_fit_that_never_saw_the_value():
    runs = [blobs(np.multiply(SQUARE, size)) for size in (1, 1.2, 1.2)]
    sweep = cluster_sweep(runs, range(3), 4)
    predicted = cluster_sweep(runs[::2], [0, 2], 4).predict(1)
    excess = cdist(runs[1], predicted, "sqeuclidean").min(axis=1).sum() / sweep.inertia[1] - 1
    validation = sweep.validate()
    assert validation.centroids.loc[1, validation.methods].tolist() == pytest.approx([excess] * 4, rel=0.02)
    assert validation.verdict.startswith("No method is better")
    assert sweep.summary()["Withheld error"].startswith(f"{validation.centroids.iloc[0, 0]:.1%}")


@pytest.fixture(scope="module")
def tones():
    flow = FLOWS["two-tones"]()
    return cluster_sweep(flow.runs, flow.values, 8, flow.dt, starts=2)


@pytest.mark.compiled
def test_models_stand_beside_the_truth_and_a_baseline_that_rescales_time(tones):
    steps = []
    validation = tones.validate(limit=1, progress=lambda *step: steps.append(step))
    assert steps == [(0, 1), (1, 1)]
    scores = validation.trajectories.set_index("predictor")
    assert list(scores.index) == ["pooled", "published", "nearest run, rescaled", "second true run"]
    strouhal = 0.2665 - 1.018 / 140**0.5
    for predictor in ("pooled", "nearest run, rescaled"):
        assert scores.loc[predictor, ["frequency", "true_frequency"]].tolist() == pytest.approx(
            [strouhal] * 2, 1e-3
        )
        assert scores.loc[predictor, ["spectrum", "memory"]].max() < 0.02
    weak = validation.coordinates.query("coordinate == 'z'").set_index("predictor")
    assert weak.loc["pooled", "true_deviation"] == pytest.approx(0.01 * (93 / 2) ** 0.5, rel=0.02)
    assert weak.loc["published", "deviation"] < 0.1 * weak.loc["pooled", "deviation"]
    assert validation.side_by_side.loc["140", "dominant frequency"]["true"] == "0.1805"
    assert validation.spectra.groupby("predictor")["power"].sum().tolist() == pytest.approx([1] * 4)
    assert all(name in repr(validation) for name in [*scores.index, "continuation", "deviation of z"])
    assert "Badly" not in validation.verdict
    assert "baseline wins" not in validation.verdict


@pytest.mark.compiled
def test_a_model_that_loses_a_weak_tone_fails(tones, monkeypatch):
    model = withholding.pooled_trajectory
    monkeypatch.setattr(
        withholding, "pooled_trajectory", lambda *given, seed: model(*given, seed) * [1, 1, 0.02]
    )
    verdict = tones.validate(limit=1).verdict
    assert "The baseline wins on spectrum and shape" in verdict
    assert "Badly predicted: the deviation of z at β = 140" in verdict


def test_a_value_that_its_neighbours_do_not_foretell_is_badly_predicted():
    sweep = cluster_sweep([ring(1), ring(1, step=0.3) + np.array([2, 0]), ring(1)], range(3), 4)
    assert all(fault in sweep.expected_error(0.5) for fault in ("the spectrum at β = 1", "the mean of x"))


@pytest.mark.compiled
def test_the_error_to_expect_is_that_of_the_withheld_neighbours(tones):
    pooled = tones.validate().trajectories.query("predictor == 'pooled'").set_index("parameter")
    assert f"spectrum {pooled['spectrum'][[140, 160]].mean():.1%}," in tones.expected_error(145)
    assert "at β = 120, when withheld" in tones.expected_error(101)
    assert "Beyond the sweep" in tones.expected_error(200)
    assert "Badly predicted" in tones.expected_error(101, "published")
    assert "unknown" in cluster_sweep([ring(1), ring(2)], [1, 2], 4).expected_error(1.5)


def test_a_field_is_judged_by_its_modes_that_matter():
    modes = np.linalg.qr(np.random.default_rng(0).normal(size=(600, 4))).Q.T
    runs = [np.hstack([ring(1), ring(faint, step=0.42)]) @ modes for faint in (0.02, 0.001, 0.02)]
    validation = cluster_sweep(runs, range(3), 4).validate()
    assert set(validation.coordinates["coordinate"]) == {"POD mode 1", "POD mode 2"}
    assert "Badly" not in validation.verdict


def test_runs_too_short_for_the_model_leave_its_scores_blank():
    validation = cluster_sweep([ring(size, 40) for size in (1, 2, 3)], range(3), 2).validate()
    assert "too short for the pooled model" in validation.verdict
    assert "none" in repr(validation)


def test_centroids_alone_are_scored_by_distance_and_the_best_method_is_named():
    values = np.array([-3.0, -2, -1.2, 1, 2.2, 3])
    crossing = [[[beta, 0.1 + beta**2 / 100], [-beta, -0.1]] for beta in values]
    validation = track_sweep(crossing, values).validate()
    assert (validation.measure, validation.trajectories) == ("distance", None)
    assert validation.centroids.index.tolist() == values[1:-1].tolist()
    assert validation.verdict.startswith("Smooth predicts the withheld centroids best")
    assert len(track_sweep(crossing, values).validate(limit=2).centroids) == 2


def test_values_beside_a_break_are_named_and_not_withheld():
    runs = [ring(1), ring(1.1), ring(1.2), np.zeros((9, 2)), np.zeros((9, 2))]
    validation = cluster_sweep(runs, range(5), 4).validate()
    assert validation.centroids.index.tolist() == [1]
    assert validation.skipped == {2: "beside a break", 3: "a fixed point"}
    short = cluster_sweep(runs[1:], range(4), 4)
    assert "Withheld error" not in short.summary()
    with pytest.raises(InputError, match="No value can be withheld"):
        short.validate()


def test_the_autocorrelation_equals_the_plain_sum_within_runs():
    runs = list(np.random.default_rng(0).normal(size=(2, 40, 3)))
    centred = np.array(runs) - np.mean(runs, axis=(0, 1))
    plain = np.array([(centred[:, lag:] * centred[:, : 40 - lag]).mean() for lag in range(6)])
    assert autocorrelation(runs, 5) == pytest.approx(plain / plain[0])


def test_each_score_sees_its_own_fault():
    judge = Judge([ring(1)], np.array(SQUARE, float), segment=600, axes=2, faintest=0)
    perfect = dict.fromkeys(SCORES, 0)
    assert judge.score([ring(1)]) == pytest.approx(perfect)
    assert judge.score([ring(2)]) == pytest.approx(perfect | {"shape": 0.9, "amplitude": 1}, abs=0.01)
    assert judge.score([np.abs(ring(1))])["visits"] == pytest.approx(0.75, abs=0.01)
    assert min(judge.score([ring(1, step=0.3)])[name] for name in ("memory", "spectrum")) > 0.9
