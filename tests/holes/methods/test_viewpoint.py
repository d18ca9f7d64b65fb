"""What is measured of a hole does not depend on where it stands on the disk."""

import numpy as np
import pytest

import keeptrack as kt
from benchmarks import viewpoint
from keeptrack.holes.simulate import simulate_sun
from keeptrack.holes.sphere import sun
from tests.holes.scenes import START, caps, events_of, from_earth, stack

FACING = float(sun.earth_lon(sun.to_days(START)))


def passage(days_shown, first_west_deg=-66):
    """A hole on the equator crosses the disk at 13° a day, and shows on these days."""
    hole = caps((0, FACING + first_west_deg, 7))
    return from_earth(stack([hole * (day in days_shown) for day in range(12)]), 80)


@pytest.fixture(scope="module")
def figures():
    scenes = [simulate_sun(160, seed=seed, view_deg=75, hiding=0.1, grid=(180, 90)) for seed in (0, 1)]
    return viewpoint.figures(*(viewpoint.cases_of(scene.maps["mask"]) for scene in scenes))


def test_area_over_visible_fraction_is_the_whole_hole(figures):
    assert figures["area cases"] > 100
    assert figures["area"] == pytest.approx(1, abs=0.1)


def test_births_do_not_lean_east_nor_deaths_west(figures):
    assert figures["events"] > 2
    assert figures["lopsided"] <= 0.6


def test_no_large_hole_is_called_dead_and_none_has_strays(figures):
    assert (figures["false deaths"], figures["strays"]) == (0, 0)


def test_a_hole_that_shows_only_near_disk_centre_is_not_born_and_does_not_die():
    assert events_of(kt.track_holes(passage(range(2, 9))), "birth", "death") == []


def test_a_birth_and_a_death_count_where_the_looks_on_both_sides_are_as_good():
    assert events_of(kt.track_holes(passage(range(4, 12))), "birth") == [(4, "birth", 1, 0)]
    assert events_of(kt.track_holes(passage(range(5))), "death") == [(5, "death", 1, 0)]


def test_a_stated_observer_counts_though_nothing_is_unobserved():
    maps = stack([caps((0, 100, 8))])
    fractions = [
        kt.track_holes(maps.assign_coords(observer_lat=("time", [0.0]), observer_lon=("time", [lon])))
        .regions["visible_fraction"]
        .item()
        for lon in (100.0, 157.5)
    ]
    np.testing.assert_allclose(fractions, [1, 0.5], atol=0.02)


def test_days_near_the_limb_age_a_hole_less():
    hole = caps((0, 100, 8))
    maps = stack([hole] + [caps()] * 10 + [hole]).assign_coords(observer_lat=("time", np.zeros(12)))
    runs = (maps.assign_coords(observer_lon=("time", np.full(12, lon))) for lon in (100.0, 160.0))
    assert [len(kt.track_holes(run).tracks) for run in runs] == [2, 1]
