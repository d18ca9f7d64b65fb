"""Moving the runs of one parameter value to another, by what changes smoothly between them."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from keeptrack.sweep.recording import Recording
from keeptrack.sweep.tracking.interpolation import Bracket
from keeptrack.sweep.types import Floats

BATCHES = 10  # The means of this many pieces of a record show how uncertain its own mean is.
SIGNIFICANT_SHIFT = 2.0  # In standard errors. The mean is not moved for a smaller change.
MAX_RELATIVE_STRETCH = 4.0  # Of one axis against the whole, lest an axis that holds only noise be blown up.
LEAST_EXTRAPOLATED = 0.1  # The share of a size or a pace that extrapolation leaves, however far it goes.


def smoothly(parameters: Floats, figures: Floats, beta: float) -> Floats:
    """Figures at `beta`: on a cubic that never overshoots them, and beyond their ends on a straight line."""
    if len(parameters) == 1:
        return figures[0]
    if parameters[0] <= beta <= parameters[-1]:
        with np.errstate(over="ignore"):  # Its harmonic means take the reciprocals of tiny slopes.
            return PchipInterpolator(parameters, figures)(beta)
    end, inner = (0, 1) if beta < parameters[0] else (-1, -2)
    slope = (figures[end] - figures[inner]) / (parameters[end] - parameters[inner])
    return figures[end] + slope * (beta - parameters[end])


def smoothly_positive(parameters: Floats, figures: Floats, beta: float) -> Floats:
    """The same for sizes and times."""
    return np.maximum(smoothly(parameters, figures, beta), LEAST_EXTRAPOLATED * figures.min(axis=0))


class Mover:
    """Stretches each axis to the spread expected at a parameter value, and shifts it towards the mean."""

    def __init__(self, recordings: dict[int, Recording], parameters: Floats, place: Bracket) -> None:
        known = parameters[list(recordings)]
        self._mean = smoothly(known, np.array([each.mean for each in recordings.values()]), place.beta)
        spreads = np.array([each.spread for each in recordings.values()])
        self._spread = smoothly_positive(known, spreads, place.beta)
        self._trust = _trust_in_shift(recordings[place.low], recordings[place.high])

    def moved(self, points: Floats, source: Recording) -> Floats:
        """Points that belong to `source`, as they would be at the parameter value."""
        overall = np.linalg.norm(self._spread) / (np.linalg.norm(source.spread) or 1)
        varies = source.spread > 0
        stretch = np.divide(self._spread, source.spread, out=np.ones_like(self._spread), where=varies)
        stretch = np.minimum(stretch, MAX_RELATIVE_STRETCH * overall)
        return (points - source.mean) * stretch + source.mean + self._trust * (self._mean - source.mean)


def _trust_in_shift(low: Recording, high: Recording) -> Floats:
    """From 0 to 1 for each axis. A mean that differs by chance, as between two lobes, must not move them."""
    noise = SIGNIFICANT_SHIFT**2 * (_variance_of_mean(low) + _variance_of_mean(high))
    change = (high.mean - low.mean) ** 2
    return 1 - np.divide(noise, change, out=np.ones_like(noise), where=change > noise)


def _variance_of_mean(recording: Recording) -> Floats:
    batches = np.array_split(recording.standard, min(BATCHES, len(recording.standard)))
    means = np.array([batch.mean(axis=0, dtype=float) for batch in batches]) * recording.spread
    return means.var(axis=0) / max(len(batches) - 1, 1)
