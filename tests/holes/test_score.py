import numpy as np

from keeptrack.holes.score import identity_score


def strips(*frames):
    """Maps of one row, with 50 pixels for each ID given."""
    return np.array(frames).repeat(50, axis=1)[:, None]


def test_ids_are_paired_one_to_one():
    truth = strips([1, 2], [1, 2])
    assert identity_score(truth, strips([9, 4], [9, 4])) == 1
    assert identity_score(truth, strips([9, 4], [9, 5])) == 0.75
    assert identity_score(truth, strips([9, 9], [9, 9])) == 0.5


def test_zero_never_agrees_and_small_sightings_do_not_count():
    assert identity_score(strips([1, 2]), strips([1, 0])) == 0.5
    assert identity_score(strips([1, 2])[..., :99], strips([1, 0])[..., :99]) == 1
