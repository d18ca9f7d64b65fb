"""Who saw each map."""

import numpy as np
from sunpy.coordinates import sun

import keeptrack as kt
from keeptrack.holes.readers import ReadSettings, open_series
from tests.holes.readers import builders as b

EARTH = sun.B0(b.TIME).deg, sun.L0(b.TIME).deg


def observers(maps, **settings):
    batches = open_series(maps, ReadSettings(**settings)).batches()
    return [batch.observers(frame) for batch in batches for frame in range(len(batch.times))]


def test_a_plain_map_has_no_observer():
    assert [places.shape for places in observers(b.cube())] == [(0, 2)] * 3


def test_each_view_of_a_combined_map_has_its_own(tmp_path):
    (places,) = observers([b.aia(tmp_path / "a.fits"), b.euvi(tmp_path / "b.fits", HGLN_OBS=90.0)])
    np.testing.assert_allclose(places, [EARTH, (-6.8, EARTH[1] + 90)], atol=0.05)


def test_a_stated_observer_comes_before_earth():
    maps = b.cube().assign_coords(
        observer_lon=("time", [np.nan, -20, 30]), observer_lat=("time", [np.nan, 1, 2])
    )
    assert [places.tolist() for places in observers(maps)] == [[], [[1, 340]], [[2, 30]]]
    np.testing.assert_allclose(observers(maps, view="earth"), [[EARTH], [[1, 340]], [[2, 30]]], atol=0.05)


def test_a_combined_map_keeps_its_observers_as_an_array_and_in_a_file(tmp_path):
    paths = [b.aia(tmp_path / "a.fits"), b.euvi(tmp_path / "b.fits", HGLN_OBS=90.0)]
    paths.append(b.aia(tmp_path / "alone.fits", **{"DATE-OBS": "2011-02-15T09:00"}))
    maps, masks = kt.read_maps(paths), kt.detect_holes(paths)
    expected = [places.tolist() for places in observers(paths)]
    assert list(map(len, expected)) == [2, 1]
    for given in (maps, masks, b.netcdf(tmp_path / "masks.nc", masks)):
        assert [places.tolist() for places in observers(given)] == expected
