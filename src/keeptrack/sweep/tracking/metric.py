"""Distances between the centroids of a sweep, in any SciPy metric."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.types import Floats, Indices

# With SciPy's abbreviations. Left to itself, it would fit another scale to each pair of sets.
_NEEDS_VARIANCE = ("seuclidean", "se", "s")
_NEEDS_COVARIANCE = ("mahalanobis", "mahal", "mah")
# On anything but 0 and 1 these are no distances, and can be negative.
_NEEDS_BOOLEANS = (
    "dice",
    "kulczynski1",
    "rogerstanimoto",
    "russellrao",
    "sokalmichener",
    "sokalsneath",
    "yule",
)
MAX_COVARIANCE_DIMENSIONS = 5_000
SINGULAR = 1e-12  # A direction with this share of the greatest variance has none.


def check_metric(metric: str | Callable[..., float], dimensions: int) -> None:
    """Refuse a metric that would need more memory than there is. Call it before long work."""
    if metric in _NEEDS_COVARIANCE and dimensions > MAX_COVARIANCE_DIMENSIONS:
        raise InputError(
            f"The mahalanobis metric needs a d × d covariance, and {dimensions:,} dimensions are over its "
            f"limit of {MAX_COVARIANCE_DIMENSIONS:,}. Choose seuclidean or euclidean."
        )


class Distances:
    """Distances between sets of centroids, with the metric's scale fitted once for the whole sweep.

    `points[i, j]` is the centroid that the user knows as number `names[i, j]` at `parameters[i]`.
    """

    def __init__(
        self,
        points: Floats,
        parameters: Floats,
        names: Indices,
        metric: str | Callable[..., float],
        options: Mapping[str, Any],
    ) -> None:
        self.points, self.parameters, self._names, self._metric = points, parameters, names, metric
        self._options = dict(options)
        for key, value in options.items():
            if isinstance(value, list | tuple):
                self._options[key] = np.array(value, float)
        pooled = points.reshape(-1, points.shape[2])
        check_metric(metric, pooled.shape[1])
        if metric in _NEEDS_BOOLEANS and not np.isin(pooled, (0, 1)).all():
            raise InputError(
                f"The {metric} metric is defined only for coordinates that are 0 or 1, and these centroids "
                "have others. Choose a metric for real numbers, such as euclidean or cosine."
            )
        if metric in _NEEDS_VARIANCE and "V" not in options:
            self._options["V"] = _variances(pooled)
        if metric in _NEEDS_COVARIANCE and "VI" not in options:
            self._options["VI"] = _inverse_covariance(pooled)
        try:
            self.measure(pooled[:1], pooled[:1])
        except (TypeError, ValueError) as error:
            given = f" with the options {', '.join(options)}" if options else ""
            raise InputError(
                f"The metric {metric!r} cannot be used{given}: {str(error).splitlines()[0].rstrip('.:')}. "
                "Choose a metric and options of scipy.spatial.distance.cdist, such as euclidean or cityblock."
            ) from None

    def measure(self, first: Floats, second: Floats) -> Floats:
        """Distances between any points. They may be NaN."""
        with np.errstate(all="ignore"):
            return cdist(first, second, self._metric, **self._options)

    def between(self, first: int, second: int) -> Floats:
        """The finite (K, K) distances from the centroids at one parameter value to those at another."""
        return self.stacked(slice(first, first + 1), second)[0]

    def stacked(self, firsts: slice, second: int) -> Floats:
        """The same from each of a run of parameter values, as (run, K, K)."""
        _, k, dimensions = self.points.shape
        origins = self.points[firsts].reshape(-1, dimensions)
        stack = self.measure(origins, self.points[second]).reshape(-1, k, k)
        if not np.isfinite(stack).all():
            faults = ~np.isfinite(stack)
            offset = faults.any(axis=(1, 2)).argmax()
            raise self._undefined(faults[offset], firsts.start + offset, second)
        return stack

    def _undefined(self, faults: NDArray[np.bool_], first: int, second: int) -> InputError:
        if faults.sum(axis=0).max() > faults.sum(axis=1).max():
            faults, first, second = faults.T, second, first
        row = faults.sum(axis=1).argmax()
        culprit, partner = self._names[first, row], self._names[second, faults[row].argmax()]
        position = np.array2string(self.points[first, row], threshold=6, precision=4, separator=", ")
        return InputError(
            f"The {self._metric} distance from centroid {culprit} at {at(self.parameters[first])}, "
            f"{position}, to centroid {partner} at {at(self.parameters[second])} is not finite. "
            "Choose a metric that is defined there, such as euclidean."
        )


def _variances(pooled: Floats) -> Floats:
    """A coordinate that never varies adds nothing to any distance, so any variance will do for it."""
    varies = np.ptp(pooled, axis=0) > 0
    return np.where(varies, pooled.var(axis=0, ddof=min(1, len(pooled) - 1)), 1.0)


def _inverse_covariance(pooled: Floats) -> Floats:
    """The pseudo-inverse, for centroids that lie in a subspace; standardised, so that units do not matter."""
    spread = np.sqrt(_variances(pooled))
    standard = (pooled - pooled.mean(axis=0)) / spread
    correlation = standard.T @ standard / max(len(pooled) - 1, 1)
    return np.linalg.pinv(correlation, rcond=SINGULAR, hermitian=True) / np.outer(spread, spread)
