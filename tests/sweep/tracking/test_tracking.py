"""The contract that every method keeps."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from keeptrack._util.errors import InputError
from keeptrack.sweep import track_sweep
from keeptrack.sweep.tracking import ordering

every_method = pytest.mark.parametrize("method", ["smooth", "flexible", "rigid"])


def tracks(sweep):
    return sorted(sweep.centroids.swapaxes(0, 1).tolist())


@every_method
@given(
    arrays(int, array_shapes(min_dims=3, max_dims=3, max_side=6), elements=st.integers(-2, 2)), st.randoms()
)
def test_each_label_appears_once_and_shuffling_changes_no_track_even_with_ties(method, centroids, random):
    count, k, _ = centroids.shape
    parameters = np.arange(count) ** 1.5
    sweep = track_sweep(centroids, parameters, method=method)
    assert (np.sort(sweep.permutations) == np.arange(k)).all()
    assert (sweep.centroids == ordering.permuted(centroids, sweep.permutations)).all()
    assert len(sweep.links) == count - 1

    order = random.sample(range(count), count)
    shuffled = [centroids[index][random.sample(range(k), k)].tolist() for index in order]
    assert tracks(track_sweep(shuffled, parameters[order], method=method)) == tracks(sweep)


@every_method
def test_labels_are_ordered_by_first_visit_and_trace_the_same_path_at_every_stage(method):
    random = np.random.default_rng(0)
    centroids = random.normal(size=(4, 5, 2))
    labels = [random.integers(0, 4, length) for length in (30, 50, 1, 40)]  # Centroid 4 is never visited.
    sweep = track_sweep(centroids[::-1], [4, 3, 2, 1], labels[::-1], method)
    assert (sweep.input_centroids == centroids).all()
    assert (sweep.centroids[sweep.reference] == sweep.ordered_centroids[sweep.reference]).all()
    for index, sequence in enumerate(labels):
        path, ordered = centroids[index][sequence], sweep.ordered_labels[index]
        assert (sweep.centroids[index][sweep.labels[index]] == path).all()
        assert (sweep.ordered_centroids[index][ordered] == path).all()
        assert list(dict.fromkeys(ordered)) == list(range(ordered.max() + 1))


def test_a_relabelling_that_changed_the_path_would_be_caught(monkeypatch):
    monkeypatch.setattr(ordering, "relabelled", lambda labels, permutation: permutation[labels])
    with pytest.raises(RuntimeError, match="changed a trajectory"):
        track_sweep([[[0], [1], [2]]], [0], [[1, 2, 0]])


@every_method
def test_the_margin_is_the_cost_of_the_best_assignment_without_the_match(method):
    sweep = track_sweep([[0, 1, 10], [10, 0.6, 0.4]], [0, 1], method=method)
    weight = sweep.margins[0, 0] / 0.4 if method == "smooth" else 1
    assert sweep.centroids[1, :, 0].tolist() == [0.4, 0.6, 10]
    assert sweep.margins[0] / weight == pytest.approx([0.4, 0.4, 18])
    assert sweep.cost == sweep.rigid_cost == pytest.approx(0.8)


def test_close_calls_are_doubtful_and_listed_first():
    matches = track_sweep([[10, 0, 1], [10, 0.55, 0.45]], [3, 4], method="rigid").matches
    assert matches.track.tolist() == [1, 2, 0]
    assert matches.doubtful.tolist() == [True, True, False]
    assert set(zip(matches.start, matches.end, strict=True)) == {(3, 4)}


@every_method
def test_one_value_with_one_centroid(method):
    sweep = track_sweep([[[1, 2]]], [5], method=method)
    assert (sweep.links, sweep.cost, sweep.saving, len(sweep.matches)) == ([], 0, 0, 0)
    assert sweep.predict(5).tolist() == [[1, 2]]
    assert np.isnan(sweep.leave_one_out_error)


def test_data_arrays_are_accepted():
    array = xr.DataArray([[[0], [5]], [[6], [1]]], {"beta": [2, 1]}, ["beta", "label", "axis"])
    assert track_sweep(array, array.beta).centroids[..., 0].tolist() == [[6, 1], [5, 0]]


PAIR = [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([PAIR, PAIR[:1], PAIR], [1, 2.5, 3]), "β = 2.5 has 1 centroids, but β = 1 has 2"),
        (([[[0], [1]], PAIR, PAIR], [7, 2, 3]), "β = 7 has 1 dimensions"),
        (([PAIR] * 3, [2, 1, 2]), "β = 2 is repeated"),
        (([PAIR] * 2, [1, np.nan]), "β = nan"),
        (([PAIR, [[0, 0], [np.nan, 1]]], [1, 2]), "Centroid 1 at β = 2 holds nan"),
        (([PAIR, np.ma.masked_equal(PAIR, 0)], [1, 2]), "Centroid 0 at β = 2 holds nan"),
        (([PAIR, [[0, 0], [1]]], [1, 2]), "β = 2 must be numbers"),
        (([PAIR, np.array(PAIR) * 1j], [1, 2]), "β = 2 are complex"),
        (([PAIR, []], [1, 2]), "β = 2 have shape"),
        (([PAIR], [1, 2]), "2 parameter values but 1 sets"),
        (([], []), "one or more"),
        (([PAIR] * 2, [1, 2], [[0, 1], [1, 2]]), "labels at β = 2 hold 2"),
        (([PAIR] * 2, [1, 2], [[0.5], [1]]), "labels at β = 1 hold 0.5"),
        (([PAIR] * 2, [1, 2], None, "best"), "'smooth', 'flexible' or 'rigid'"),
        ((np.zeros((2, 5001, 1)), [1, 2]), "over the limit"),
        ((np.zeros((5001, 1, 1)), range(5001), None, "flexible"), "over its limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        track_sweep(*arguments)
