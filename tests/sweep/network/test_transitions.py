import numpy as np
import pytest

from keeptrack._util.errors import InputError
from keeptrack.sweep import track_sweep

LINE = [[0], [10], [20]]


def test_centroids_are_interpolated_and_extrapolated_only_when_asked():
    sweep = track_sweep([[0, 10], [11, 1], [5, 12]], [0, 1, 3])
    assert sweep.predict(2).tolist() == [[3], [11.5]]
    assert sweep.predict(3).tolist() == [[5], [12]]
    assert sweep.predict(-1, extrapolate=True).tolist() == [[-1], [9]]
    assert sweep.predict(5, extrapolate=True).tolist() == [[9], [13]]
    assert sweep.leave_one_out_error == pytest.approx((2 / 3 + 1 / 3) / 2)
    for beta, message in [(3.1, "outside"), (-0.1, "outside"), (np.nan, "finite"), ([1, 2], "one number")]:
        with pytest.raises(InputError, match=message):
            sweep.predict(beta)


def test_transitions_are_counted_in_tracked_labels_and_timed_in_the_unit_of_dt():
    visits = np.repeat([0, 1, 0, 2, 0, 1, 0], [1, 4, 2, 6, 2, 4, 1])
    sweep = track_sweep([LINE, LINE[::-1]], [0, 1], [visits, 2 - visits], dt=0.5)
    for beta in (0, 0.3, 1):
        probabilities, times = sweep.transitions(beta)
        assert probabilities == pytest.approx(np.array([[0, 2 / 3, 1 / 3], [1, 0, 0], [1, 0, 0]]))
        expected = np.array([[np.nan, 1.5, 2], [1.5, np.nan, np.nan], [2, np.nan, np.nan]])
        assert times == pytest.approx(expected, nan_ok=True)


def test_transitions_at_an_unseen_value_blend_those_on_either_side():
    forward, backward = np.tile([0, 1, 2], 5), np.tile([0, 2, 1], 5).repeat(3)
    sweep = track_sweep([LINE] * 3, [0, 1, 2], [forward, backward, backward[::3]])
    probabilities, times = sweep.transitions(0.25)
    assert probabilities[0].tolist() == [0, 0.75, 0.25]
    assert times[0, 1:].tolist() == [1, 3]
    assert sweep.transitions(1.25).times[0, 2] == 2.5


@pytest.mark.parametrize("beta", [-5, 0, 0.4, 1.5, 2, 9])
def test_probabilities_are_never_negative_and_sum_to_one_even_for_clusters_never_left(beta):
    sweep = track_sweep([LINE] * 3, [0, 1, 2], [[0, 1, 0, 2], [1], [2, 1, 0, 1, 2]])
    probabilities, times = sweep.transitions(beta, extrapolate=True)
    assert (probabilities >= 0).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert ((times > 0) == (probabilities * (1 - np.eye(3)) > 0)).all()


def test_transitions_need_labels():
    with pytest.raises(InputError, match="need label sequences"):
        track_sweep([LINE], [0]).transitions(0)
