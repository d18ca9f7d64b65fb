import numpy as np
import pytest
from scipy import ndimage

from keeptrack.holes.regions.looks import view_deg
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun


def truth_of(**habits):
    return simulate_sun(60, seed=4, dropout=0, lineage=0, grid=(180, 90), **habits).maps["truth"].values


def touching_pairs(frame):
    pairs = set()
    for one, other in ((frame[1:], frame[:-1]), (frame[:, 1:], frame[:, :-1])):
        meet = (one != other) & (one > 0) & (other > 0)
        pairs |= set(zip(np.minimum(one, other)[meet], np.maximum(one, other)[meet], strict=True))
    return pairs


def test_by_default_holes_never_touch():
    assert not any(touching_pairs(frame) for frame in truth_of())


def test_neighbours_touch_and_part_again():
    by_frame = [touching_pairs(frame) for frame in truth_of(touching=1)]
    changes = [
        np.count_nonzero(np.diff([pair in pairs for pairs in by_frame])) for pair in set().union(*by_frame)
    ]
    assert max(changes) >= 4


def test_extensions_touch_the_caps():
    assert {min(pair) for frame in truth_of(extensions=1) for pair in touching_pairs(frame)} == {1, 2}


def test_flicker_changes_edges_from_map_to_map():
    steady, flickering = (np.count_nonzero(np.diff(truth_of(flicker_deg=deg), axis=0)) for deg in (0, 2))
    assert flickering > 1.5 * steady


def test_successors_are_born_near_deaths():
    def births_near_deaths(truth):
        count = 0
        for id in np.unique(truth[truth > 2]):
            first = np.flatnonzero((truth == id).any(axis=(1, 2)))[0]
            near = ndimage.binary_dilation(truth[first] == id, iterations=8)
            count += first > 8 and bool(set(truth[first - 8][near]) - set(truth[min(first + 3, 59)].ravel()))
        return count

    assert births_near_deaths(truth_of(successors=1)) > births_near_deaths(truth_of()) == 0


def test_the_corona_hides_half_of_a_hole_at_60_degrees_and_little_at_the_centre():
    plain, hidden = (simulate_sun(60, view_deg=75, hiding=height).maps["truth"] for height in (0, 0.1))
    days = sun.to_days(plain.time.values)
    earth = np.column_stack([sun.earth_lat(days), sun.earth_lon(days)])
    angles = np.array([view_deg([place], plain.lat.values[:, None], plain.lon.values) for place in earth])

    def share_shown(first_deg, last_deg):
        return (hidden.values > 0)[(plain.values > 2) & (angles > first_deg) & (angles < last_deg)].mean()

    assert share_shown(0, 15) > 0.9
    assert share_shown(55, 65) == pytest.approx(0.5, abs=0.1)
    assert ((hidden == plain) | (hidden == 0)).all()


def test_hiding_needs_an_observer():
    with pytest.raises(ValueError, match="view_deg"):
        simulate_sun(2, hiding=0.1)
