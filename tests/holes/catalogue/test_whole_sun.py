"""The remembered Sun, and the table of rotations."""

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.catalogue.remembered import remembered
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.regrid import whole_sun
from tests.holes.scenes import LAT, LON, START, cap, caps, from_earth, stack

FIRST_DAY = sun.to_days(START)
FACING = sun.earth_lon(FIRST_DAY)


def area_of(radius):
    return 2 * np.pi * (1 - np.cos(np.radians(radius)))


def test_the_far_side_is_remembered_and_what_was_never_seen_is_nan():
    hole = cap(10, FACING, 12)
    maps = from_earth(stack([hole] * 30))
    catalogue = kt.track_holes(maps.isel(lat=slice(None, None, -1)), "published")
    for count in (1, 15, 30):
        synoptic = catalogue.synoptic(catalogue.times[count - 1])
        assert synoptic.dims == ("lat", "lon")
        expected = np.where(maps[:count].notnull().any("time"), hole, np.nan)
        np.testing.assert_allclose(synoptic, expected[::-1])
    with pytest.raises(kt.InputError, match="no map up to 2019"):
        catalogue.synoptic("2019")


def test_a_bright_limb_does_not_wipe_out_a_hole():
    frames = [cap(0, FACING, 8) & (day < 5) for day in range(12)]  # Hidden from 66° west.
    synoptic = kt.track_holes(from_earth(stack(frames), 85), "published").synoptic()
    assert synoptic.sel(lat=1, lon=FACING, method="nearest") > 0.95


def test_old_looks_fade_at_any_cadence():
    shares = []
    for step in (1, 1 / 12):
        days = np.arange(0, 20.01, step)
        catalogue = kt.track_holes(stack([cap(0, 100, 10) & (day <= 17) for day in days], days), "published")
        memory = remembered(catalogue, whole_sun(120, 60).grid)
        shares.append(memory.share[30, 33])
        assert (memory.id[30, 33], memory.id[0, 0]) == (1, 0)
        assert memory.weight[0, 0] == pytest.approx(3.3, abs=0.3)
    assert shares == pytest.approx([np.exp(-1)] * 2, abs=0.01)


def test_rotations_add_up_the_sides_of_the_sun():
    holes = caps((0, 100, 15), (-20, 280, 10), (90, 0, 24))
    maps = from_earth(stack([holes] * 70), 75)
    field = (maps.fillna(0) * 0 + np.where(LON < 200, 2.0, -2.0) * (LAT[:, None] < 60)).rename("br")
    catalogue = kt.track_holes(maps, "published", field.assign_attrs(units="G"))
    rotations = catalogue.rotations
    assert rotations["carrington_rotation"].tolist() == [2225, 2226, 2227, 2228]
    row, low_sr = rotations.iloc[1], area_of(15) + area_of(10)
    assert row["low_area_sr"] == pytest.approx(low_sr, rel=0.02)
    assert row["open_flux_mx"] == pytest.approx(2 * low_sr * (sun.RADIUS_KM * 1e5) ** 2, rel=0.02)
    seen = maps[catalogue.frames["carrington_rotation"].to_numpy() // 1 == 2226].notnull().any("time").values
    areas = catalogue.layout.grid.areas_sr()
    assert row["observed_fraction"] == pytest.approx(areas[seen].sum() / 4 / np.pi)
    assert row["area_sr"] == pytest.approx(areas[seen & holes].sum())
    for pole, rows in (("north", LAT > 60), ("south", LAT < -60)):
        seen_sr = (areas * seen)[rows].sum()
        assert row[f"{pole}_polar_seen"] == pytest.approx(seen_sr / 0.8418, rel=1e-3)
        share = (areas * seen * holes)[rows].sum() / seen_sr
        assert row[f"{pole}_polar_area_sr"] == pytest.approx(share * 0.8418, rel=1e-3)


def test_what_a_rotation_did_not_show_is_nan():
    (row,) = kt.track_holes(from_earth(stack([cap(0, FACING, 10)]), 50), "published").rotations.itertuples()
    assert row.north_polar_seen == 0
    assert np.isnan([row.north_polar_area_sr, row.open_flux_mx]).all()


def test_what_the_limb_hides_is_made_up_for():
    """The hole is never nearer to disk centre than 40°, so every map loses some of its pixels."""
    hole, random = cap(45, 100, 10), np.random.default_rng(0)
    days = FIRST_DAY + np.arange(60) / 2 + 18
    weights = [look_weight([[sun.earth_lat(day), sun.earth_lon(day)]], LAT[:, None], LON) for day in days]
    maps = stack([hole & (random.random(hole.shape) < weight) for weight in weights], days - FIRST_DAY)
    catalogue = kt.track_holes(from_earth(maps, 80), "published")
    assert catalogue.totals["area_sr"].max() < 0.75 * area_of(10)
    assert catalogue.rotations["area_sr"].max() == pytest.approx(area_of(10), rel=0.15)
