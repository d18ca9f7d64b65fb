"""Draws wind.png, a forecast for a simulated Sun: `python docs/wind.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.dates import DateFormatter

import keeptrack as kt
from keeptrack.holes.catalogue.wind import streams
from keeptrack.holes.simulate import simulate_sun

catalogue = kt.track_holes(simulate_sun(60, seed=11, view_deg=80, start="2015-05-01").maps["mask"])
hours = catalogue.wind_forecast()

figure, axes = plt.subplots(figsize=(9, 3.2), layout="constrained")
axes.fill_between(hours["time"], hours["low_km_s"], hours["high_km_s"], alpha=0.2, label="80% interval")
axes.plot(hours["time"], hours["speed_km_s"], label="Hourly speed")
found = streams(catalogue, hours)
reach = np.abs(found[["peak_low_km_s", "peak_high_km_s"]].to_numpy().T - found["peak_km_s"].to_numpy())
axes.errorbar(found["peak"], found["peak_km_s"], reach, fmt="o", color="C1", label="A stream's highest hour")
for stream in found.itertuples():
    axes.annotate(f"hole {stream.id}", (stream.peak, stream.peak_km_s), (6, 4), textcoords="offset points")
axes.set(ylabel="Speed at Earth, km/s", title="A simulated Sun, from the maps alone")
axes.xaxis.set_major_formatter(DateFormatter("%d %b"))
figure.legend(loc="outside lower center", ncols=3, frameon=False)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
