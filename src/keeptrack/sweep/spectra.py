"""Power spectra of runs, and the time scales that follow from them. Frequencies are in cycles a sample."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from keeptrack.sweep.types import Floats

SEGMENT_TURNS = 32  # Longer segments would resolve little more, and leave fewer to average.
FINE = 8  # The zero padding that lets a peak be read between a segment's own frequencies.
RAMP = 0.2  # The share of a run, at each end, over which it is faded for its autocorrelation.
MEMORY_TURNS = 7  # Paces are compared over about this many turns,
LOWEST_TURNS = 100  # and at periods of no more than this many.
GAUSSIAN_REACH, LAG_PADDING = 5, 4
PACE_RESOLUTION = 1e-3  # In the logarithm of frequency.
PACE_RANGE = 2.0  # The pace is sought within this factor of the ratio of mean frequencies.


class Spectrum(NamedTuple):
    frequencies: Floats
    shares: Floats
    """Of the power, summed over the coordinates."""

    def error(self, other: "Spectrum") -> float:
        """The share of the power that lies at the wrong frequency."""
        return float(np.abs(self.shares - other.shares).sum() / 2)


def spectrum(runs: list[Floats], segment: int, padding: int = 1) -> Spectrum:
    """Welch's estimate. A run that is shorter than `segment` is one segment."""
    from scipy.signal import welch

    size = segment * padding
    power = np.zeros(size // 2 + 1)
    for run in runs:
        power += len(run) * welch(run, nperseg=min(segment, len(run)), nfft=size, axis=0)[1].sum(axis=1)
    return Spectrum(fft.rfftfreq(size), power / (power.sum() or 1))


def segment_length(runs: list[Floats], turn: float) -> int:
    return min(round(SEGMENT_TURNS * turn), max(map(len, runs)))


def dominant_frequency(runs: list[Floats], segment: int) -> float:
    """That of the spectrum's highest peak."""
    return _summit(spectrum(runs, segment, FINE).shares) / (segment * FINE)


def lag_products(runs: list[Floats]) -> Floats:
    """The sum of x(t)·x(t + lag) within the runs, for each lag that the longest has."""
    products = np.zeros(max(map(len, runs)))
    for run in runs:
        size = fft.next_fast_len(2 * len(run), real=True)
        transform = fft.rfft(run.T, size)
        products[: len(run)] += fft.irfft(np.square(np.abs(transform)).sum(axis=0), size)[: len(run)]
    return products


def taper(samples: int, ramp: float) -> Floats:
    """Weights that rise and fall over `ramp` samples, so that an unfinished turn biases no figure."""
    from_end = np.minimum(np.arange(samples), np.arange(samples)[::-1]) + 0.5
    return np.sin(np.pi / 2 * np.minimum(from_end / min(ramp, samples / 2), 1)) ** 2


class Rhythm:
    """The time scales of some runs, from their autocorrelation."""

    def __init__(self, runs: list[Floats]) -> None:
        mean = np.concatenate(runs).mean(axis=0)
        self._products = lag_products(
            [(run - mean) * taper(len(run), RAMP * len(run))[:, None] for run in runs]
        )
        frequencies, shares = self._smoothed(np.inf)
        self.turn = 1 / max(float(frequencies @ shares), 1 / len(self._products))
        """The samples in one turn of the motion: 1 over its mean frequency, weighted by power."""

    def pace_over(self, other: "Rhythm") -> float:
        """How many times faster this runs: the stretch of frequency under which the spectra overlap most."""
        logs = np.arange(-np.log(LOWEST_TURNS * max(self.turn, other.turn)), np.log(0.5), PACE_RESOLUTION)
        size = fft.next_fast_len(2 * len(logs), real=True)
        own, others = (fft.rfft(each._amplitudes(np.exp(logs)), size) for each in (self, other))
        overlaps = fft.irfft(own * others.conj(), size)
        reach = round(np.log(PACE_RANGE) / PACE_RESOLUTION)
        shifts = round(np.log(other.turn / self.turn) / PACE_RESOLUTION) + np.arange(-reach, reach + 1)
        return float(np.exp((shifts[0] + _summit(overlaps[shifts])) * PACE_RESOLUTION))

    def _amplitudes(self, frequencies: Floats) -> Floats:
        """The root of the power in equal steps of the frequency's logarithm."""
        return np.sqrt(frequencies * np.interp(frequencies, *self._smoothed(MEMORY_TURNS * self.turn)))

    def _smoothed(self, memory: float) -> Spectrum:
        """Blackman and Tukey's estimate, with a Gaussian window of `memory` samples on the lags."""
        lags = np.arange(min(len(self._products), GAUSSIAN_REACH * memory))
        kept = self._products[: len(lags)] * np.exp(-((lags / memory) ** 2) / 2)
        size = fft.next_fast_len(LAG_PADDING * len(lags), real=True)
        power = np.maximum(2 * fft.rfft(kept, size).real - kept[0], 0)
        return Spectrum(fft.rfftfreq(size), power / (power.sum() or 1))


def _summit(heights: Floats) -> float:
    """The index of the maximum, between whole ones on a parabola."""
    top = int(heights.argmax())
    if top in (0, len(heights) - 1):
        return top
    before, at, after = heights[top - 1 : top + 2]
    return float(top + (after - before) / (2 * (2 * at - before - after)))
