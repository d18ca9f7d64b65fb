import numpy as np
import pytest
import shapely
from scipy.spatial import ConvexHull

import keeptrack as kt
from keeptrack.holes.sphere import sun
from tests.holes.oracle import unit_vectors
from tests.holes.scenes import LAT, LON, cap, caps, restless, stack

FINE_LON = np.arange(0.25, 360, 0.5)
FINE_LATS = {"even": np.arange(-89.75, 90, 0.5), "sine": np.degrees(np.arcsin(np.linspace(-1, 1, 2001)))}


def only_region(pixels, lats=LAT, lons=LON, **settings):
    (region,) = kt.track_holes(stack([pixels], lats=lats, lons=lons), **settings).regions.itertuples()
    return region


@pytest.mark.parametrize("lats", FINE_LATS.values(), ids=FINE_LATS)
@pytest.mark.parametrize(("lat", "lon"), [(90, 0), (-90, 0), (0, 0), (35, 359), (-50, 140), (80, 200)])
def test_caps_match_the_closed_form(lats, lat, lon):
    region = only_region(cap(lat, lon, 20, lats, FINE_LON), lats, FINE_LON)
    assert region.area_sr == pytest.approx(2 * np.pi * (1 - np.cos(np.radians(20))), rel=0.01)
    assert region.area_km2 == pytest.approx(region.area_sr * 695_700**2)
    assert cap(lat, lon, 0.1, np.array([region.lat]), np.array([region.lon])).all()
    assert region.elongation == pytest.approx(1, abs=0.02)


def test_a_region_that_rings_a_pole_has_no_hull():
    catalogue = kt.track_holes(stack([cap(85, 100, 20)]))
    (region,) = catalogue.regions.itertuples()
    assert (region.lon_start, region.lon_end, region.lon_width_deg, region.lat_max) == (0, 360, 360, 90)
    assert np.isnan([region.hull_area_deg2, region.box_length_deg]).all()
    assert len(catalogue.hull(0)) == 0


def test_the_box_of_a_region_on_the_seam_lies_on_the_seam():
    region = only_region((np.abs(LAT - 10)[:, None] < 4) & ((LON < 10) | (LON > 340)))
    assert (region.lon_start, region.lon_end, region.lat_min, region.lat_max) == pytest.approx(
        (340, 10, 6, 14)
    )
    assert (region.box_lon, region.box_length_deg, region.box_width_deg) == pytest.approx((355, 30, 8))
    assert (region.lon, region.hull_area_deg2) == pytest.approx((355, 240))


@pytest.mark.parametrize("tilt", [-60, 0, 30])
def test_an_ellipse_gives_its_tilt_and_elongation(tilt):
    lats, (cos, sin) = FINE_LATS["even"], (np.cos(np.radians(tilt)), np.sin(np.radians(tilt)))
    x, y = FINE_LON - 180, lats[:, None]
    region = only_region(np.hypot((x * cos + y * sin) / 12, (y * cos - x * sin) / 4) < 1, lats, FINE_LON)
    assert region.tilt_deg == pytest.approx(tilt, abs=1)
    assert region.box_angle_deg == pytest.approx(tilt, abs=5)
    assert region.elongation == pytest.approx(3, rel=0.03)


@pytest.mark.parametrize("place", [np.s_[45, 3], np.s_[-1, 0], np.s_[40:60, 7], np.s_[45, 5:40]])
def test_single_pixels_and_lines_have_finite_features(place):
    pixels = caps()
    pixels[place] = True
    region = only_region(pixels, min_area_sr=0)
    shape = [
        region.lat,
        region.lon,
        region.tilt_deg,
        region.elongation,
        region.hull_area_deg2,
        region.box_width_deg,
    ]
    assert np.isfinite(shape).all()
    assert region.hull_area_deg2 == pytest.approx(4 * pixels.sum())


@pytest.mark.parametrize("seed", range(3))
def test_ragged_regions_agree_with_plain_geometry(seed):
    catalogue = kt.track_holes(restless(seed, 1), "published")
    grid, labels = catalogue.layout.grid, catalogue.labels().values[0]
    for region in catalogue.regions.query("lon_width_deg < 360").itertuples():
        pixels = labels == region.id
        rows, columns = np.nonzero(pixels)
        lon = (grid.lon[columns] - region.lon_start) % 360 + region.lon_start
        corners = np.concatenate(
            [np.column_stack([lon + x, grid.lat[rows] + y]) for x in (-1, 1) for y in (-1, 1)]
        )
        assert region.lon_width_deg == pytest.approx(np.ptp(corners[:, 0]))
        assert region.hull_area_deg2 == pytest.approx(ConvexHull(corners).volume)
        assert shapely.Polygon(catalogue.hull(region.region)).equals(shapely.MultiPoint(corners).convex_hull)
        least = shapely.minimum_rotated_rectangle(shapely.MultiPoint(corners))
        assert region.box_length_deg * region.box_width_deg == pytest.approx(least.area)

        areas, vectors = grid.areas_sr()[pixels], unit_vectors(grid)[pixels]
        lat, lon = np.radians([region.lat, region.lon])
        east, north = (
            [-np.sin(lon), np.cos(lon), 0],
            [-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)],
        )
        plane = vectors @ np.array([east, north]).T
        np.testing.assert_allclose(areas @ plane, 0, atol=1e-12)
        own = (
            np.radians(2) ** 2
            / 12
            * np.diag([np.average(np.cos(np.radians(grid.lat[rows])) ** 2, weights=areas), 1])
        )
        small, large = np.linalg.eigvalsh(np.cov(plane.T, aweights=areas, bias=True) + own)
        assert region.elongation == pytest.approx(np.sqrt(large / small), rel=1e-3)


def test_a_uniform_field_gives_the_closed_form_over_its_observed_part():
    field = np.where(LAT[:, None] > 80, np.nan, np.full((90, 180), -5.0))
    br = stack([field]).rename("br").assign_attrs(units="G")
    low, polar = kt.track_holes(stack([caps((0, 0, 20), (90, 0, 20))]), br=br).regions.itertuples()
    cm2 = (sun.RADIUS_KM * 1e5) ** 2
    assert (low.net_flux_mx, low.unsigned_flux_mx) == pytest.approx(
        (-5 * low.area_sr * cm2, 5 * low.area_sr * cm2)
    )
    assert (low.polarity, low.field_fraction) == (-1, pytest.approx(1))
    seen_sr = 2 * np.pi * (np.sin(np.radians(80)) - np.sin(np.radians(70)))
    assert (polar.net_flux_mx, polar.mean_field_g) == pytest.approx((-5 * seen_sr * cm2, -5))
    assert polar.field_fraction == pytest.approx(seen_sr / polar.area_sr)
