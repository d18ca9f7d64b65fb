"""tobac's detection, segmentation and linking beside keeptrack, on the same maps and one core."""

import contextlib
import io
import logging
import warnings

import numpy as np

import keeptrack as kt
from benchmarks.samples import repeated, two_hourly_maps
from benchmarks.speed import label_all, track_all
from benchmarks.timing import best_seconds, one_core, report
from keeptrack.holes.methods.registry import METHODS
from keeptrack.holes.score import identity_score

MAPS = 240
SECONDS_APART = 7200


def with_tobac(mask, reach_pixels, memory):
    """Cell numbers as label maps. Distances are in pixels, and 25 pixels are keeptrack's least area."""
    import tobac

    field = mask[:, :, :-1].astype(float)  # Without the repeated seam column.
    periodic = {"dxy": 1, "PBC_flag": "hdim_2"}
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        features = tobac.feature_detection_multithreshold(
            field, threshold=[0.5], n_min_threshold=25, **periodic
        )
        segments, features = tobac.segmentation_2D(features, field, threshold=0.5, **periodic)
        cells = tobac.linking_trackpy(
            features, field, dt=SECONDS_APART, d_max=reach_pixels, memory=memory, method_linking="random",
            min_h1=0, max_h1=field.shape[1], min_h2=0, max_h2=field.shape[2], **periodic,
        )  # fmt: skip
    cell_of = np.zeros(cells["feature"].max() + 1, int)
    cell_of[cells["feature"]] = cells["cell"].clip(lower=0)
    return cell_of[np.asarray(segments)][:, :, [*range(field.shape[2]), 0]]


def main():
    logging.disable(logging.INFO)  # trackpy logs every frame.
    maps = two_hourly_maps()
    mask, truth = maps["mask"], maps["truth"]
    tried = {
        (reach, memory): identity_score(truth, with_tobac(mask, reach, memory))
        for reach in (10, 20, 30, 45)
        for memory in (0, 6, 24)
    }
    best = max(tried, key=tried.get)
    report(
        f"identity score, tobac at its best of {len(tried)} (d_max {best[0]}, memory {best[1]})", tried[best]
    )
    for method in METHODS:
        report(f"identity score, {method}", identity_score(truth, kt.track_holes(mask, method).labels()))

    many = repeated(mask, MAPS)
    jobs = {"tobac": lambda: with_tobac(many, *best)}
    jobs |= {method: lambda method=method: track_all(many, method) for method in METHODS}
    with one_core():
        label, *seconds = best_seconds(lambda: label_all(many), *jobs.values(), repeats=2)
    for name, taken in zip(jobs, seconds, strict=True):
        report(f"{MAPS} maps, {name}: × label", taken / label)
