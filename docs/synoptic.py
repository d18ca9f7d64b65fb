"""Draw `synoptic.png` from simulated maps: `python docs/synoptic.py`."""

from pathlib import Path

import matplotlib.pyplot as plt

import keeptrack as kt
from keeptrack.holes.simulate import simulate_sun

maps = simulate_sun(40, seed=2, view_deg=75, hiding=0.1).maps["mask"]
panels = {"The last map": maps[-1], "catalogue.synoptic()": kt.track_holes(maps).synoptic()}

figure, axes = plt.subplots(1, 2, figsize=(9, 2.7), sharey=True, layout="constrained")
for ax, (title, values) in zip(axes, panels.items(), strict=True):
    mesh = values.plot(ax=ax, cmap="Blues", vmin=0, vmax=1, add_colorbar=False, add_labels=False)
    ax.set(title=title, xlabel="Carrington longitude, °", facecolor="0.75", xticks=range(0, 361, 90))
axes[0].set(ylabel="Latitude, °", yticks=range(-90, 91, 45))
figure.colorbar(mesh, ax=axes, label="Share that is hole")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
