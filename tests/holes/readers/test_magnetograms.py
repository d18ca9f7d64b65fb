import numpy as np
import pytest
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import ReadSettings
from tests.holes.readers import builders as b

MASKS = b.cube(3)


def batch_with(br, masks=MASKS, **settings):
    return next(b.with_magnetograms(masks, ReadSettings(**settings), br=br).batches())


def uniform(value, **attrs):
    return xr.full_like(b.cube(1, b.sine_rows(37), np.linspace(-180, 180, 51)), value, float).assign_attrs(
        attrs
    )


def test_each_map_gets_the_nearest_within_the_limit(tmp_path):
    minutes = {"early": -20, "late": 70}
    for name, offset in minutes.items():
        field = uniform(offset)
        b.netcdf(tmp_path / f"{name}.nc", field.assign_coords(time=field.time + np.timedelta64(offset, "m")))
    batch = batch_with(tmp_path, br_max_hours=0.5)
    early, late, none = batch.magnetograms
    assert early == (str(tmp_path / "early.nc"), np.datetime64("2011-02-15T06:10"))
    assert (late[0], none) == (str(tmp_path / "late.nc"), None)
    fields = batch.load().fields
    np.testing.assert_allclose(fields[:2], np.broadcast_to([[[-20]], [[70]]], (2, 90, 180)))
    assert fields[2] is None


@pytest.mark.parametrize(("units", "gauss"), [("Mx/cm^2", 1), ("T", 1e4), ("µT", 0.01), ("", 1)])
def test_fields_come_in_gauss(units, gauss):
    np.testing.assert_allclose(batch_with(uniform(3, units=units)).load().fields[0], 3 * gauss)


def test_fields_are_in_the_grids_order_whatever_the_layout(tmp_path):
    masks = b.cube(1, b.LAT[::-1], np.arange(-180.0, 181, 2))
    batch = batch_with(b.write_fits(tmp_path / "hmi.fits", *b.jsoc_map()), masks)
    grid = batch.layout.grid
    assert b.mismatch(xr.DataArray(batch.load().fields[0] / 5, {"lat": grid.lat, "lon": grid.lon})) < 0.1


def test_unobserved_poles_stay_unobserved():
    field = MASKS[:1].astype(float).where(abs(MASKS.lat) < 70)
    np.testing.assert_array_equal(np.isnan(batch_with(field).load().fields[0]), field[0].isnull())


def test_a_full_disk_magnetogram_is_made_radial(tmp_path):
    header = b.disk_header(384, TELESCOP="SDO/HMI", BUNIT="Gauss")
    path = b.write_fits(tmp_path / "los.fits", 10 * b.surface_under(header)[2], header)
    field = batch_with(path, limb_margin_deg=25).load().fields[0]
    assert 0.2 < np.isfinite(field).mean() < 0.4
    np.testing.assert_allclose(field[np.isfinite(field)], 10, rtol=0.04)


def test_one_file_can_give_both_mask_and_field(tmp_path):
    both = xr.Dataset({"mask": MASKS, "Br": MASKS * 0 + 4.0})
    np.testing.assert_allclose(batch_with(both, both, variable="mask").load().fields, 4)
    cube = b.wsa(tmp_path / "wsa.fits")
    np.testing.assert_allclose(batch_with(cube, cube).load().fields, -7)


def test_what_is_no_radial_field_is_refused(tmp_path):
    values, header = b.jsoc_map()
    chart = b.write_fits(tmp_path / "ml.fits", values, header | {"CONTENT": "Synoptic Chart Of Ml Field"})
    for br, cause in (
        (chart, "line-of-sight"),
        (uniform(1, long_name="Line-of-sight field"), "line-of-sight"),
        (uniform(1, units="km/s"), "not those of a magnetic field"),
        (b.aia(tmp_path / "aia.fits"), "holds brightness"),
    ):
        with pytest.raises(InputError, match=cause):
            batch_with(br)
