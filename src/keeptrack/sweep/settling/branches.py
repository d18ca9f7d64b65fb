"""Runs that settle on different attractors, as they do beyond a pitchfork."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from keeptrack.sweep.motion import BATCHES, batch_moments
from keeptrack.sweep.types import Floats, Indices

# Two runs differ if a figure does by this many standard errors, and by this share of its axis's deviation.
SIGNIFICANT, LARGE = 10.0, 0.25
LEAST_TURNS = 5  # A shorter run may not have seen the whole of its attractor.
MIRROR_JUMP = 4.0  # How many times faster than its magnitude a mean must change, in changing sign.


class Signature(NamedTuple):
    """What tells one attractor from another: each axis's mean and deviation, and the sense of rotation."""

    figures: Floats
    errors: Floats
    scales: Floats


def signatures(runs: list[Floats]) -> list[Signature]:
    """For the settled parts of the runs at one value."""
    centred = [run - run.mean(axis=0) for run in runs]
    plane = np.linalg.eigh(sum(run.T @ run for run in centred))[1][:, -2:]
    found = []
    for run, offsets in zip(runs, centred, strict=True):
        series = np.column_stack([run, _circulation(offsets @ plane)])
        batches = np.hstack(batch_moments(series, BATCHES))
        errors = batches.std(axis=0) / np.sqrt(BATCHES - 1)
        found.append(Signature(batches.mean(axis=0), errors, np.tile(series.std(axis=0), 2)))
    return found


def _circulation(offsets: Floats) -> Floats:
    """The area swept in a step, over the RMS step. It changes sign with the sense of rotation."""
    steps = np.diff(offsets, axis=0, prepend=offsets[:1])
    areas = offsets[:, 0] * steps[:, -1] - offsets[:, -1] * steps[:, 0]
    return areas / (np.sqrt(np.square(steps).sum(axis=1).mean()) or 1)


def has_explored(run: Floats) -> bool:
    """Whether it has gone `LEAST_TURNS` times round a circle of its own size."""
    travel = np.linalg.norm(np.diff(run, axis=0), axis=1).sum()
    return bool(travel > LEAST_TURNS * 2 * np.pi * np.linalg.norm(run.std(axis=0)))


def attractors(found: list[Signature], negligible: float) -> Indices:
    """A number for each run's attractor, counted from 0 in the order of the runs."""
    figures, errors, scales = np.stack(found, axis=1)
    alike = []
    for own in found:
        by_chance = SIGNIFICANT * np.hypot(errors, own.errors)
        limits = np.maximum(by_chance, LARGE * np.maximum(scales, own.scales)) + negligible
        alike.append((np.abs(figures - own.figures) <= limits).all(axis=1))
    return connected_components(np.array(alike), directed=False)[1]


def mirror_jumps(means: Floats, spreads: Floats, parameters: Floats) -> list[int]:
    """The steps, among three or more values, at which the attractor gives way to its mirror image."""
    if len(parameters) < 3:
        return []
    spacings = np.diff(parameters)[:, None]
    slopes = np.pad(np.abs(np.diff(np.abs(means), axis=0)) / spacings, [(1, 1), (0, 0)])
    usual = np.max([slopes[:-2], slopes[1:-1], slopes[2:]], axis=0)
    clear_of_zero = np.abs(means) > np.maximum(spreads, LARGE * spreads.max(axis=1, keepdims=True))
    flips = np.abs(np.diff(means, axis=0)) / spacings > MIRROR_JUMP * usual
    return np.flatnonzero((flips & clear_of_zero[:-1] & clear_of_zero[1:]).any(axis=1)).tolist()
