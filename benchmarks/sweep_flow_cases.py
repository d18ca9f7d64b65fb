"""Flows and models of flows, in records as short as a solver's, with longer true runs in between."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr

from keeptrack.sweep import simulate

WAKE = Path(__file__).parents[2] / "shared" / "data" / "wake.nc"
WAKE_SETTLED = 1300  # The sample from which every wake is periodic.


class Flow(NamedTuple):
    values: list[float]
    runs: list[np.ndarray]
    tests: list[float]
    truths: list[np.ndarray]
    dt: float
    window: int
    """The samples in one segment of the spectrum."""
    settled: list[np.ndarray] | None = None
    """Runs without a transient, where `runs` have one."""


def flow(record: Callable[[float], np.ndarray], values, tests, dt, samples, window):
    """The model is given the first `samples` of each long record, and is judged by whole ones."""
    runs = [record(value)[:samples] for value in values]
    return Flow(values, runs, tests, [record(value) for value in tests], dt, window)


def solved(rate, initial, dt, samples, transient=200):
    return lambda beta: simulate(rate, [beta], samples, dt, initial, transient).to_numpy()[0]


def wake(variable, given=slice(WAKE_SETTLED, WAKE_SETTLED + 600), every=1):
    records = xr.load_dataset(WAKE)[variable].astype(float)
    values, tests = [60, 90, 120, 150, 180], [70, 100, 140, 160]
    runs = [run[given][::every] for run in records.sel(Re=values).to_numpy()]
    truths = [run[WAKE_SETTLED::every] for run in records.sel(Re=tests).to_numpy()]
    return Flow(values, runs, tests, truths, 0.2 * every, 600 // every)


def wake_from_rest():
    return wake("forces", given=slice(1200))._replace(settled=wake("forces").runs)


def two_tones():
    """Shedding at Williamson's Strouhal number, beside a weak tone that does not change."""

    def record(reynolds):
        t = 0.2 * np.arange(3000)
        shedding = np.exp(2j * np.pi * (0.2665 - 1.018 / reynolds**0.5) * t)
        size = 0.04 * (reynolds - 47) ** 0.5
        return size * np.column_stack([shedding.real, shedding.imag, np.sin(0.1731 * t) / 4])

    return flow(record, [100, 120, 140, 160, 180], [110, 130, 150, 170], 0.2, 900, 900)


def torus():
    def record(beta):
        t = 0.2 * np.arange(3000)
        section = (0.3 + 0.1 * beta) * np.exp(1j * (0.2192 + 0.0283 * beta) * t)
        plane = (1 + section.real) * np.exp(1j * (1 + 0.1 * beta) * t)
        return np.column_stack([plane.real, plane.imag, section.imag])

    return flow(record, [0, 0.5, 1, 1.5, 2], [0.25, 0.75, 1.25, 1.75], 0.2, 1000, 1000)


def bistable():
    """A damped particle that noise drives between two wells, as a bluff body's wake switches sides."""

    def record(noise, step=0.02):
        states = np.empty((400_000, 2))
        kicks = np.random.default_rng(round(1000 * noise)).normal(0, noise * step**0.5, len(states))
        x, v = 1.0, 0.0
        for row, kick in enumerate(kicks.tolist()):
            v += step * (x - x**3 - 0.5 * v) + kick
            x += step * v
            states[row] = x, v
        return states[::10]

    return flow(record, [0.3, 0.36, 0.42, 0.48, 0.54], [0.33, 0.39, 0.45], 0.2, 10_000, 1024)


def kuramoto_sivashinsky():
    def record(length, points=48, step=0.125):
        wavenumbers = 2 * np.pi * np.arange(points // 2 + 1) / length
        decay = np.exp(step / 2 * (wavenumbers**2 - wavenumbers**4))  # Over half a step.
        wavenumbers[-1] = 0

        def advection(spectrum):
            return -0.5j * step * wavenumbers * np.fft.rfft(np.fft.irfft(spectrum) ** 2)

        spectra = np.empty((36_001, len(wavenumbers)), complex)
        spectra[0] = np.fft.rfft(np.random.default_rng(0).normal(0, 0.3, points))
        spectra[0, 0] = 0
        for row, u in enumerate(spectra[:-1]):
            k1 = advection(u)
            k2 = advection(decay * (u + k1 / 2))
            k3 = advection(decay * u + k2 / 2)
            k4 = advection(decay**2 * u + decay * k3)
            spectra[row + 1] = decay**2 * (u + k1 / 6) + decay * (k2 + k3) / 3 + k4 / 6
        return np.fft.irfft(spectra[4001::4])

    return flow(record, [34, 35, 36, 37, 38], [34.5, 35.5, 37.5], 0.5, 4000, 256)


def brusselator():
    """A cycle that turns from round to spiked."""

    def rate(t, state, b):
        x, y = state
        return 1 - (b + 1) * x + x * x * y, b * x - x * x * y

    record = solved(rate, [1, 1], 0.1, 4000)
    return flow(record, [2.2, 2.5, 2.8, 3.1, 3.4], [2.3, 2.65, 3, 3.3], 0.1, 1200, 1200)


def noisy_probe():
    """One sensor on a cycle with a harmonic, read with 3% of noise."""

    def record(beta):
        phase = (1 + 0.15 * beta) * 0.15 * np.arange(4000)
        noise = np.random.default_rng(round(100 * beta)).normal(0, 0.03, len(phase))
        return (beta**0.5 * np.cos(phase) + 0.15 * beta * np.sin(2 * phase + beta / 3) + noise)[:, None]

    return flow(record, [1, 1.5, 2, 2.5, 3], [1.2, 1.75, 2.4, 2.8], 0.15, 1200, 1000)


def mean_field():
    """The wake model of Noack et al. (2003). Its runs start beside the steady flow."""

    def rate(t, state, growth):
        u, v, shift = state
        frequency = 1 + 0.8 * shift
        excess = growth - shift
        return excess * u - frequency * v, excess * v + frequency * u, u * u + v * v - shift

    values, tests = [0.06, 0.1, 0.14, 0.18, 0.22], [0.08, 0.11, 0.17, 0.2]
    from_rest, settled = (solved(rate, [1e-3, 0, 0], 0.2, 1800, transient) for transient in (0, 400))
    case = flow(settled, values, tests, 0.2, 900, 800)
    return case._replace(runs=list(map(from_rest, values)), settled=case.runs)


def forced_oscillator():
    """Van der Pol's oscillator at its own changing frequency, forced at a fixed one without locking."""

    def rate(t, state, frequency):
        x, v = state
        return v, 0.4 * (1 - x * x) * v - frequency**2 * x + 1.5 * np.cos(2.37 * t)

    record = solved(rate, [1, 0], 0.15, 5000)
    return flow(record, [0.95, 1, 1.05, 1.1, 1.15], [0.97, 1.025, 1.09, 1.13], 0.15, 1500, 1000)


def fitzhugh_nagumo():
    def rate(t, state, current):
        v, w = state
        return v - v**3 / 3 - w + current, 0.08 * (v + 0.7 - 0.8 * w)

    record = solved(rate, [0, 0], 0.4, 4000)
    return flow(record, [0.4, 0.55, 0.7, 0.85, 1], [0.48, 0.6, 0.8, 0.92], 0.4, 1200, 1200)


def lorenz_96():
    def rate(t, x, forcing):
        return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + forcing

    record = solved(rate, np.random.default_rng(0).normal(size=16), 0.05, 8000, transient=20)
    return flow(record, [6, 7, 8, 9, 10], [6.5, 7.7, 9.4], 0.05, 3000, 256)


FLOWS = {
    "wake-modes": lambda: wake("modes"),
    "wake-forces": lambda: wake("forces"),
    "wake-coarse": lambda: wake("forces", every=3),
    "wake-from-rest": wake_from_rest,
    "two-tones": two_tones,
    "torus": torus,
    "bistable": bistable,
    "kuramoto-sivashinsky": kuramoto_sivashinsky,
    "brusselator": brusselator,
    "noisy-probe": noisy_probe,
    "mean-field": mean_field,
    "forced-oscillator": forced_oscillator,
    "fitzhugh-nagumo": fitzhugh_nagumo,
    "lorenz-96": lorenz_96,
}
WITHHELD = ("torus", "mean-field", "forced-oscillator", "fitzhugh-nagumo", "lorenz-96")
"""The flows that had no part in the design of the model."""
