"""What every method must do."""

from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import keeptrack as kt
from keeptrack.holes.methods.registry import METHODS
from tests.holes.scenes import (
    LAT,
    LON,
    TABLES,
    assert_same_tables,
    cap,
    caps,
    ids_by_frame,
    restless,
    stack,
    write_each,
)

HOLE, EMPTY = caps((10, 100, 12)), caps()


@pytest.fixture(params=METHODS, scope="module")
def track(request):
    return partial(kt.track_holes, method=request.param)


@pytest.mark.parametrize("pattern", ["-hh", "hh-", "h---h", "---", "-", "h"])
def test_time_passes_through_empty_maps(track, pattern):
    catalogue = track(stack([HOLE if mark == "h" else EMPTY for mark in pattern]))
    assert ids_by_frame(catalogue) == [[1] if mark == "h" else [] for mark in pattern]
    assert len(catalogue.tracks) == ("h" in pattern)
    full = track(stack([HOLE, HOLE, EMPTY]))
    assert all(list(getattr(catalogue, name)) == list(getattr(full, name)) for name in TABLES)
    assert catalogue.labels().shape == (len(pattern), 90, 180)
    assert "holes" in catalogue._repr_html_()


def test_memory_is_in_days_not_in_maps(track):
    frames = [HOLE, *[EMPTY] * 20, HOLE]
    assert ids_by_frame(track(stack(frames, np.arange(22) / 12)))[-1] == [1]
    assert ids_by_frame(track(stack(frames, np.arange(22))))[-1] == [2]


def test_a_hole_drifts_over_the_seam_as_one(track):
    catalogue = track(stack([caps((20, 340 + 3 * day, 10)) for day in range(14)]))
    assert ids_by_frame(catalogue) == [[1]] * 14
    np.testing.assert_allclose(
        np.unwrap(catalogue.regions["lon"], period=360), 340 + 3 * np.arange(14), atol=0.5
    )


@settings(max_examples=10)
@given(
    st.integers(0, 1000), st.integers(0, 179), st.sampled_from([0, -180, 720]), st.booleans(), st.booleans()
)
def test_the_order_of_pixels_changes_nothing(track, seed, roll, west, flip, repeat_seam):
    maps = restless(seed, 6)
    other = maps.roll(lon=roll, roll_coords=True)
    other = other.assign_coords(lon=(other.lon - west) % 360 + west)
    if repeat_seam:
        other = other.sortby("lon").isel(lon=[*range(180), 0])
        other = other.assign_coords(lon=other.lon + 360 * (np.arange(181) == 180))
    other = other[::-1, ::-1, ::-1].transpose("lon", "time", "lat") if flip else other
    plain, moved = track(maps), track(other)
    assert_same_tables(plain, moved)

    labels = moved.labels()
    assert labels.dims == other.dims
    assert all(np.array_equal(labels[name], other[name]) for name in other.dims)
    expected = plain.labels().sel(time=other.time, lat=other.lat, lon=(other.lon % 360).values)
    np.testing.assert_array_equal(labels, expected.transpose(*other.dims))


@settings(max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(6)))
def test_the_order_of_files_changes_nothing(track, tmp_path, order):
    maps = restless(0, 6)
    paths = write_each(maps, tmp_path)
    assert_same_tables(track([paths[index] for index in order]), track(maps))


def test_part_of_the_sphere_does_not_wrap(track):
    lats, lons = LAT[30:60], np.arange(-39.0, 40, 2)
    pixels = cap(0, -38, 8, lats, lons) | cap(0, 38, 8, lats, lons) | cap(0, 0, 8, lats, lons)
    regions = track(stack([pixels] * 2, lats=lats, lons=lons)).regions
    assert regions["id"].tolist() == [1, 2, 3] * 2
    assert regions.sort_values("area_sr")["cut"].tolist() == [True] * 4 + [False] * 2


def test_an_uneven_grid_follows_a_moving_hole(track):
    lats, lons = 90 * np.sin(np.linspace(-1.5, 1.5, 150)), LON + 10 * np.sin(np.radians(LON))
    maps = stack([cap(30, 350 + 2 * day, 10, lats, lons) for day in range(12)], lats=lats, lons=lons)
    assert ids_by_frame(track(maps)) == [[1]] * 12


def test_thousands_of_close_regions_keep_their_ids(track):
    dots = EMPTY.copy()
    dots[5:85:2, ::3] = True
    catalogue = track(stack([dots] * 3), min_area_sr=0, group_deg=0, widen_lon_deg=0, widen_sine_lat=0)
    assert ids_by_frame(catalogue) == [list(range(1, 2401))] * 3


def test_exact_ties_fall_the_same_way_every_time(track):
    apart, joined = caps((0, 80, 8), (0, 120, 8)), caps((0, 100, 25))
    maps = stack([apart] * 2 + [joined] * 20 + [apart] * 6)
    assert_same_tables(track(maps), track(maps.copy()))
    assert len(ids_by_frame(track(maps))[21]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_tables_agree_with_each_other(track, seed):
    catalogue = track(restless(seed, 25))
    regions, links = catalogue.regions, catalogue.links
    assert regions["region"].tolist() == list(range(len(regions)))
    assert catalogue.tracks["id"].tolist() == list(range(1, regions["id"].max() + 1))
    assert (regions["frame"][links["source"]].values < regions["frame"][links["target"]].values).all()
    later = regions[regions["frame"] > regions.groupby("id")["frame"].transform("min")]
    assert later["region"].isin(links["target"]).all()
    labels, areas = catalogue.labels().values, catalogue.layout.grid.areas_sr()
    for row in catalogue.history.itertuples():
        assert areas[labels[row.frame] == row.id].sum() == pytest.approx(row.area_sr)
    assert set(catalogue.events["id"]) | set(catalogue.events["other_id"].dropna()) <= set(regions["id"])


@pytest.mark.parametrize("seed", range(3))
def test_later_maps_change_no_id_and_no_settled_event(track, seed):
    maps = restless(seed, 25)
    whole, early = track(maps), track(maps[:15])
    assert early.regions.equals(whole.regions[: len(early.regions)])
    settled = early.events[~early.events["provisional"]]
    assert len(settled.merge(whole.events)) == len(settled) > 0
