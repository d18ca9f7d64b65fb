"""Bringing all runs to one even time step."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import Piece
from keeptrack.sweep.types import Floats

_SAME_STEP = 1e-3
# Shares of a step by which times may stray and be even: always, and if their few digits explain it.
_JITTER, _ROUNDING = 0.01, 0.45
_MOST_DECIMALS = 15
_GAP = 10
"""A step this many times those on either side is a hole in the record, which no spline can fill."""
_MOST_GROWTH = 100
_CUBIC = 3


def at_one_step(runs: list[Piece], dt: float | None) -> tuple[list[Piece], float | None, bool]:
    """The runs, their step if anything gives it, and whether they had to be resampled to it."""
    steps = [step for run in runs if (step := _usual_step(run)) is not None]
    is_even = all(run.dt is not None or run.times is None or evenly_spaced(run.times) for run in runs)
    if not steps or (is_even and np.allclose(steps, steps[0], rtol=_SAME_STEP, atol=0)):
        return runs, dt or next(iter(steps), None), False
    dt = dt or min(steps)
    return [part for run in runs for part in _resampled(run, dt)], dt, True


def evenly_spaced(times: Floats) -> bool:
    """Whether times rise in even steps, as far as the digits that they were saved with can tell."""
    if len(times) < 2:
        return True
    even, step = np.linspace(times[0], times[-1], len(times), retstep=True)
    largest = times[np.abs(times) >= np.abs(times).max() / 2]
    exact = (places for places in range(_MOST_DECIMALS) if np.array_equal(largest.round(places), largest))
    last_digit = 10.0 ** -next(exact, _MOST_DECIMALS)
    return bool(np.abs(times - even).max() < np.clip(last_digit, _JITTER * step, _ROUNDING * step))


def _usual_step(run: Piece) -> float | None:
    if run.dt is not None or run.times is None or len(run.times) < 2:
        return run.dt
    steps = np.diff(run.times)
    if not (steps > 0).all():
        raise InputError(f"{run.path}: {run.sources.time!r} does not rise from sample to sample. Correct it.")
    if evenly_spaced(run.times):
        return float(f"{steps.mean():.12g}")
    return float(f"{np.median(steps):.3g}")


def _resampled(run: Piece, dt: float) -> list[Piece]:
    """A run for each stretch between gaps."""
    if run.labels is not None or (run.times is None and run.dt is None):
        raise InputError(
            f"{run.path}: the time steps are uneven or differ between runs, and neither labels nor samples "
            "without times can be resampled. Save all runs at one step."
        )
    times = run.times if run.times is not None else np.arange(len(run.points)) * (run.dt or dt)
    if np.ptp(times) / dt > _MOST_GROWTH * len(times):
        raise InputError(
            f"{run.path}: resampling to a step of {dt:g} would make over {_MOST_GROWTH} times as many "
            "samples. Check its times, or pass a longer step with --dt."
        )
    steps = np.pad(np.diff(times), 1)
    gaps = np.flatnonzero(steps[1:-1] > _GAP * np.maximum(steps[:-2], steps[2:])) + 1
    parts = []
    for known, points in zip(np.split(times, gaps), np.split(run.points, gaps), strict=True):
        if len(known) > 1:
            even = known[0] + dt * np.arange(int(np.ptp(known) / dt + _SAME_STEP) + 1)
            spline = make_interp_spline(known, points, min(_CUBIC, len(known) - 1), check_finite=False)
            parts.append(replace(run, points=spline(even), times=even, dt=dt))
    return parts or [run]
