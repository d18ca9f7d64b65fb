"""Draw detection.png from a made-up corona: `python docs/detection.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from scipy import ndimage

import keeptrack as kt

LAT, LON = np.arange(-89.75, 90, 0.5), np.arange(0.25, 360, 0.5)
RANDOM = np.random.default_rng(1)


def noise(grain_deg):
    field = ndimage.gaussian_filter(RANDOM.normal(size=(len(LAT), len(LON))), 2 * grain_deg, mode="wrap")
    return field / field.std()


def corona():
    """Log brightness with three holes, a filament, two active regions and many bright points."""
    lat, lon = LAT[:, None] + 2.5 * noise(4), LON + 2.5 * noise(4)

    def patch(centre_lat, centre_lon, height, width):
        return np.exp(-(np.hypot((lat - centre_lat) / height, (lon - centre_lon) / width) ** 4))

    holes = 1.1 * patch(-90, 180, 28, np.inf) + 1.3 * patch(20, 90, 24, 14) + 0.65 * patch(-15, 290, 13, 17)
    filament = 0.7 * patch(35, 215, 2, 28)
    active = 1.6 * (patch(-15, 150, 7, 11) + patch(18, 320, 6, 9))
    points = 12 * ndimage.gaussian_filter((RANDOM.random(lat.shape) < 4e-4).astype(float), 1.3)
    log = 5 + 0.15 * noise(1) + 0.1 * noise(6) + active + points - holes - filament
    return xr.DataArray(log, {"lat": LAT, "lon": LON})


if __name__ == "__main__":
    euv = corona()
    probability = kt.detect_holes(euv, scale="log", probability=True)
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 2.9), sharey=True, layout="constrained")
    extent = (0, 360, -90, 90)
    left.imshow(euv, "gray", vmin=3.4, vmax=6.2, origin="lower", extent=extent)
    left.contour(LON, LAT, probability, [0.5], colors="gold", linewidths=0.9)
    left.set(title="Brightness, and the mask's edge", xlabel="Longitude (°)", ylabel="Latitude (°)")
    figure.colorbar(
        right.imshow(probability, "Blues", vmin=0, vmax=1, origin="lower", extent=extent), shrink=0.8
    )
    right.set(title="Probability", xlabel="Longitude (°)")
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
