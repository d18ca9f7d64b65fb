"""Small runs whose answers are known."""

import numpy as np

SQUARE = [[1, 1], [1, -1], [-1, -1], [-1, 1]]


def ring(radius, samples=600, step=0.21):
    angles = step * np.arange(samples)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def blobs(centres, spread=0.05, samples=600):
    noise = np.random.default_rng(0).normal(0, spread, (samples, np.shape(centres)[1]))
    return np.array(centres)[np.arange(samples) // 10 % len(centres)] + noise


def turning(states):
    """The angle from each state in the plane to the next."""
    return np.diff(np.unwrap(np.arctan2(states[:, 1], states[:, 0])))
