import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import area_average, nearest, whole_sun


@st.composite
def layouts(draw):
    rows, columns, left = draw(st.integers(3, 12)), draw(st.integers(3, 16)), draw(st.integers(-400, 400))
    heights = np.linspace(-1, 1, rows)[:: draw(st.sampled_from([1, -1]))]
    lat = np.degrees(np.arcsin(heights)) if draw(st.booleans()) else 90 * heights
    return Layout(lat, left + np.arange(columns) * draw(st.sampled_from([360, 150])) / columns)


def overlaps(edges, new_edges):
    return np.clip(
        np.minimum.outer(new_edges[1:], edges[1:]) - np.maximum.outer(new_edges[:-1], edges[:-1]), 0, None
    )


@given(layouts(), layouts(), st.floats(0, 360))
def test_area_average_equals_the_sum_over_all_pairs_of_cells(source, target, shift):
    source, target, random = source.grid, target.grid, np.random.default_rng(0)
    values = np.where(random.random(source.shape) < 0.2, np.nan, random.normal(size=source.shape))
    rows = overlaps(*(np.sin(np.radians(grid.lat_edges)) for grid in (source, target)))
    columns = sum(
        overlaps(source.lon_edges + shift + turn, target.lon_edges) for turn in (-720, -360, 0, 360)
    )
    total, area = (
        rows @ part @ np.radians(columns).T for part in (np.nan_to_num(values), np.isfinite(values))
    )
    found, share = area_average(values, source, target, shift), area / target.areas_sr()
    np.testing.assert_allclose(found[share > 0.501], total[share > 0.501] / area[share > 0.501], atol=1e-9)
    assert np.isnan(found[share < 0.499]).all()


@given(layouts())
def test_nearest_onto_the_same_cells_in_another_order_only_reorders(layout):
    values = np.random.default_rng(0).random((2, len(layout.lat), len(layout.lon)))
    other = Layout(layout.lat[::-1], np.roll(layout.lon, 2) - 360)
    np.testing.assert_array_equal(nearest(values, layout, other), np.roll(values[:, ::-1], 2, axis=2))


def test_a_shift_of_half_a_cell_loses_no_column():
    layout, values = whole_sun(700, 2), np.tile(np.arange(700.0), (2, 1))
    assert len(np.unique(nearest(values, layout, layout, shift_deg=180 / 700))) == 700
