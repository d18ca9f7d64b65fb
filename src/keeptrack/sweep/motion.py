"""The figures by which the motion at one parameter value is compared with that at another."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from keeptrack.sweep.recording import Recording
from keeptrack.sweep.spectra import Rhythm, taper
from keeptrack.sweep.types import Floats

TAPER_TURNS = 3
BATCHES = 6  # The scatter of this many parts of a record shows how uncertain the whole's figures are.


class Moments(NamedTuple):
    """Of each axis."""

    mean: Floats
    deviation: Floats


def moments(states: Floats, weights: Floats) -> Moments:
    shares = weights / weights.sum()
    mean = shares @ states
    return Moments(mean, np.sqrt(shares @ np.square(states - mean)))


def batch_moments(states: Floats, count: int) -> Moments:
    """Tapered moments, with a row for each of `count` parts of a record."""
    parts = np.array_split(states, min(count, len(states)))
    return Moments(*np.stack([moments(part, taper(len(part), np.inf)) for part in parts], axis=1))


class Motion:
    """The recorded runs at one parameter value. Each figure is measured when it is first asked for."""

    def __init__(self, parameter: float, recording: Recording) -> None:
        self.parameter, self.recording = parameter, recording

    @property
    def runs(self) -> list[Floats]:
        return self.recording.runs

    @cached_property
    def rhythm(self) -> Rhythm:
        return Rhythm(self.runs)

    @property
    def turn(self) -> float:
        return self.rhythm.turn

    @cached_property
    def moments(self) -> Moments:
        weights = [taper(length, TAPER_TURNS * self.turn) for length in self.recording.run_lengths]
        return moments(self.recording.states, np.concatenate(weights))

    @cached_property
    def errors(self) -> Moments:
        """The standard errors of `moments`."""
        means, deviations = batch_moments(self.recording.states, BATCHES)
        about_mean = np.hypot(deviations, means - self.moments.mean)
        return Moments(*np.std([means, about_mean], axis=1) / np.sqrt(BATCHES - 1))
