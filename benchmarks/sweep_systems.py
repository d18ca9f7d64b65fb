"""Small systems whose equations are known, and the scores of a trajectory against them."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.signal import correlate

from keeptrack.sweep.simulation.systems import SYSTEMS

SCORES = ("visits", "shape", "memory", "motion")
TRANSIENT, TRAINING_SAMPLES, TRUE_SAMPLES = 5_000, 20_000, 100_000
CELLS, DIRECTIONS, QUANTILES, MOVES = 30, 64, 500, 2_000
WORST_MOVE = 10  # In spreads. An error counts for no more.


class Case(NamedTuple):
    system: str
    values: np.ndarray
    tests: tuple[float, ...]
    k: int
    lags: int
    """About ten turns, in samples."""
    stride: int
    """About a tenth of a turn."""

    @property
    def dt(self):
        return SYSTEMS[self.system].dt

    def stepped(self, states, beta):
        """(d, runs) states one sample later, by the classical Runge-Kutta method."""

        def change(offset):
            return self.dt * np.array(SYSTEMS[self.system].rate(0, states + offset, beta))

        k1 = change(0)
        k2 = change(k1 / 2)
        k3 = change(k2 / 2)
        return states + (k1 + 2 * k2 + 2 * k3 + change(k3)) / 6

    def runs(self, values, samples, seed):
        """(values, samples, d), each from a random state."""
        shape = len(SYSTEMS[self.system].initial), len(values)
        states, betas = [1 + np.random.default_rng(seed).random(shape) / 2], np.array(values)
        for _ in range(TRANSIENT + samples):
            states.append(self.stepped(states[-1], betas))
        return np.transpose(states[-samples:], (2, 0, 1))

    def training(self, seed):
        return self.runs(self.values, TRAINING_SAMPLES, (0, seed))

    def second_truths(self, seed):
        return self.runs(self.tests, TRAINING_SAMPLES, (2, seed))

    def judges(self):
        truths = self.runs(self.tests, TRUE_SAMPLES, (1, 0))
        return [Judge(self, beta, truth) for beta, truth in zip(self.tests, truths, strict=True)]


CASES = {
    "lorenz": Case("lorenz", np.linspace(28, 33, 7), (28.5, 30.1, 30.9, 32.5), 10, 700, 7),
    "lorenz-wide": Case("lorenz", np.linspace(26, 62, 7), (29.0, 41.0, 47.0, 59.0), 20, 600, 6),
    "rossler": Case("rossler", np.linspace(6, 13, 15), (7.25, 9.25, 10.75, 12.75), 15, 1200, 12),
    "van-der-pol": Case("van-der-pol", np.linspace(0.5, 3, 6), (0.75, 1.25, 2.25, 2.75), 10, 3500, 35),
    "chen": Case("chen", np.linspace(24, 28, 5), (24.5, 26.3, 27.5), 12, 1200, 10),
}


def autocorrelation(states, lags):
    """⟨x(t)·x(t + lag)⟩ / ⟨x·x⟩ about the mean, for each lag from 0 to `lags`."""
    count = len(states)
    sums = sum(correlate(axis, axis, method="fft") for axis in (states - states.mean(axis=0)).T)
    means = sums[count - 1 : count + lags] / np.arange(count, count - lags - 1, -1)
    return means / means[0]


class Judge:
    """Scores trajectories at one value. It never sees the model's own clusters."""

    def __init__(self, case, beta, truth):
        self.case, self.beta = case, beta
        self.cells = kmeans2(truth[::5], CELLS, iter=30, minit="++", seed=0)[0]
        normals = np.random.default_rng(0).normal(size=(DIRECTIONS, truth.shape[1]))
        self.directions = [normal / np.linalg.norm(normal) for normal in normals]
        self.spread = np.sqrt(np.mean(truth.var(axis=0)))
        self.usual_move = np.mean(np.linalg.norm(truth[case.stride :] - truth[: -case.stride], axis=1))
        self.shares, self.quantiles = self._shares(truth), self._quantiles(truth)
        self.correlation = autocorrelation(truth, case.lags)

    def scores(self, states):
        """The `SCORES`. docs/benchmarks.md says what they are."""
        visits = np.abs(self._shares(states) - self.shares).sum() / 2
        shape = np.abs(self._quantiles(states) - self.quantiles).mean() / self.spread
        memory = np.sqrt(np.square(autocorrelation(states, self.case.lags) - self.correlation).mean())
        return np.array([visits, shape, memory, self._missed_move(states) / self.usual_move])

    def _shares(self, states):
        return np.bincount(vq(states, self.cells)[0], minlength=CELLS) / len(states)

    def _quantiles(self, states):
        ranks = ((np.arange(QUANTILES) + 0.5) / QUANTILES * len(states)).astype(int)
        return np.array([np.sort(states @ direction)[ranks] for direction in self.directions])

    def _missed_move(self, states):
        starts = np.random.default_rng(0).integers(len(states) - self.case.stride, size=MOVES)
        solved = states[starts].T
        with np.errstate(all="ignore"):  # A state far off the attractor may diverge.
            for _ in range(self.case.stride):
                solved = self.case.stepped(solved, self.beta)
            misses = np.linalg.norm(solved.T - states[starts + self.case.stride], axis=1)
        return np.fmin(misses, WORST_MOVE * self.spread).mean()


def rescaled_nearest(values, runs, beta):
    """The nearest run, with each axis's mean and deviation interpolated linearly."""
    run = runs[np.abs(values - beta).argmin()]
    means, deviations = (
        [np.interp(beta, values, axis) for axis in each.T] for each in (runs.mean(1), runs.std(1))
    )
    return means + (run - run.mean(axis=0)) / run.std(axis=0) * deviations
