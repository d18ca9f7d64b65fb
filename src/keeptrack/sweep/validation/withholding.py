"""Withholding each inner value in turn, and scoring what the rest predicts of it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.clustering.cloud import Cloud
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.published import published_trajectory
from keeptrack.sweep.pooled.model import pooled_trajectory
from keeptrack.sweep.recording import halved
from keeptrack.sweep.tracking.interpolation import bracket
from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.comparison import (
    NEAREST_RUN,
    SECOND_RUN,
    Comparison,
    Rescaled,
    predicted_length,
)
from keeptrack.sweep.validation.folds import MATCHING_METHODS, Fold, Refitter, choose_folds, withheld_distance
from keeptrack.sweep.validation.tables import Validation

SUMMARY_FOLDS = 3

Progress = Callable[[int, int], None]


def validate(fit: Fit, limit: int | None, order: int, progress: Progress | None) -> Validation:
    """`Sweep.validate`."""
    import pandas as pd

    folds, skipped = choose_folds(fit, limit)
    refitter, comparison = Refitter(fit), Comparison(fit)
    errors: list[dict[str, float]] = []
    report = progress or (lambda done, total: None)
    report(0, len(folds))
    for fold in folds:
        if fit.recordings is None:
            errors.append({name: withheld_distance(fit, fold, name) for name in MATCHING_METHODS})
        else:
            errors.append(_scored(fit, refitter, fold, order, comparison))
        report(len(errors), len(folds))
    withheld = pd.Index(fit.parameters[[fold.withheld for fold in folds]], name="parameter")
    tables = [] if fit.recordings is None else ["trajectories", "coordinates", "spectra"]
    return Validation(pd.DataFrame(errors, withheld), skipped, order, *map(comparison.table, tables))


def withheld_error(fit: Fit) -> str:
    """The sweep's own method's error in centroids, at a few values, as the summary gives it."""
    folds, _ = choose_folds(fit, SUMMARY_FOLDS)
    names = short_names(fit.parameters)
    values = ", ".join(names[fold.withheld] for fold in folds)
    if fit.recordings is None:
        distance = np.mean([withheld_distance(fit, fold, fit.method) for fold in folds])
        return f"centroids miss by {distance:.3g} (withholding β = {values})"
    refitter = Refitter(fit)
    excess = np.mean([refitter.excess_of(refitter.fit(fold, refitter.own_method), fold) for fold in folds])
    return f"{excess:z.1%} excess inertia (withholding β = {values})"


def withheld_pooled(fit: Fit, fold: Fold) -> list[Floats] | None:
    """The pooled model's run at the withheld value. None if the others' runs are too short for it."""
    truth, rest = fit.motions[fold.withheld], [fit.motions[index] for index in fold.rest]
    with suppress(InputError):
        return [pooled_trajectory(rest, truth.parameter, predicted_length(truth), seed=0)]
    return None


def withheld_published(fit: Fit, fold: Fold, rest: Fit, order: int | None) -> list[Floats] | None:
    """The same for the published model, which needs a fit of the rest."""
    truth = fit.motions[fold.withheld]
    place = bracket(rest.parameters, {}, truth.parameter, extrapolate=False, cross_breaks=True)
    with suppress(InputError):
        return [published_trajectory(rest, place, predicted_length(truth), seed=0, order=order)]
    return None


def _scored(fit: Fit, refitter: Refitter, fold: Fold, order: int, comparison: Comparison) -> dict[str, float]:
    """Add the fold's trajectories to the comparison, and give each method's and baseline's excess inertia."""
    truth = refitter.cloud(fold.withheld)
    value, cells = truth.parameter, refitter.k_means(truth).centroids
    fits = {method: refitter.fit(fold, method) for method in refitter.methods}
    excesses = {method: refitter.excess_of(rest, fold) for method, rest in fits.items()}

    rescaled = Rescaled([fit.motions[index] for index in fold.rest], value)
    source = refitter.cloud(fit.motions.index(rescaled.source))
    excesses[NEAREST_RUN] = refitter.excess(truth, rescaled.moved(refitter.k_means(source).centroids))
    predictions = {
        "pooled": withheld_pooled(fit, fold),
        "published": withheld_published(fit, fold, fits["flexible"], order),
        NEAREST_RUN: rescaled.runs(),
    }
    comparison.add(fit.motions[fold.withheld], cells, predictions)

    first, second = (Cloud(runs, value, truth.outside_variance) for runs in halved(truth.runs))
    with suppress(InputError):  # A half has fewer distinct points than k.
        excesses[SECOND_RUN] = refitter.excess(first, refitter.k_means(second).centroids)
    return excesses
