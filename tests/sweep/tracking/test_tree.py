import numpy as np
import pytest

from keeptrack.sweep.tracking.tree import choose_reference, complete_links, is_feasible, propose_links


@pytest.mark.parametrize(
    ("links", "feasible"),
    [
        ([(1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7)], True),
        ([(1, 2), (2, 3), (3, 6), (4, 7), (5, 4), (6, 5)], True),
        ([(1, 2), (2, 1), (3, 5), (4, 6), (5, 7), (6, 3)], False),
    ],
    ids="abc",
)
def test_the_cases_of_table_9_1_in_the_thesis(links, feasible):
    assert is_feasible([(i - 1, j - 1) for i, j in links], 7) is feasible


def on_a_line(*places):
    costs = np.abs(np.subtract.outer(places, places)).astype(float)
    np.fill_diagonal(costs, np.inf)
    return costs


def test_a_cycle_loses_its_costliest_link_and_the_rest_join_by_the_cheapest():
    costs = on_a_line(0, 1, 3, 10, 11)
    proposed = propose_links(costs)
    assert {frozenset(link) for link in proposed} == set(map(frozenset, [(0, 1), (1, 2), (0, 2), (3, 4)]))
    assert choose_reference(costs) == 2
    assert complete_links(costs, proposed, 2) == [(2, 1), (1, 0), (2, 3), (3, 4)]


def test_a_proposed_link_is_kept_even_where_a_cheaper_one_exists():
    cycle = [(0, 2), (2, 1), (1, 3), (3, 0)]
    assert complete_links(on_a_line(0, 1, 3, 7), cycle, 0) == [(0, 2), (2, 1), (1, 3)]


def test_one_frame_needs_no_links():
    costs = on_a_line(5)
    assert propose_links(costs) == complete_links(costs, [], choose_reference(costs)) == []
    assert is_feasible([], 1)
