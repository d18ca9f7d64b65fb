"""Scores of a prediction against withheld runs. Each is 0 for a perfect one, and has no unit."""

import numpy as np

from keeptrack.sweep.clustering.cloud import Cloud, Clusters, nearest
from keeptrack.sweep.spectra import Rhythm, dominant_frequency, lag_products, segment_length, spectrum
from keeptrack.sweep.types import Floats

SCORES = ("spectrum", "amplitude", "visits", "shape", "memory")
DIRECTIONS, QUANTILES = 64, 500
TURNS = 10  # The autocorrelation is compared over about this many turns of the motion,
MAX_LAG_SHARE = 0.25  # but over no more than this share of a run.


def excess_inertia(truth: Cloud, own: Clusters, centroids: Floats) -> float:
    """By what share the samples' inertia about these centroids exceeds that about their `own`."""
    own_inertia = len(truth) * (own.normalised_inertia * own.size**2 + truth.outside_variance)
    return float((truth.inertia_about(centroids) - own.inertia) / (own_inertia or np.nan))


class Judge:
    """Compares trajectories with true runs. Visits are to the cells of the given centroids.

    The amplitude is that of the worst among the first `axes`, but for those whose deviation is below
    `faintest` of the largest. Spectra have segments of at most `segment` samples.
    """

    def __init__(
        self, truth: list[Floats], centroids: Floats, segment: int, axes: int, faintest: float
    ) -> None:
        states, turn = np.concatenate(truth), Rhythm(truth).turn
        directions = np.random.default_rng(0).normal(size=(DIRECTIONS, states.shape[1]))
        self._directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        self._centroids = centroids
        self._spread = np.sqrt(states.var(axis=0).mean())
        self._lags = int(min(TURNS * turn, MAX_LAG_SHARE * max(map(len, truth))))
        self._statistics_of_truth = self._statistics(truth)
        self.truth, self.segment = truth, min(segment, segment_length(truth, turn))
        self.frequency = dominant_frequency(truth, self.segment)
        self.mean, self.deviation = states[:, :axes].mean(axis=0), states[:, :axes].std(axis=0)
        self.varying = np.flatnonzero(self.deviation > faintest * self.deviation.max())

    def score(self, runs: list[Floats]) -> dict[str, float]:
        """The `SCORES`, which docs/sweep-methods.md defines."""
        pairs = zip(self._statistics(runs), self._statistics_of_truth, strict=True)
        shares, quantiles, correlation = (mine - true for mine, true in pairs)
        deviations = np.concatenate(runs)[:, self.varying].std(axis=0)
        return {
            "spectrum": spectrum(runs, self.segment).error(spectrum(self.truth, self.segment)),
            "amplitude": float(np.abs(deviations / self.deviation[self.varying] - 1).max(initial=0)),
            "visits": float(np.abs(shares).sum() / 2),
            "shape": float(np.abs(quantiles).mean() / self._spread),
            "memory": float(np.sqrt(np.nanmean(correlation**2))),
        }

    def _statistics(self, runs: list[Floats]) -> tuple[Floats, Floats, Floats]:
        states = np.concatenate(runs)
        labels, _ = nearest(states, self._centroids)
        shares = np.bincount(labels, minlength=len(self._centroids)) / len(states)
        ranks = ((np.arange(QUANTILES) + 0.5) / QUANTILES * len(states)).astype(int)
        quantiles = np.array([np.sort(states @ direction)[ranks] for direction in self._directions])
        return shares, quantiles, autocorrelation(runs, self._lags)


def autocorrelation(runs: list[Floats], lags: int) -> Floats:
    """⟨x(t)·x(t + lag)⟩ / ⟨x·x⟩ about the mean, for each lag up to `lags`; NaN where no run is so long."""
    mean = np.concatenate(runs).mean(axis=0)
    products = np.pad(lag_products([run - mean for run in runs]), (0, lags))[: lags + 1]
    pairs = np.sum([np.maximum(len(run) - np.arange(lags + 1), 0) for run in runs], axis=0)
    means = np.divide(products, pairs, out=np.full(lags + 1, np.nan), where=pairs > 0)
    return means / (means[0] or 1)
