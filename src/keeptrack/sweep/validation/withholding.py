"""Withholding each inner value in turn, and scoring what the rest predicts of it."""

from contextlib import suppress

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.clustering.cloud import Cloud
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.trajectory import Request, reduced_trajectory
from keeptrack.sweep.recording import halved
from keeptrack.sweep.tracking.interpolation import bracket
from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.folds import MATCHING_METHODS, Fold, Refitter, choose_folds, withheld_distance
from keeptrack.sweep.validation.scores import Judge
from keeptrack.sweep.validation.tables import NEAREST_RUN, SECOND_RUN, Validation

SUMMARY_FOLDS = 3
# A prediction is this many times as long as the withheld runs, so that little of its score is chance,
LENGTH_FACTOR = 5
MAX_PREDICTED_NUMBERS = 3_000_000  # unless that is more than these, and than the runs themselves.

Scores = dict[str, dict[str, float]]
"""By predictor and score."""


def validate(fit: Fit, limit: int | None, order: int) -> Validation:
    """`Sweep.validate`."""
    folds, skipped = choose_folds(fit, limit)
    withheld = fit.parameters[[fold.withheld for fold in folds]]
    if fit.recordings is None:
        distances = [
            {name: withheld_distance(fit, fold, name) for name in MATCHING_METHODS} for fold in folds
        ]
        return Validation.of(withheld, distances, None, skipped, order)
    refitter = Refitter(fit, fit.recordings)
    excesses, scores = zip(*(_scored(refitter, fold, order) for fold in folds), strict=True)
    return Validation.of(withheld, excesses, scores, skipped, order)


def withheld_error(fit: Fit) -> str:
    """The sweep's own method's error in centroids, at a few values, as the summary gives it."""
    folds, _ = choose_folds(fit, SUMMARY_FOLDS)
    names = short_names(fit.parameters)
    values = ", ".join(names[fold.withheld] for fold in folds)
    if fit.recordings is None:
        distance = np.mean([withheld_distance(fit, fold, fit.method) for fold in folds])
        return f"centroids miss by {distance:.3g} (withholding β = {values})"
    refitter = Refitter(fit, fit.recordings)
    excess = np.mean([refitter.excess_of(refitter.fit(fold, refitter.own_method), fold) for fold in folds])
    return f"{excess:.1%} excess inertia (withholding β = {values})"


def _scored(refitter: Refitter, fold: Fold, order: int) -> tuple[dict[str, float], Scores]:
    """Each method's and baseline's excess inertia, and each model's and baseline's scores."""
    truth = refitter.cloud(fold.withheld)
    fits = {method: refitter.fit(fold, method) for method in refitter.methods}
    excesses = {method: refitter.excess_of(rest, fold) for method, rest in fits.items()}

    cells = refitter.k_means(truth).centroids
    judge = Judge(truth.runs, cells)
    samples = min(LENGTH_FACTOR * len(truth), max(len(truth), MAX_PREDICTED_NUMBERS // cells.shape[1]))
    models = [
        (fits[refitter.own_method], Request.load(samples=samples, model="pooled")),
        (fits["flexible"], Request.load(samples=samples, model="published", order=order)),
    ]
    scores: Scores = {}
    for rest, request in models:
        place = bracket(rest.parameters, rest.breaks, truth.parameter, extrapolate=False, cross_breaks=True)
        with suppress(InputError):  # Too few visits for that model, which leaves its scores blank.
            scores[request.model] = judge.score([reduced_trajectory(rest, place, request)])

    rescaled = _Rescaled(
        refitter.cloud(fold.withheld - 1), refitter.cloud(fold.withheld + 1), truth.parameter
    )
    excesses[NEAREST_RUN] = refitter.excess(
        truth, rescaled.moved(refitter.k_means(rescaled.source).centroids)
    )
    scores[NEAREST_RUN] = judge.score([rescaled.moved(run) for run in rescaled.source.runs])

    with suppress(InputError):  # A half has fewer distinct points than k.
        first, second = (Cloud(runs, truth.parameter, truth.outside_variance) for runs in halved(truth.runs))
        excesses[SECOND_RUN] = refitter.excess(first, refitter.k_means(second).centroids)
        scores[SECOND_RUN] = Judge(first.runs, cells).score(second.runs)
    return excesses, scores


class _Rescaled:
    """The baseline that needs no model: the nearer run, with each axis's mean and deviation interpolated."""

    def __init__(self, low: Cloud, high: Cloud, beta: float) -> None:
        place = bracket(np.array([low.parameter, high.parameter]), {}, beta, False, False)
        self.source = (low, high)[place.nearer]
        self._mean = place.between(np.array([low.mean, high.mean]))
        spread = place.between(np.array([low.spread, high.spread]))
        varies = self.source.spread > 0
        self._stretch = np.divide(spread, self.source.spread, out=np.ones_like(spread), where=varies)

    def moved(self, points: Floats) -> Floats:
        return (points - self.source.mean) * self._stretch + self._mean
