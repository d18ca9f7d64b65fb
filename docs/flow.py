"""Draws flow.png, a predicted flow beside the true one: `python docs/flow.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import welch

import keeptrack as kt
from keeptrack.sweep import simulate

DT, UNSEEN, SEGMENT = 0.2, 85, 1000
VALUES = [60, 75, 100, 125, 150]
BLUE, GREY = "#2f66a0", "#b8bec6"


def wake(t, state, reynolds):
    """The tutorial's system."""
    lift, lag, drag = state
    growth = 0.004 * (reynolds - 47) - lift**2 - lag**2
    frequency = 2 * np.pi * (0.2665 - 1.018 / np.sqrt(reynolds))
    return growth * lift - frequency * lag, growth * lag + frequency * lift, 1 + 4 * lift**2 - drag


runs = simulate(wake, VALUES, samples=1500, dt=DT, initial=[0.001, 0, 1], transient=0)
sweep = kt.cluster_sweep(runs, VALUES, k=10, dt=DT)
predicted = sweep.trajectory(UNSEEN, 3000)
[true] = simulate(wake, [UNSEEN], samples=3000, dt=DT, initial=[0.001, 0, 1]).to_numpy()

figure, (record, orbits, spectra) = plt.subplots(1, 3, figsize=(11, 3.3), layout="constrained")
record.plot(runs.time, runs[0, :, 0], color="0.3", linewidth=0.6)
record.axvspan(0, sweep.reports[0].start_time, color=GREY, alpha=0.4, linewidth=0)
record.text(5, 0.2, "left out")
record.set(title=f"The run at Re = {VALUES[0]}", xlabel="time", ylabel="lift", xlim=(0, 300))

for index, style in ((1, "--"), (2, ":")):
    [run] = sweep.samples(index)
    orbits.plot(*run[-42:, ::2].T, style, color="0.3", linewidth=0.8, label=f"Re = {VALUES[index]}")
orbits.legend(frameon=False, loc="upper center", fontsize=8)
for name, states, colour, width in (("true", true, GREY, 5), ("predicted", predicted, BLUE, 1.2)):
    orbits.plot(states[:, 0], states[:, 2], color=colour, linewidth=width / 2)
    frequencies, power = welch(states, 1 / DT, nperseg=SEGMENT, axis=0)
    spectra.semilogy(frequencies, power.sum(axis=1), color=colour, linewidth=width, label=name)
orbits.set(title=f"The orbit at Re = {UNSEEN}, never run", xlabel="lift", ylabel="drag")
spectra.set(title="Its spectrum", xlabel="frequency", ylabel="power", xlim=(0.05, 0.45), ylim=(1e-5, 100))
spectra.legend(frameon=False)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
