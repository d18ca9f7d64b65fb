"""The benchmarks' scores agree with the definitions that come with the sample data."""

import runpy

import numpy as np
import pytest

import keeptrack as kt
from benchmarks import identity_scores, viewpoint
from keeptrack.holes.simulate import LIFELIKE, simulate_sun


@pytest.fixture(scope="module")
def maps():
    return simulate_sun(90, seed=3, view_deg=75, hiding=0.1, grid=(180, 90), **LIFELIKE).maps["mask"]


def test_the_scores_of_identity(data, maps):
    reference = runpy.run_path(str(data.parent / "scores" / "holes.py"))
    ids = kt.track_holes(maps, "published", min_area_sr=0.02, window_days=32).labels().values
    ids = np.where(np.arange(len(ids))[:, None, None] % 7, ids, np.minimum(ids, 3))  # Some switch and sprawl.
    for name in ("switched", "lost", "sprawl", "labelled"):
        figure = getattr(identity_scores, name)(maps, ids)
        assert 0 < figure < 1
        assert figure == pytest.approx(reference[name](maps, ids))
    boxes = {"a": (-40, 0, 300, 420), "b": (0, 40, 90, 200, "2015-01-10", "2015-02-20")}
    assert identity_scores.identity(maps, ids, boxes) == pytest.approx(
        reference["identity"](maps, ids, boxes)
    )

    whole = maps[:4].fillna(0).assign_coords(earth_lon=("time", [10.0, 0.0, 350.0, 340.0]))
    own, theirs = identity_scores.views_of_a_month(whole, whole), reference["views"](whole, whole)
    assert all(a.equals(b) for name in theirs for a, b in zip(own[name], theirs[name], strict=True))


def test_the_scores_of_viewpoint(data, maps):
    reference = runpy.run_path(str(data.parent / "scores" / "viewpoint.py"))
    settings = {"method": "published", "widen_lon_deg": 14}  # It has faults of every kind to count.
    catalogue, dead = reference["daily_run"](maps, **settings)
    rows, cases = reference["sightings"](catalogue), viewpoint.cases_of(maps, **settings)
    births, deaths = reference["events"](rows, catalogue.tracks)
    assert all(
        map(any, (cases.area_ratios, cases.births_in_the_east, cases.deaths_in_the_west, cases.has_stray))
    )
    np.testing.assert_allclose(sorted(cases.area_ratios), sorted(reference["area"](rows).dropna()))
    assert (cases.births_in_the_east, cases.deaths_in_the_west) == (list(births < 0), list(deaths > 0))
    assert sorted(cases.false_deaths) == sorted(reference["false_deaths"](rows, dead))
    assert cases.has_stray == reference["strays"](catalogue)
