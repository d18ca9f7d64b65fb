"""Catalogues that a release stored. Every later release must open them whole, and carry on from them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import keeptrack as kt
from tests.holes.scenes import LON, caps, events_of, ids_by_frame, stack

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED_MAPS = 8


def scene():
    """What was tracked: a hole that splits, one that is born, and one that is hidden in the last two maps."""
    first, then = caps((0, 110, 26), (40, 330, 9)), caps((0, 100, 14), (0, 132, 8), (40, 330, 9), (-50, 0, 8))
    frames = [first] * 2 + [then] * 4 + [np.where((LON > 300) & (LON < 345), np.nan, then)] * 2 + [then]
    maps = stack(np.array(frames, float))
    return maps, (maps * 0 + 2).fillna(2).rename("br").assign_attrs(units="G")


EXPECTED = {
    "persistent": (
        [[1, 2]] * 2 + [[1, 1, 2, 3]] * 3 + [[1, 2, 3, 4]] + [[1, 3, 4]] * 2,
        [(2, "split", 1, 4), (2, "birth", 3, 0), (6, "hidden", 2, 0)],
    ),
    "published": (
        [[1, 2]] * 2 + [[1, 1, 2, 3]] * 4 + [[1, 1, 3]] * 2,
        [(2, "birth", 3, 0), (6, "death", 2, 0)],
    ),
}


@pytest.mark.parametrize("method", EXPECTED)
def test_format_1(method, tmp_path):
    path = shutil.copy(FIXTURES / f"{method}-format-1.sqlite", tmp_path)
    catalogue, (maps, br) = kt.open_catalogue(path), scene()
    assert (catalogue.method, catalogue.version, catalogue.settings.window_days) == (method, "0.1.0", 6)
    assert (ids_by_frame(catalogue), events_of(catalogue)) == EXPECTED[method]
    np.testing.assert_array_equal(catalogue.times, maps.time[:STORED_MAPS])
    np.testing.assert_array_equal(catalogue.labels() > 0, maps[:STORED_MAPS] == 1)
    np.testing.assert_array_equal(catalogue.observed(), maps[:STORED_MAPS].notnull())
    np.testing.assert_allclose(catalogue.regions["mean_field_g"], 2)
    assert catalogue.regions["area_sr"][0] == pytest.approx(
        2 * np.pi * (1 - np.cos(np.radians(26))), rel=0.02
    )
    assert catalogue.lineage(0, 2) == [0, 2]
    assert catalogue.explain(1, catalogue.times[1])[0].candidates["overlap"][0] == pytest.approx(1)

    carried_on = kt.track_holes(maps, method, br, path)
    assert ids_by_frame(carried_on)[-1] == EXPECTED[method][0][5]
