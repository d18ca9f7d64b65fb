"""How well holes are detected, and whether three magnetograms of one day are read alike.

The EUV maps, magnetograms and people's masks of 2011 are from Jatla, Pattichis and Arge
(github.com/VJatla/HeliosTransaction). The magnetograms of 2018 are from GONG, SDO/HMI and ADAPT.
"""

import numpy as np
import xarray as xr

from benchmarks.samples import DATA
from benchmarks.timing import best_seconds, report
from keeptrack import detect_holes
from keeptrack.holes.readers import read_maps


def intersection_over_union(found: xr.DataArray, drawn: xr.DataArray) -> float:
    """By area, on the grid of the drawn masks, over all maps together and where both are observed."""
    found = found.reindex_like(drawn, method="nearest")
    area = np.cos(np.radians(drawn.lat)) * (found.notnull() & drawn.notnull())
    return float((area * ((found == 1) & (drawn == 1))).sum() / (area * ((found == 1) | (drawn == 1))).sum())


def correlation(one: xr.DataArray, other: xr.DataArray) -> float:
    """Of two magnetograms, averaged into 10° cells between ±60°."""

    def cells(field: xr.DataArray) -> np.ndarray:
        bands = field[0].groupby_bins("lat", np.arange(-60, 61, 10), right=False).mean()
        return bands.groupby_bins("lon", np.arange(0, 361, 10), right=False).mean().values.ravel()

    return float(np.corrcoef(cells(one), cells(other))[0, 1])


def main() -> None:
    if not DATA.is_dir():
        print("  (no sample data)")
        return
    euv, drawn, br = (read_maps(DATA / "consensus-2011" / f"{name}.nc") for name in ("euv", "mask", "br"))
    found = detect_holes(euv, "log")
    print("Detection against people's masks, as intersection over union")
    report("27 maps", intersection_over_union(found, drawn), at_least=0.60)
    report("the first 13", intersection_over_union(found, drawn[:13]))
    report("the last 14", intersection_over_union(found, drawn[13:]))
    report("27 maps, filaments rejected", intersection_over_union(detect_holes(euv, "log", br=br), drawn))

    print("Correlation with GONG on 2018-11-06")
    gong, hmi, adapt = (read_maps(DATA / "formats" / name) for name in ("mrzqs*", "hmi.mrdaily*", "adapt*"))
    report("HMI", correlation(hmi, gong), at_least=0.9)
    report("ADAPT", correlation(adapt, gong), at_least=0.8)

    print("Milliseconds a map")
    images = DATA / "formats" / "*.CHMap.fits"
    detecting, projecting = best_seconds(lambda: detect_holes(euv, "log"), lambda: read_maps(images))
    report("detecting holes in 360 × 180 pixels", 1000 * detecting / len(euv))
    report("reading and projecting a tile-compressed 4096² image", 1000 * projecting / 2)
