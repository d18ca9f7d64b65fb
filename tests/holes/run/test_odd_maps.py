"""One odd map, or a view that is stated late, must not spoil a catalogue."""

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.run.adding.earth_side import EarthSideOnly
from tests.holes.scenes import assert_same_tables, caps, from_earth, magnetograms, stack, write_each

MAPS = stack([caps((10, 100, 12), (-40, 250, 9), (50, 330, 10))] * 6)
COARSE = MAPS[:1, 5::10, 5::10]


def test_finer_maps_are_not_put_on_the_grid_of_a_coarse_first_one(path):
    with pytest.raises(kt.InputError, match="pixels of 2° would be coarsened to the 20°"):
        kt.track_holes([COARSE, MAPS[1:]], output=path)
    assert not path.exists()
    assert kt.track_holes([COARSE, MAPS[1:]], grid="180x90").labels().shape == MAPS.shape
    kt.track_holes(COARSE, output=path)
    with pytest.raises(kt.InputError, match="--grid 18x9"):
        kt.track_holes(MAPS[1:], output=path)
    assert kt.track_holes(MAPS[1:], output=path, grid="18x9").labels().shape == (6, 9, 18)


@pytest.mark.parametrize("first", [MAPS[:1, ::2, ::2], MAPS[:1, 5::10]], ids=["4°", "few rows"])
def test_lesser_coarsening_is_refused_where_it_would_lose_holes(first):
    with pytest.raises(kt.InputError, match="would be coarsened"):
        kt.track_holes([first, MAPS[1:]])


def test_a_coarse_first_map_takes_its_grid_with_it_when_it_is_removed(path):
    with kt.HoleTracker(path) as tracker:
        tracker.add(COARSE)
        tracker.remove(COARSE.time[0])
        tracker.add(MAPS[1:])
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(MAPS[1:]))


def with_all_hole(frames, maps=MAPS):
    spoilt = maps.copy()
    spoilt[frames] = spoilt[frames] * 0 + 1
    return spoilt


@pytest.mark.parametrize("frames", [[0], [0, 1], [3], [5]])
@pytest.mark.parametrize("maps", [MAPS, from_earth(MAPS)], ids=["whole", "from Earth"])
@pytest.mark.parametrize("in_files", [False, True])
def test_a_map_that_is_all_hole_is_left_out_and_listed(tmp_path, path, frames, maps, in_files):
    given = with_all_hole(frames, maps)
    given = write_each(given, tmp_path / "maps") if in_files else given
    for _ in range(2):
        catalogue = kt.track_holes(given, output=path)
        assert_same_tables(catalogue, kt.track_holes(maps.drop_isel(time=frames)))
        assert catalogue.skipped["reason"].str.contains("is hole").tolist() == [True] * len(frames)


def test_no_map_follows_a_lone_one_that_is_all_hole(path):
    alone = kt.track_holes(with_all_hole([0])[:1], output=path)
    assert alone.regions["area_sr"].sum() == pytest.approx(4 * np.pi)
    with pytest.raises(kt.InputError, match=r"nearly all hole.*holes remove .* 2020-01-01"):
        kt.track_holes(MAPS[1:], output=path)


def test_a_small_window_may_lie_within_a_hole():
    window = stack([caps((0, 100, 12)), caps((0, 100, 60))]).sel(lat=slice(-20, 20), lon=slice(80, 120))
    assert len(kt.track_holes(window)) == 2


RING = stack([caps(*((20 * (-1) ** index, 45 * index, 8) for index in range(8)))] * 24)
ZEROS = from_earth(RING, 65).fillna(0)


def add_daily_until_refused(path, maps, **options):
    for day in range(len(maps)):
        try:
            kt.track_holes(maps[day : day + 1], output=path, **options)
        except EarthSideOnly:
            assert day > 1
            return day
    pytest.fail("it was never refused")


def test_once_zeros_are_found_to_be_the_far_side_the_stored_maps_are_mended(path):
    br = magnetograms(RING)
    day = add_daily_until_refused(path, ZEROS, br=br)
    assert_same_tables(kt.open_catalogue(path), kt.track_holes(ZEROS[:day], br=br, view="earth"))
    kt.track_holes(ZEROS[:-1], br=br, output=path, view="earth")
    daily, direct = kt.track_holes(ZEROS[-1:], br=br, output=path), kt.track_holes(ZEROS, br=br, view="earth")
    assert_same_tables(daily, direct)
    assert_same_tables(kt.retrack(daily), direct)


def test_stating_the_whole_sun_takes_the_mending_back(path):
    add_daily_until_refused(path, ZEROS)
    assert_same_tables(kt.track_holes(ZEROS, output=path, view="whole"), kt.track_holes(ZEROS, view="whole"))


def test_a_view_that_is_stated_late_holds_for_the_maps_before(path):
    kt.track_holes(ZEROS[:1], output=path)
    late = kt.track_holes(ZEROS, output=path, view="earth", view_deg=55)
    assert_same_tables(late, kt.track_holes(ZEROS, view="earth", view_deg=55))


def test_maps_that_did_show_the_far_side_keep_it(path):
    kt.track_holes(stack([RING[0].values, ZEROS[1].values]), output=path)
    observed = kt.track_holes(ZEROS[2:4], output=path, view="earth").observed()
    assert observed.all(("lat", "lon")).values.tolist() == [True, True, False, False]


def test_the_real_case_of_zeros_added_day_by_day(data, path):
    zeros = kt.read_maps(data / "scenes" / "earth-daily.nc", "mask")[:40].load().fillna(0)
    add_daily_until_refused(path, zeros)
    assert not kt.open_catalogue(path).observed().all(("lat", "lon")).any()
    assert_same_tables(kt.track_holes(zeros, output=path, view="earth"), kt.track_holes(zeros, view="earth"))


def test_a_run_says_how_much_of_the_sun_it_saw():
    whole, one_sided = (kt.HoleTracker().add(maps).description for maps in (MAPS, from_earth(MAPS, 60)))
    assert "show the whole Sun" in whole
    assert ("25% of the Sun" in one_sided, "whole Sun" in one_sided) == (True, False)
