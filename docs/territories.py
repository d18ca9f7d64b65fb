"""Draws territories.png, the picture of the persistent method: `python docs/territories.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import keeptrack as kt
from keeptrack.holes.methods.persistent.watershed import landscape
from keeptrack.holes.simulate import simulate_sun

EXTENT = (0, 360, -90, 90)
SHAPE = (90, 180)  # The maps are on the method's own cells.

scene = simulate_sun(
    60, seed=5, dropout=0, lineage=0, touching=0.6, extensions=0.4, flicker_deg=1, grid=SHAPE[::-1]
)
catalogue = kt.track_holes(scene.maps["mask"])
by_map = catalogue.history.groupby("frame")
contacts = by_map["id"].nunique() - by_map["complex"].nunique()
frame = contacts[20:].idxmax()

masks = scene.maps["mask"].values[: frame + 1]
ages_days = np.arange(len(masks))[::-1]
mask, mean = (
    masks[-1],
    np.average(masks, axis=0, weights=np.exp(-ages_days / catalogue.settings.presence_days)),
)
height = landscape(mean.ravel(), catalogue.settings.group_deg).reshape(SHAPE)
ids = np.ma.masked_equal(catalogue.labels().values[frame], 0)

figure, axes = plt.subplots(2, 2, figsize=(10, 5.8), sharex=True, sharey=True, layout="constrained")
today, presence, hills, painted = axes.flat
style = {"origin": "lower", "extent": EXTENT, "interpolation": "none"}
today.imshow(mask, cmap="Greys", vmax=1.3, **style)
today.set(title="Today's map: some holes touch", ylabel="Latitude, °")
presence.imshow(mean, cmap="Greys", vmax=1.3, **style)
presence.set(title="Presence: the necks come and go")
hills.contourf(height, 10, cmap="YlOrBr", origin="lower", extent=EXTENT)
hills.set(title="Blurred: hills, with low saddles", xlabel="Carrington longitude, °", ylabel="Latitude, °")
ranks = np.ma.array(np.searchsorted(np.unique(ids.compressed()), ids), mask=ids.mask)
painted.imshow(ranks * 7 % 20, cmap="tab20", vmin=0, vmax=20, **style)
for hole in catalogue.history.query(f"frame == {frame}").itertuples():
    place = np.clip(hole.lon, 12, 348), np.clip(hole.lat, -82, 82)
    painted.text(*place, hole.id, ha="center", va="center", fontsize=9)
painted.set(title="Painted back: each keeps its ID", xlabel="Carrington longitude, °")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
