"""The maps that benchmarks run on. The sample data is not part of the repository."""

from pathlib import Path

import numpy as np
import xarray as xr

from keeptrack.holes.simulate import simulate_sun

DATA = Path(__file__).parents[2] / "shared" / "data"


def two_hourly_maps():
    """48 real maps with their published IDs, or simulated ones where the samples are absent."""
    if DATA.is_dir():
        return xr.load_dataset(DATA / "chmap-2010.nc").rename(published_id="truth")
    print("  (no sample data: these are simulated maps)")
    maps = simulate_sun(48, 1 / 12, grid=(400, 160)).maps
    return maps.assign(mask=maps["mask"].astype(np.uint8))


def repeated(maps, count):
    """The maps over and over, two hours apart."""
    times = maps.time.values[0] + np.arange(count) * np.timedelta64(2, "h")
    return maps.isel(time=np.arange(count) % maps.sizes["time"]).assign_coords(time=times)
