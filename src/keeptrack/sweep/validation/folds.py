"""Which values are withheld, and what is fitted in their absence."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.fitting import fit_clouds
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.tracking.assignment import assign, matched
from keeptrack.sweep.tracking.interpolation import unbroken_around
from keeptrack.sweep.tracking.matching import track
from keeptrack.sweep.types import Floats
from keeptrack.sweep.validation.scores import excess_inertia

# Farther values barely touch a prediction, and fitting them all each time would take time as n².
MAX_FITTED_VALUES = 14
MATCHING_METHODS = ("smooth", "rigid", "flexible")


class Fold(NamedTuple):
    withheld: int
    rest: list[int]


def choose_folds(fit: Fit, limit: int | None) -> tuple[list[Fold], dict[float, str]]:
    """A fold for each inner value, or `limit` of them evenly spread; and why any value cannot have one."""
    if fit.lacks:
        raise InputError(fit.lacks)
    count = len(fit.parameters)
    possible, skipped = [], {}
    for index in range(1, count - 1):
        if index in fit.fixed_points:
            skipped[float(fit.parameters[index])] = "a fixed point"
        elif index - 1 in fit.breaks or index in fit.breaks:
            skipped[float(fit.parameters[index])] = "beside a break"
        else:
            possible.append(index)
    if not possible:
        raise InputError(
            "No value can be withheld: that takes three in a row, with no break or fixed point among them. "
            "Add parameter values."
        )
    if limit is not None and limit < len(possible):
        middles = (np.arange(limit) + 0.5) / limit * len(possible)
        possible = [possible[int(middle)] for middle in middles]
    return [fold_without(fit, index) for index in possible], skipped


def fold_without(fit: Fit, withheld: int) -> Fold:
    unbroken = unbroken_around(withheld, len(fit.parameters), fit.breaks)
    by_nearness = sorted(unbroken, key=lambda index: abs(index - withheld))
    return Fold(withheld, sorted(by_nearness[1 : MAX_FITTED_VALUES + 1]))


def _metric_settings(fit: Fit) -> SweepSettings:
    """A function is not stored, and in a POD basis only Euclidean distances are the user's."""
    if fit.metric == "custom" or fit.basis is not None:
        return SweepSettings.load()
    return SweepSettings.load(metric=fit.metric, metric_options=fit.metric_options)


def withheld_distance(fit: Fit, fold: Fold, method: str) -> float:
    """For a sweep of centroids alone: their mean distance from those predicted, matched one to one."""
    rest = fit.centroids[fold.rest]
    tracks = track(rest, fit.parameters[fold.rest], None, method, _metric_settings(fit), breaks={})
    distances = cdist(tracks.predict(fit.parameters[fold.withheld]), fit.centroids[fold.withheld])
    return float(matched(distances, assign(distances)).mean())


class Refitter:
    """Clusters a sweep's recorded samples again, without those of one value."""

    def __init__(self, fit: Fit) -> None:
        self.k, self._motions = fit.centroids.shape[1], fit.motions
        self._settings = SweepSettings.load(_metric_settings(fit), **fit.clustering_settings)
        self._clouds: dict[int, Cloud] = {}
        self.methods: dict[str, tuple[str, str | None]] = {"continuation": ("continuation", None)}
        self.methods |= {method: ("independent", method) for method in MATCHING_METHODS}
        self.own_method = fit.method
        if self._settings.clustering == "continuation" and fit.method != "continuation":
            self.own_method = f"continuation and {fit.method}"
            self.methods[self.own_method] = ("continuation", fit.method)

    def cloud(self, index: int) -> Cloud:
        if index not in self._clouds:
            motion = self._motions[index]
            self._clouds[index] = Cloud(motion.runs, motion.parameter, motion.recording.outside_variance)
        return self._clouds[index]

    def k_means(self, cloud: Cloud) -> Clusters:
        return cloud.afresh(self.k, self._settings.starts, self._settings.seed)

    def fit(self, fold: Fold, method: str) -> Fit:
        """What one of `methods` makes of the rest."""
        clustering, matching = self.methods[method]
        settings = self._settings.model_copy(update={"clustering": clustering, "method": matching})
        return fit_clouds([self.cloud(index) for index in fold.rest], self.k, settings, fixed=[])

    def excess(self, truth: Cloud, centroids: Floats) -> float:
        return excess_inertia(truth, self.k_means(truth), centroids)

    def excess_of(self, rest: Fit, fold: Fold) -> float:
        """The excess inertia of the withheld samples about the centroids that the rest predicts."""
        truth = self.cloud(fold.withheld)
        return self.excess(truth, rest.predict(truth.parameter, cross_breaks=True))
