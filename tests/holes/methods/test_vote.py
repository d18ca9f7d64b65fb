import numpy as np
import pytest
from numba import njit

from keeptrack import InputError, knn_vote
from keeptrack.holes.methods.published.neighbours import nearest_neighbours

DISTANCES = [1.18, 0.871, 0.423, 0.926, 0.988, 1.131]
COLOURS = ["red"] * 3 + ["blue"] * 3


def test_the_worked_example():
    assert knn_vote(DISTANCES, COLOURS, k=6, threshold=0.1) == pytest.approx(
        {"red": 0.594, "blue": 0.406}, abs=5e-4
    )


@pytest.mark.parametrize(("k", "red"), [(3, 2 / 3), (5, 0.4), (50, 0.5)])
def test_the_plain_vote_turns_with_k(k, red):
    assert knn_vote(DISTANCES, COLOURS, k, weighted=False) == pytest.approx({"red": red, "blue": 1 - red})


def test_neighbours_at_distance_zero_share_the_whole_vote():
    assert knn_vote([0, 1e-9, 0], "abc", 3, threshold=0.01) == {"a": 0.5, "c": 0.5}


def test_a_share_at_the_threshold_stays_and_one_below_drops():
    labels = [1] * 9 + [2]
    assert knn_vote(np.ones(10), labels, 10, threshold=0.1) == pytest.approx({1: 0.9, 2: 0.1})
    assert knn_vote(np.ones(10), labels, 10, threshold=0.11) == pytest.approx({1: 0.9})


def test_ties_go_to_the_earlier_neighbour():
    assert knn_vote([1, 1, 1], ["old", "new", "new"], 1) == {"old": 1}


def test_no_neighbours_no_votes():
    assert knn_vote([], [], 3) == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1], "ab", 1), "labels"),
        (([-1], "a", 1), "negative"),
        (([np.nan], "a", 1), "finite"),
        (([1], "a", 0), "k must"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        knn_vote(*arguments)


def test_the_banded_search_finds_what_sorting_finds():
    search, random = njit(lambda *arguments: nearest_neighbours(*arguments)), np.random.default_rng(0)
    for count in (1, 5, 40, 3000):
        points = random.normal(size=(count + 20, 3))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        points, queries = points[random.integers(count, size=count)], points[-25:]  # With exact ties.
        expected = np.argsort(np.linalg.norm(queries[:, None] - points, axis=2), axis=1, kind="stable")[
            :, :15
        ]
        np.testing.assert_array_equal(search(points, queries, 15)[0], expected)
