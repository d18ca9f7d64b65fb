"""CNMc's regressions in the parameter: of the centroids' tracks, and of the networks' entries."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, LinearRegression

from keeptrack.sweep.types import Floats

FREQUENCIES = (1, 2, 3)
FOLDS = 10  # The thesis tests on a tenth of the values. Here each tenth has its turn.
SR3_THRESHOLDS = np.linspace(0.1, 2.0, 20)  # The thesis's.
SR3_ITERATIONS = 30
SR3_COUPLING = 1.0
KEPT_ENERGY = 0.99

Regression = Callable[[Floats, Floats, Floats], Floats]
"""From the known values' terms, their targets and other values' terms to those values' targets."""


def regress_tracks(parameters: Floats, centroids: Floats, beta: float) -> Floats:
    """(K, d) centroids at `beta`. Each coordinate of each takes the regression that predicts it best."""
    if len(parameters) == 1:
        return centroids[0]
    terms = _library(np.append(parameters, beta))
    known, wanted = terms[:-1], terms[-1:]
    targets = centroids.reshape(len(parameters), -1)
    regressions: list[Regression] = [_least_squares, _elastic_net]
    regressions += [partial(_sr3, threshold=threshold) for threshold in SR3_THRESHOLDS]
    errors = [_withheld_error(regression, known, targets) for regression in regressions]
    predictions = np.concatenate([regression(known, targets, wanted) for regression in regressions])
    best = predictions[np.argmin(errors, axis=0), np.arange(targets.shape[1])]
    return best.reshape(centroids.shape[1:])


def regress_stack(parameters: Floats, stack: Floats, beta: float) -> Floats:
    """The row at `beta` of a stack with one for each parameter value: a forest for each singular vector."""
    coefficients, strengths, vectors = np.linalg.svd(stack, full_matrices=False)
    energy = np.cumsum(strengths**2)
    kept = np.searchsorted(energy, KEPT_ENERGY * energy[-1]) + 1
    # Forests split in single precision, so they get each value's place in the range and not the value.
    places = (np.append(parameters, beta)[:, None] - parameters[0]) / (np.ptp(parameters) or 1)
    # A full-grown tree in one variable gives the nearest value that it drew, whatever its targets are.
    # So one forest for all coefficients equals a forest for each.
    targets = coefficients[:, :kept] if kept > 1 else coefficients[:, 0]
    predicted = RandomForestRegressor(random_state=0).fit(places[:-1], targets).predict(places[-1:])
    return (predicted.ravel() * strengths[:kept]) @ vectors[:kept]


def _library(values: Floats) -> Floats:
    """The thesis's terms, but for the constant. Each is standardised, or e^β would drown the rest."""
    columns = [values, values**2, np.exp(values - values.max())]
    if values.all():
        columns.append(1 / values)
    columns += [wave(frequency * values) for frequency in FREQUENCIES for wave in (np.sin, np.cos)]
    terms = np.column_stack(columns)
    spread = terms.std(axis=0)
    varies = spread > np.finfo(float).eps * len(values) * np.maximum(np.abs(terms).max(axis=0), 1)
    return (terms - terms.mean(axis=0))[:, varies] / spread[varies]


def _withheld_error(regression: Regression, terms: Floats, targets: Floats) -> Floats:
    """Each column's mean absolute error. On the values that it was fitted to, least squares always wins."""
    folds = np.arange(len(terms)) % FOLDS
    errors = np.empty_like(targets)
    for fold in np.unique(folds):
        withheld = folds == fold
        predicted = regression(terms[~withheld], targets[~withheld], terms[withheld])
        errors[withheld] = np.abs(predicted - targets[withheld])
    return errors.mean(axis=0)


def _least_squares(terms: Floats, targets: Floats, wanted: Floats) -> Floats:
    return LinearRegression().fit(terms, targets).predict(wanted)


def _elastic_net(terms: Floats, targets: Floats, wanted: Floats) -> Floats:
    # A fit that has not converged only loses the competition.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return ElasticNet().fit(terms, targets).predict(wanted).reshape(len(wanted), -1)


def _sr3(terms: Floats, targets: Floats, wanted: Floats, threshold: float) -> Floats:
    """Sparse relaxed regularised regression: a ridge fit and a hard threshold, each drawn to the other."""
    mean_terms, mean_targets = terms.mean(axis=0), targets.mean(axis=0)
    centred = terms - mean_terms
    inverse = np.linalg.inv(centred.T @ centred + SR3_COUPLING * np.eye(terms.shape[1]))
    correlations = centred.T @ (targets - mean_targets)
    sparse = np.zeros_like(correlations)
    for _ in range(SR3_ITERATIONS):
        relaxed = inverse @ (correlations + SR3_COUPLING * sparse)
        sparse = relaxed * (np.abs(relaxed) > threshold)
    return (wanted - mean_terms) @ sparse + mean_targets
