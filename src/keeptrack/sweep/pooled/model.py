"""The pooled model, step by step: move both neighbours' runs, bend them on to one attractor, splice them."""

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.motion import TAPER_TURNS, Moments, Motion, moments
from keeptrack.sweep.pooled.delays import Run
from keeptrack.sweep.pooled.morphing import Sides, morphed
from keeptrack.sweep.pooled.moving import Mover, Trust, trust_between
from keeptrack.sweep.pooled.splicing import spliced
from keeptrack.sweep.spectra import taper
from keeptrack.sweep.tracking.interpolation import Bracket, bracket
from keeptrack.sweep.types import Floats

# A run needs room for a whole turn between two fades.
LEAST_TURNS, SPARE_SAMPLES = 2, 16


def pooled_trajectory(motions: list[Motion], beta: float, samples: int, seed: int) -> Floats:
    """(samples, axes) at `beta`, from motions at ascending values that no break parts."""
    motions, place = nearest_motions(motions, beta)
    low, high = motions[place.low], motions[place.high]
    for motion in (low, high):
        if not _is_long(motion).any():
            raise InputError(
                f"The motion at {at(motion.parameter)} never comes back to where it has been, so it cannot "
                f"be carried on. Give a run of more than {LEAST_TURNS} turns and {SPARE_SAMPLES} samples."
            )
    mover = Mover([motion for motion in motions if _is_long(motion).any()], beta)
    if not 0 < place.share < 1:  # At one of the sweep's values, or beyond them all.
        nearer = motions[place.nearer]
        turn = nearer.turn * mover.slowing(nearer, Trust())
        return spliced([_long_runs(mover, nearer, Trust())], np.ones(1), turn, samples, seed)

    trusted = trust_between(low, high)
    weights = np.array([1 - place.share, place.share])
    turn = float(weights @ [motion.turn * mover.slowing(motion, trusted) for motion in (low, high)])
    moved = [_long_runs(mover, motion, trusted) for motion in (low, high)]
    turn = min(turn, *(run.duration / LEAST_TURNS for runs in moved for run in runs))
    bent = morphed(moved, place.share, _axis_shares(low, high, place.share, trusted), turn)
    # Blending two shapes rounds them off, so each axis gets its mean and deviation back.
    mean, deviation = _pooled_moments(moved, weights, turn)
    wanted = Moments(mean, deviation + trusted.deviation * (mover.moments.deviation - deviation))
    restored = _rescaled(bent, _pooled_moments(bent, weights, turn), wanted)
    return spliced(restored, weights, turn, samples, seed)


def nearest_motions(motions: list[Motion], beta: float) -> tuple[list[Motion], Bracket]:
    """The two round `beta` with one more on each side, to show how things curve; and its place among them."""
    values = np.array([motion.parameter for motion in motions])
    place = bracket(values, {}, beta, extrapolate=True, cross_breaks=True)
    reach = int(place.low != place.high)
    first = max(place.low - reach, 0)
    near = motions[first : place.high + reach + 1]
    return near, place._replace(low=place.low - first, high=place.high - first)


def _is_long(motion: Motion) -> NDArray[np.bool_]:
    return motion.recording.run_lengths >= LEAST_TURNS * motion.turn + SPARE_SAMPLES


def _long_runs(mover: Mover, motion: Motion, trusted: Trust) -> list[Run]:
    return [run for run, long in zip(mover.runs(motion, trusted), _is_long(motion), strict=True) if long]


def _axis_shares(low: Motion, high: Motion, share: float, trusted: Trust) -> Floats:
    """The upper side's part in each axis's shape. A side that was stretched from little has little say."""
    lower, upper = (1 - share) * low.moments.deviation, share * high.moments.deviation
    by_size = np.divide(upper, lower + upper, out=np.full_like(upper, share), where=lower + upper > 0)
    return share + trusted.deviation * (by_size - share)


def _rescaled(sides: Sides, found: Moments, wanted: Moments) -> Sides:
    stretch = np.divide(
        wanted.deviation, found.deviation, out=np.ones_like(found.mean), where=found.deviation > 0
    )
    return [
        [Run(run.times, wanted.mean + stretch * (run.states - found.mean)) for run in side] for side in sides
    ]


def _pooled_moments(sides: Sides, weights: Floats, turn: float) -> Moments:
    def spans(run: Run) -> Floats:
        ramp = TAPER_TURNS * turn * len(run.times) / run.duration
        return taper(len(run.times), ramp) * np.gradient(run.times)

    times = [np.concatenate([spans(run) for run in side]) for side in sides]
    shares = [weight * own / own.sum() for weight, own in zip(weights, times, strict=True)]
    return moments(np.concatenate([run.states for side in sides for run in side]), np.concatenate(shares))
