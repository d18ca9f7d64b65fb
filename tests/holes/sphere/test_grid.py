import numpy as np
import pytest

from keeptrack import InputError
from keeptrack.holes.sphere.grid import Layout

LATITUDES = {
    "centres": np.arange(-89.0, 90, 2),
    "nodes on the poles": np.linspace(-90, 90, 61),
    "sine centres": np.degrees(np.arcsin(np.linspace(-0.99, 0.99, 100))),
    "sine nodes, in single precision": np.degrees(np.arcsin(np.linspace(1, -1, 160))).astype("f4"),
    "Gaussian": np.degrees(np.arcsin(np.polynomial.legendre.leggauss(48)[0])),
    "neither": 90 * np.sin(np.linspace(-1.5, 1.5, 50)),
}
LONGITUDES = {
    "centres": np.arange(1.0, 360, 2),
    "seam repeated": np.linspace(0, 360, 400),
    "signed, seam repeated, descending": np.linspace(180, -180, 73),
    "uneven": np.arange(0, 360, 5.0) + np.sin(np.arange(72)),
}


@pytest.mark.parametrize("lat", LATITUDES.values(), ids=LATITUDES)
@pytest.mark.parametrize("lon", LONGITUDES.values(), ids=LONGITUDES)
def test_a_whole_sphere_has_four_pi_and_maps_come_back_as_given(lat, lon):
    layout = Layout(lat, lon)
    assert layout.grid.areas_sr().sum() == pytest.approx(4 * np.pi, rel=1e-12)
    values = lat[:, None] + np.cos(np.radians(lon)) + 2 * np.sin(np.radians(lon))
    np.testing.assert_allclose(layout.from_grid(layout.to_grid(values)), values, atol=1e-9)


def test_rows_even_in_sine_have_equal_areas():
    areas = Layout(LATITUDES["sine centres"], LONGITUDES["centres"]).grid.areas_sr()
    np.testing.assert_allclose(areas, 4 * np.pi / areas.size)


@pytest.mark.parametrize("west", [10, -30, 300, 0])
def test_part_of_the_sphere_keeps_its_own_area(west):
    layout = Layout(np.arange(0.5, 30), west + np.arange(0.5, 60))
    seen = ~np.isnan(layout.to_grid(np.ones((30, 60))))
    assert layout.grid.areas_sr()[seen].sum() == pytest.approx(0.5 * np.pi / 3)


@pytest.mark.parametrize(
    ("lat", "lon", "cause"),
    [
        ([0, 100], [0, 1], "colatitude"),
        ([1, 1], [0, 1], "same"),
        ([0, np.nan], [0, 1], "number"),
        ([0], [0, 1], "two"),
    ],
)
def test_impossible_coordinates_are_refused(lat, lon, cause):
    with pytest.raises(InputError, match=cause):
        Layout(np.array(lat), np.array(lon))
