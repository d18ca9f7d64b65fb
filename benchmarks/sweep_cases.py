"""Sweeps with known answers, for the benchmarks and the tests."""

import numpy as np

# The cases of the CNMc thesis: system, parameter values and K.
PUBLISHED_CASES = {
    "Lorenz, K = 10": ("lorenz", np.linspace(28, 33, 7), 10),
    "Lorenz, K = 20": ("lorenz", np.linspace(24.75, 53.75, 60), 20),
    "Rössler, K = 15": ("rossler", np.linspace(6, 13, 15), 15),
}


def crossing_curves(seed, k=50, count=10, noise=0.01):
    """Shuffled centroids on the curves p + tv + t²a, their values of t, and each centroid's true curve."""
    random = np.random.default_rng(seed)
    t = np.linspace(-0.5, 0.5, count) + random.uniform(-0.2, 0.2, count) / count
    p, v, a = random.uniform(-1, 1, (k, 3)), random.normal(0, 1.5, (k, 3)), random.normal(0, 1, (k, 3))
    curves = p + t[:, None, None] * v + t[:, None, None] ** 2 * a + random.normal(0, noise, (count, k, 3))
    truth = np.array([random.permutation(k) for _ in t])
    return np.take_along_axis(curves, truth[..., None], axis=1), t, truth


def right_pairs(sweep, truth):
    """(n − 1, K): whether each track stays on one true curve from each value to the next."""
    followed = np.take_along_axis(truth, sweep.permutations, axis=1)
    return followed[1:] == followed[:-1]


def travelling_wave(amplitude, noise, snapshots=300, points=100_000):
    """Snapshots of three harmonics, whose speed and envelope change with their amplitude."""
    x = np.linspace(0, 2 * np.pi, points)
    t = 0.21 * (1 + amplitude / 20) * np.arange(snapshots)
    terms = [(wave, harmonic) for harmonic in (1, 2, 3) for wave in (np.cos, np.sin)]
    coefficients = np.column_stack([amplitude * wave(harmonic * t) / harmonic for wave, harmonic in terms])
    modes = np.array([wave(5 * harmonic * x) for wave, harmonic in terms]) * np.exp(-x / (3 + amplitude))
    return coefficients @ modes + np.random.default_rng(amplitude).normal(0, noise, (snapshots, points))
