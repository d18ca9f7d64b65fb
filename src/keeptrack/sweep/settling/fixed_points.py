"""Runs that have settled on a fixed point, and so have nothing to cluster."""

import numpy as np

from keeptrack.sweep.types import Floats

ROUNDING = 1e-13  # Motion of this share of the state's own magnitude is rounding error.
SOLVER_NOISE = 1e-6  # So is motion of this share of the largest motion in the sweep.
# A run has died out if its last half and last quarter stay within these shares of its farthest from the end.
HALF_DECAY, QUARTER_DECAY = 0.1, 0.003
STILL_DYING = 0.25  # A cycle that is small only beside a start-up spike does not shrink so in a quarter.
START_UP = 0.02  # The share of a run that may hold such a spike.
# Motion this small against the state, and without a step's memory of the last, is a solver's jitter.
JITTER = 1e-6
BRANCH_TOLERANCE = 0.5  # By what share of a step a fixed point may miss the line through its neighbours.


def at_rest(runs: list[Floats]) -> list[bool]:
    """Whether each of a sweep's runs has settled on a fixed point."""
    largest_motion = max(np.linalg.norm(run[int(START_UP * len(run)) :].std(axis=0)) for run in runs)
    return [_settled(run, SOLVER_NOISE * float(largest_motion)) for run in runs]


def _settled(run: Floats, noise: float) -> bool:
    if len(run) == 1:
        return False
    offsets = run - run[-1]
    distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    magnitude, farthest = np.linalg.norm(run[-1]), distances.max()
    last_half = distances[len(run) // 2 - 1 :].max()
    last_quarter = distances[3 * len(run) // 4 - 1 :].max()
    if last_half <= max(ROUNDING * magnitude, noise):
        return True
    jitters = _is_jitter(offsets[len(run) // 2 - 1 :])
    if last_half <= JITTER * magnitude and jitters:
        return True
    is_small = last_half <= HALF_DECAY * farthest and last_quarter <= QUARTER_DECAY * farthest
    return bool(is_small and (jitters or last_quarter <= STILL_DYING * last_half))


def _is_jitter(offsets: Floats) -> bool:
    """Whether one step typically crosses the whole cloud of samples, as it never does in sampled motion."""
    return np.square(np.diff(offsets, axis=0)).mean() > offsets.var(axis=0).mean()


def branch_jumps(points: Floats, parameters: Floats) -> list[int]:
    """The steps, among consecutive fixed points, that carry on the line of neither step beside them."""
    if len(points) < 3:
        return []
    spacings = np.diff(parameters)
    slopes = np.diff(points, axis=0) / spacings[:, None]
    turns = np.linalg.norm(np.diff(slopes, axis=0), axis=1)
    least_turn = np.minimum(np.append(turns, np.inf), np.insert(turns, 0, np.inf))
    steepness = np.linalg.norm(slopes, axis=1)
    # Beside a jump the line is lost too, so only the steeper of two steps that disagree is blamed.
    gentlest_beside = np.minimum(np.append(steepness[1:], np.inf), np.insert(steepness[:-1], 0, np.inf))
    off_line = least_turn > BRANCH_TOLERANCE * steepness
    steeper = steepness > gentlest_beside / BRANCH_TOLERANCE
    reversed_ = least_turn > steepness + BRANCH_TOLERANCE * gentlest_beside
    noticeable = steepness * spacings > SOLVER_NOISE * np.abs(points).max()
    return np.flatnonzero(off_line & (steeper | reversed_) & noticeable).tolist()
