import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from keeptrack._util.errors import InputError
from keeptrack.sweep import cluster_sweep, track_sweep
from keeptrack.sweep.network.published import count_network, propagate
from keeptrack.sweep.network.regression import regress_stack, regress_tracks
from tests.sweep.motions import SQUARE, ring, turning

LABELS = np.repeat([0, 1, 0, 2, 0, 1, 2], [2, 4, 2, 6, 4, 2, 1])


def test_the_network_is_counted_without_the_last_transition():
    assert count_network([LABELS], 1) == {
        ((0,), 1): (2 / 3, 3),
        ((1,), 0): (1, 3),
        ((0,), 2): (1 / 3, 4),
        ((2,), 0): (1, 5),
    }
    assert count_network([LABELS], 3) == {
        ((0, 1, 0), 2): (1, 4),
        ((1, 0, 2), 0): (1, 5),
        ((0, 2, 0), 1): (1, 3),
    }


def test_a_dead_end_goes_on_from_the_first_history_that_ends_in_the_nearest_other_centroid():
    centroids = np.array([[0.0], [9], [10]])
    times, clusters = propagate(count_network([LABELS], 3), centroids, 0, samples=20, seed=0)
    assert clusters[:6] == [0, 2, 0, 1, 0, 1]  # After (2, 0, 1) it carries on as after (1, 0, 2).
    assert times[:6] == [0, 4, 9, 12, 17, 20]


def test_at_a_trained_value_the_curve_passes_through_the_centroids():
    sweep = track_sweep([SQUARE], [0], [np.repeat([0, 1, 2, 3] * 5, 6)])
    assert sweep.trajectory(0, 48, model="published")[::6] == pytest.approx(np.array(SQUARE * 2))


def test_successors_come_in_their_recorded_shares():
    network = count_network([np.array([0, 1, 0, 1, 0, 1, 0, 2] * 9)], 1)
    _, clusters = propagate(network, np.eye(3), 0, samples=4000, seed=0)
    assert clusters.count(2) / clusters.count(0) == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("start", [-4, 1, 1000], ids=["through 0", "small", "e^β overflows"])
def test_tracks_made_of_the_librarys_terms_are_found(start):
    values = start + np.linspace(0, 8, 17)

    def centroids(beta):
        return [[3 + 2 * beta, 5 * np.sin(2 * beta)], [7, (beta - start) ** 2]]

    predicted = regress_tracks(values, np.array([centroids(value) for value in values]), start + 3.2)
    assert predicted == pytest.approx(np.array(centroids(start + 3.2)), abs=0.05)


def test_a_stack_is_rebuilt_from_its_nearer_rows():
    stack = np.repeat([[1.0, 0, 2], [0, 1, 2]], 6, axis=0)
    assert regress_stack(1e9 + np.arange(12.0), stack, 1e9 + 1.5) == pytest.approx([1, 0, 2], abs=0.05)


def test_one_forest_equals_a_forest_for_each_coefficient():
    values, stack = np.array([0, 0.1, 0.5, 0.6, 1]), np.eye(5) + np.eye(5, k=1) / 4
    coefficients, strengths, vectors = np.linalg.svd(stack)
    forests = [RandomForestRegressor(random_state=0).fit(values[:, None], each) for each in coefficients.T]
    plain = [forest.predict([[0.27]])[0] for forest in forests] * strengths @ vectors
    assert regress_stack(values, stack, 0.27) == pytest.approx(plain)


def test_an_unseen_ring_turns_at_its_pace():
    sweep = cluster_sweep([ring(radius) for radius in (1, 2, 3, 4, 5)], [1, 2, 3, 4, 5], 8)
    states = sweep.trajectory(2.5, 500, model="published", order=2)
    assert turning(states).mean() == pytest.approx(0.21, rel=0.05)
    assert np.linalg.norm(states, axis=1).mean() == pytest.approx(2.5, rel=0.25)


def test_an_order_beyond_the_record_is_refused():
    with pytest.raises(InputError, match="too few visits for a model of order 7"):
        track_sweep([SQUARE], [0], [LABELS]).trajectory(0, 10, model="published", order=7)
