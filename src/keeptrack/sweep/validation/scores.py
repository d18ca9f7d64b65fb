"""Scores of a prediction against withheld runs. Each is 0 for a perfect one, and has no unit."""

import numpy as np
from scipy import fft

from keeptrack.sweep.clustering.cloud import Cloud, Clusters, nearest
from keeptrack.sweep.types import Floats

SCORES = ("visits", "shape", "memory")
DIRECTIONS, QUANTILES = 64, 500
TURNS = 10  # The autocorrelation is compared over about this many turns of the motion,
MAX_LAG_SHARE = 0.25  # but over no more than this share of a run.


def excess_inertia(truth: Cloud, own: Clusters, centroids: Floats) -> float:
    """By what share the samples' inertia about these centroids exceeds that about their `own`."""
    _, squares = nearest(np.concatenate(truth.runs), centroids)
    own_inertia = len(truth) * (own.normalised_inertia * own.size**2 + truth.outside_variance)
    return float((squares.sum() - own.inertia) / (own_inertia or np.nan))


class Judge:
    """Compares trajectories with true runs, in the cells of the given centroids."""

    def __init__(self, truth: list[Floats], centroids: Floats) -> None:
        states = np.concatenate(truth)
        directions = np.random.default_rng(0).normal(size=(DIRECTIONS, states.shape[1]))
        self._directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        self._centroids = centroids
        self._spread = np.sqrt(states.var(axis=0).mean())
        self._lags = _lags(truth)
        self._truth = self._statistics(truth)

    def score(self, runs: list[Floats]) -> dict[str, float]:
        """Total variation of the time in each cluster, sliced Wasserstein distance, autocorrelation error."""
        shares, quantiles, correlation = (
            mine - true for mine, true in zip(self._statistics(runs), self._truth, strict=True)
        )
        return {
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
    products, pairs = np.zeros((2, lags + 1))
    for run in runs:
        size = fft.next_fast_len(len(run) + lags, real=True)
        power = np.square(np.abs(fft.rfft(run - mean, size, axis=0))).sum(axis=1)
        products += fft.irfft(power, size)[: lags + 1]
        pairs += np.maximum(len(run) - np.arange(lags + 1), 0)
    means = np.divide(products, pairs, out=np.full(lags + 1, np.nan), where=pairs > 0)
    return means / (means[0] or 1)


def _lags(runs: list[Floats]) -> int:
    """A turn takes as many samples as a circle of the motion's size would, at the motion's speed."""
    longest = max(runs, key=len)
    most = MAX_LAG_SHARE * len(longest)
    travel = np.square(np.diff(longest, axis=0)).sum()
    if not travel:
        return 0
    turn = 2 * np.pi * np.sqrt(longest.var(axis=0).sum() * len(longest) / travel)
    return int(min(TURNS * turn, most))
