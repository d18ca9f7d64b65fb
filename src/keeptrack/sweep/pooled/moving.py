"""Taking runs to another parameter value by what changes smoothly: each axis's moments, and the pace."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from keeptrack.sweep.motion import Moments, Motion
from keeptrack.sweep.pooled.delays import Run
from keeptrack.sweep.pooled.morphing import trust
from keeptrack.sweep.recording import halved
from keeptrack.sweep.spectra import Rhythm
from keeptrack.sweep.types import Floats

SIGNIFICANT = 2.0  # In standard errors. A smaller change between two values moves nothing.
MAX_RELATIVE_STRETCH = 4.0  # Of one axis against the whole, lest an axis that holds only noise be blown up.
LEAST_EXTRAPOLATED = 0.1  # The share of a size or a pace that extrapolation leaves, however far it goes.
# After a Hopf bifurcation it is the variance that grows in a line, and in a relaxation cycle the period.
DEVIATION_OR_VARIANCE, FREQUENCY_OR_PERIOD = (1, 2), (1, -1)
FAINTEST = 1e-30  # Stands for 0, as a share of the largest figure.


class Trust(NamedTuple):
    """How much of the change in each figure is made, from 0 to 1."""

    mean: Floats | float = 1.0
    deviation: Floats | float = 1.0
    pace: float = 1.0


def trust_between(low: Motion, high: Motion) -> Trust:
    """Figures that differ by chance, as a mean does when a run favours one lobe, must not move the runs."""
    changes = np.square(np.subtract(high.moments, low.moments))
    mean, deviation = trust(changes, SIGNIFICANT**2 * (np.square(low.errors) + np.square(high.errors)))
    halves = zip(halved(low.runs), halved(high.runs), strict=True)
    earlier, later = np.log([Rhythm(upper).pace_over(Rhythm(lower)) for lower, upper in halves])
    pace = trust(np.square(earlier + later), np.square(SIGNIFICANT * (earlier - later)))
    return Trust(mean, deviation, float(pace))


class Mover:
    """Reads the figures at `beta` from those of the motions round it, which are in ascending order."""

    def __init__(self, motions: list[Motion], beta: float) -> None:
        known = np.array([motion.parameter for motion in motions])
        means, deviations = np.stack([motion.moments for motion in motions], axis=1)
        deviation = _by_straightest_power(known, deviations, beta, DEVIATION_OR_VARIANCE)
        self.moments = Moments(_smoothly(known, means, beta), deviation)
        ratios = [high.rhythm.pace_over(low.rhythm) for low, high in pairwise(motions)]
        paces = np.cumprod([1.0, *ratios], dtype=float)
        pace = _by_straightest_power(known, paces[:, None], beta, FREQUENCY_OR_PERIOD)
        self._slowing = dict(zip(motions, paces / pace, strict=True))

    def slowing(self, source: Motion, trusted: Trust) -> float:
        """The predicted samples that one of the source's takes."""
        return float(self._slowing[source] ** trusted.pace)

    def moved(self, points: Floats, source: Motion, trusted: Trust) -> Floats:
        """Points that belong to `source`, as they would be at the parameter value."""
        mean, deviation = source.moments
        overall = np.linalg.norm(self.moments.deviation) / (np.linalg.norm(deviation) or 1)
        stretch = np.divide(self.moments.deviation, deviation, out=np.ones_like(mean), where=deviation > 0)
        growth = np.minimum(stretch, MAX_RELATIVE_STRETCH * overall) - 1
        shift = trusted.mean * (self.moments.mean - mean)
        return points + shift + trusted.deviation * growth * (points - mean)

    def runs(self, source: Motion, trusted: Trust) -> list[Run]:
        step = self.slowing(source, trusted)
        return [
            Run(np.arange(len(run), dtype=float) * step, self.moved(run, source, trusted))
            for run in source.runs
        ]


def _by_straightest_power(
    parameters: Floats, figures: Floats, beta: float, powers: tuple[int, ...]
) -> Floats:
    """Positive figures at `beta`, each column by way of the power of it that lies on the straightest line."""
    unit = figures.max(axis=0)
    relative = np.maximum(np.divide(figures, unit, out=np.ones_like(figures), where=unit > 0), FAINTEST)
    bends, estimates = [], []
    for power in powers:
        raised = relative**power
        slopes = np.diff(raised, axis=0) / np.diff(parameters)[:, None]
        bends.append(np.abs(np.diff(slopes, axis=0) / (power * raised[1:-1])).sum(axis=0))
        floor = LEAST_EXTRAPOLATED ** abs(power) * raised.min(axis=0)
        estimates.append(np.maximum(_smoothly(parameters, raised, beta), floor) ** (1 / power))
    return unit * np.choose(np.argmin(bends, axis=0), estimates)


def _smoothly(parameters: Floats, figures: Floats, beta: float) -> Floats:
    """Figures at `beta`: on a cubic that never overshoots them, and beyond their ends on a straight line."""
    if len(parameters) == 1:
        return figures[0]
    if parameters[0] <= beta <= parameters[-1]:
        with np.errstate(over="ignore"):  # Its harmonic means take the reciprocals of tiny slopes.
            return PchipInterpolator(parameters, figures)(beta)
    end, inner = (0, 1) if beta < parameters[0] else (-1, -2)
    slope = (figures[end] - figures[inner]) / (parameters[end] - parameters[inner])
    return figures[end] + slope * (beta - parameters[end])
