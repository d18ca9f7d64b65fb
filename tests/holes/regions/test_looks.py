import numpy as np
import pytest

from keeptrack.holes.regions.looks import WHOLE_SUN, look_weight, view_deg, viewpoints
from keeptrack.holes.sphere.grid import Layout
from tests.holes.scenes import LAT, LON, cap, caps, runs_of

GRID = Layout(LAT, LON).grid


@pytest.mark.parametrize(("lat", "lon", "radius"), [(7, 100, 75), (-5, 359, 60), (0, 10, 90)])
def test_the_middle_of_a_one_sided_view_is_its_observer(lat, lon, radius):
    found = viewpoints(WHOLE_SUN, runs_of(~cap(lat, lon, radius)), GRID)
    assert view_deg(found, lat, lon) < 0.3


@pytest.mark.parametrize("unseen", [caps(), ~caps(), caps((90, 0, 70), (-90, 0, 70)), caps((0, 50, 60))])
def test_other_maps_have_no_observer(unseen):
    assert viewpoints(WHOLE_SUN, runs_of(unseen), GRID).shape == (0, 2)


def test_stated_observers_win():
    stated = np.array([[3.0, 200.0]])
    assert np.array_equal(viewpoints(stated, runs_of(~cap(0, 0, 70)), GRID), stated)


def test_the_nearest_observer_counts():
    two = np.array([[0.0, 0.0], [0.0, 180.0]])
    np.testing.assert_allclose(view_deg(two, 0, [20, 120, 350]), [20, 60, 10])
    np.testing.assert_allclose(look_weight(two, 0, [20, 57.5, 90, 170]), [1, 0.5, 0, 1])


def test_without_an_observer_every_place_weighs_in_full():
    assert np.array_equal(look_weight(WHOLE_SUN, LAT[:, None], LON), np.ones(GRID.shape))
    assert np.isnan(view_deg(WHOLE_SUN, 0, 0))
