"""Outlines as coordinates, and labels on other maps."""

import astropy.units as u
import numpy as np
import pytest
import sunpy.map
import xarray as xr
from astropy.coordinates import SkyCoord
from sunpy.coordinates import frames

import keeptrack as kt
from keeptrack.holes.sphere import sun
from tests.holes.scenes import START, caps, stack

FACING = float(sun.earth_lon(sun.to_days(START)))
DATE = "2020-01-01T01:00"


@pytest.fixture(scope="module")
def catalogue():
    near, far = (-20, FACING + 30, 12), (25, FACING + 180, 15)
    return kt.track_holes(stack([caps(near, far), caps(near)]))


def test_an_outline_rings_its_hole(catalogue):
    (ring,) = catalogue.outline(1, "2020-01-01")
    assert ring.frame.name == "heliographic_carrington"
    assert ring.obstime.isot.startswith("2020-01-01T00:00")
    centre = SkyCoord(
        (FACING + 30) * u.deg, -20 * u.deg, sun.RADIUS_KM * u.km, frame=ring.frame.replicate_without_data()
    )
    np.testing.assert_allclose(ring.separation(centre).deg, 12, atol=1.5)
    with pytest.raises(kt.InputError, match=r"not in the map for 2020-01-02.*2020-01-01"):
        catalogue.outline(2, "2020-01-02")


def test_labels_on_a_rolled_disk_leave_out_the_far_side(catalogue):
    centre = SkyCoord(
        0 * u.arcsec, 0 * u.arcsec, obstime=DATE, observer="earth", frame=frames.Helioprojective
    )
    scale, roll = [20, 20] * u.arcsec / u.pix, 30 * u.deg
    header = sunpy.map.make_fitswcs_header((110, 120), centre, scale=scale, rotation_angle=roll)
    image = sunpy.map.Map(np.ones((110, 120)), header)
    labels = catalogue.labels(like=image)
    assert np.unique(labels.data).tolist() == [0, 1]
    rows, columns = np.nonzero(labels.data)
    middle = labels.pixel_to_world(columns.mean() * u.pix, rows.mean() * u.pix).heliographic_stonyhurst
    assert (middle.lon.deg, middle.lat.deg) == pytest.approx((30, -20), abs=1.5)


@pytest.mark.parametrize(("frame", "offset"), [("carrington", 0), ("stonyhurst", FACING)])
def test_labels_on_a_heliographic_map(catalogue, frame, offset):
    header = sunpy.map.make_heliographic_header(
        DATE, sunpy.coordinates.get_earth(DATE), (45, 90), frame=frame
    )
    labels = catalogue.labels(like=sunpy.map.Map(np.ones((45, 90)), header))
    rows, columns = np.nonzero(labels.data == 1)
    middle = labels.pixel_to_world(columns.mean() * u.pix, rows.mean() * u.pix)
    assert (middle.lon.deg + offset) % 360 == pytest.approx(FACING + 30, abs=2)
    assert labels.data.max() == 2


def test_labels_on_another_grid(catalogue):
    lat, lon = np.arange(61.0, -62, -4), np.arange(-179.0, 180, 6)
    labels = catalogue.labels(
        like=xr.DataArray(np.zeros((len(lat), len(lon))), {"latitude": lat, "longitude": lon})
    )
    np.testing.assert_array_equal(labels, catalogue.labels().sel(lat=lat, lon=lon % 360))
    assert catalogue.labels(time="2020-01-02").equals(catalogue.labels()[1])
    with pytest.raises(kt.InputError, match="no map near 2021"):
        catalogue.labels(time="2021-01-01")
    with pytest.raises(kt.InputError, match="DataArray with latitudes"):
        catalogue.labels(like=np.zeros((3, 4)))
