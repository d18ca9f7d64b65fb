"""Agreement with drawn masks, and the benchmark that measures it and fits the weights."""

import runpy

import numpy as np
import pytest
import xarray as xr

from benchmarks import detection_fit
from benchmarks.detection import TARGETS
from benchmarks.detection_scores import scores
from keeptrack import detect_holes
from keeptrack.holes.detection.context import fitted_weights

pytestmark = pytest.mark.compiled

SAMPLES = dict(zip(TARGETS, (detection_fit.people, detection_fit.chronnos, detection_fit.boxes), strict=True))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_targets_are_met_by_our_scores_and_by_their_definitions(data, name):
    sample = SAMPLES[name]()
    found = detect_holes(sample.data["euv"], sample.scale)
    ours = scores(found, sample.data)
    defined = runpy.run_path(data.parent / "scores" / "detection.py")["scores"](found, sample.data)
    assert ours == pytest.approx({score: defined[score] for score in ours}, abs=1e-3)
    for score, target in TARGETS[name].items():
        assert ours[score] <= target if score == "mixed" else ours[score] >= target


def test_the_shipped_weights_are_those_of_a_refit(data):
    weights = detection_fit.fit(detection_fit.people().examples(), detection_fit.chronnos().examples())
    assert weights == pytest.approx(fitted_weights(), abs=0.02)


def test_the_scale_of_a_real_map_does_not_matter(data):
    greys = detection_fit.people().data["euv"][:3].astype(float)
    expected = detect_holes(greys, "log")
    for found in (detect_holes(10 ** (greys / 80), "linear"), detect_holes(greys / 255, "log")):
        assert (found.fillna(0) != expected.fillna(0)).sum() < 1e-3 * expected.sum()


def test_the_scores_of_a_scene_that_can_be_counted():
    found, drawn, br = np.zeros((3, 2, 2, 8))
    found[:, 0, [7, 0]] = found[0, 1, 3:5] = drawn[:, 0, :2] = br[:] = 1
    br[0, 1, 3] = -1
    coords = {
        "time": np.array(["2011-01-01", "2011-01-02"], "M8[ns]"),
        "lat": [-45, 45],
        "lon": range(0, 360, 45),
    }
    maps = {"euv": np.ones_like(br), "mask": drawn, "box": drawn, "br": br}
    data = xr.Dataset({name: (tuple(coords), values) for name, values in maps.items()}, coords)
    assert scores(found, data) == pytest.approx(
        {
            "iou": 2 / 8,
            "iou60": 2 / 8,
            "worst": 1 / 5,
            "boxes_hit": 1,
            "mixed": 2 / 6,
            "unipolar": 12.5,
            "steady": 2 / 4,
        }
    )
