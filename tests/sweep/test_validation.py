import numpy as np
import pytest
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, track_sweep
from keeptrack.sweep.validation.scores import Judge, autocorrelation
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


@pytest.mark.compiled
def test_models_are_scored_beside_the_baselines():
    runs = [ring(1, 3000, 2 * np.pi / period) for period in (20.3, 24.3, 28.3)]
    validation = cluster_sweep(runs, range(3), 8).validate()
    memory = validation.trajectories.set_index("predictor")["memory"]
    assert list(memory.index) == ["pooled", "published", "nearest run, rescaled", "second true run"]
    assert memory["second true run"] < 0.01
    assert memory["pooled"] < 0.1 < 0.5 < memory["nearest run, rescaled"]
    assert all(name in repr(validation) for name in [*memory.index, "continuation", "visits", "shape"])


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
    judge = Judge([ring(1)], np.array(SQUARE, float))
    assert judge.score([ring(1)]) == {"visits": 0, "shape": 0, "memory": 0}
    assert judge.score([ring(2)]) == pytest.approx({"visits": 0, "shape": 0.9, "memory": 0}, abs=0.01)
    assert judge.score([np.abs(ring(1))])["visits"] == pytest.approx(0.75, abs=0.01)
    assert judge.score([ring(1, step=0.3)])["memory"] > 0.9
