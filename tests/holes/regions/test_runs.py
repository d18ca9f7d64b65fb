"""Pixels to runs, to regions, to bytes and back, against bitmaps."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import keeptrack as kt
from keeptrack.holes.regions.codec import decode
from keeptrack.holes.sphere.grid import Layout
from tests.holes import oracle
from tests.holes.scenes import stack


@st.composite
def layouts(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = draw(st.integers(2, 70)), draw(st.integers(4, 300))
    lat = draw(st.sampled_from([np.linspace(-90, 90, rows), np.degrees(np.arcsin(np.linspace(1, -1, rows)))]))
    jitter = draw(st.sampled_from([0, 0.2])) * random.uniform(-1, 1, columns)
    lon = (
        draw(st.floats(-360, 360))
        + (np.arange(columns) + jitter) * draw(st.sampled_from([360, 340, 90])) / columns
    )
    return Layout(lat, lon), random


@given(
    layouts(), st.sampled_from([0.002, 0.02, 0.3]), st.sampled_from([0, 5.4, 20]), st.sampled_from([0, 0.05])
)
def test_grouping_agrees_with_widened_bitmaps(drawn, density, along_deg, across):
    layout, random = drawn
    holes = random.random((len(layout.lat), len(layout.lon))) < density
    maps = stack([holes], lats=layout.lat, lons=layout.lon)
    found = (
        kt.track_holes(maps, "published", widen_lon_deg=along_deg, widen_sine_lat=across).labels().values[0]
    )
    expected = np.zeros(layout.grid.shape, int)
    for id, pixels in enumerate(oracle.group(layout.to_grid(holes) == 1, layout.grid, along_deg, across), 1):
        expected[pixels] = id
    np.testing.assert_array_equal(found, layout.from_grid(expected))


@given(layouts(), st.sampled_from([0, 0.01, 0.5, 1]))
def test_every_pixel_survives_the_catalogue(drawn, density):
    layout, random = drawn
    shape = (3, len(layout.lat), len(layout.lon))
    values = np.where(random.random(shape) < density / 3, np.nan, random.random(shape) < density)
    catalogue = kt.track_holes(stack(values, lats=layout.lat, lons=layout.lon), min_area_sr=0)
    np.testing.assert_array_equal(catalogue.labels() > 0, values == 1)
    np.testing.assert_array_equal(catalogue.observed(), ~np.isnan(values))


@given(st.binary(max_size=60))
def test_damaged_bytes_never_give_runs_off_the_map(stream):
    runs, starts = decode(np.frombuffer(stream, np.uint8), 50, 100)
    assert starts[-1] == len(runs)
    assert ((runs[:, 0] < 50) & (runs[:, 1] >= 0) & (runs[:, 1] < runs[:, 2]) & (runs[:, 2] <= 100)).all()
