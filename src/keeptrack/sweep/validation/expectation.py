"""The error to expect of a trajectory: that at the nearest values, when they are withheld."""

import numpy as np

from keeptrack.sweep.fit import Fit
from keeptrack.sweep.tracking.interpolation import Bracket, unbroken_around
from keeptrack.sweep.validation.comparison import NEAREST_RUN, Comparison, Rescaled
from keeptrack.sweep.validation.folds import Fold, Refitter, fold_without
from keeptrack.sweep.validation.verdict import on_trajectories
from keeptrack.sweep.validation.withholding import withheld_pooled, withheld_published

_UNKNOWN = "The error to expect is unknown:"


def expected_error(fit: Fit, place: Bracket, model: str, order: int | None) -> str:
    """`Sweep.expected_error`."""
    sources = fit.parameters[[place.low, place.high]]
    unsettled = [
        f"The run at β = {report.parameter:.12g} is unsettled: it is still {report.state} at its end."
        for report in fit.reports
        if report.used and report.unsettled and report.parameter in sources
    ]
    return " ".join([*_estimate(fit, place, model, order), *unsettled])


def _estimate(fit: Fit, place: Bracket, model: str, order: int | None) -> list[str]:
    if fit.recordings is None:
        return [f"{_UNKNOWN} this sweep holds no samples to test against."]
    if place.low != place.high and place.low in fit.breaks:
        return [f"{_UNKNOWN} across a break, this is only the motion of the nearer value."]
    if place.nearer in fit.fixed_points:
        return ["This is a fixed point, so there is no error of motion to expect."]
    if place.low == place.high and model == "pooled":
        return ["This value was run, so the error to expect is only that of its record's length."]
    inner = unbroken_around(place.nearer, len(fit.parameters), fit.breaks)[1:-1]
    if not inner:
        return [f"{_UNKNOWN} a test takes three values in a row, without a break. Add one."]
    withheld = np.unique(np.clip([place.low, place.high], inner[0], inner[-1]))
    comparison = _compared(fit, [fold_without(fit, index) for index in withheld], model, order)
    trajectories = comparison.table("trajectories")
    verdict = on_trajectories(trajectories, comparison.table("coordinates"), model)
    own = trajectories[trajectories["predictor"] == model].dropna(subset="spectrum")
    if own.empty:
        return [_UNKNOWN, *verdict]
    frequency = ((own["frequency"] - own["true_frequency"]).abs() / own["true_frequency"]).mean()
    values = " and ".join(f"{value:.12g}" for value in own["parameter"])
    outlook = "Within a real gap, which is narrower, it is usually less."
    if not 0 <= place.share <= 1:
        outlook = "Beyond the sweep it may be far greater."
    return [
        f"Expected error: spectrum {own['spectrum'].mean():.1%}, dominant frequency {frequency:.1%}, "
        f"amplitude {own['amplitude'].mean():.1%}, shape {own['shape'].mean():.1%}.",
        f"That is the error at β = {values}, when withheld.",
        outlook,
        *verdict,
    ]


def _compared(fit: Fit, folds: list[Fold], model: str, order: int | None) -> Comparison:
    comparison, refitter = Comparison(fit), Refitter(fit)
    for fold in folds:
        truth, cells = fit.motions[fold.withheld], fit.reduced(fit.centroids[fold.withheld])
        if model == "pooled":
            runs = withheld_pooled(fit, fold)
        else:
            runs = withheld_published(fit, fold, refitter.fit(fold, refitter.own_method), order)
        baseline = Rescaled([fit.motions[index] for index in fold.rest], truth.parameter).runs()
        comparison.add(truth, cells, {model: runs, NEAREST_RUN: baseline})
    return comparison
