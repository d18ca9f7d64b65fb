"""How well and how fast holes are detected, and whether three magnetograms of one day are read alike.

The EUV maps, magnetograms and people's masks of 2011 are from Jatla, Pattichis and Arge
(github.com/VJatla/HeliosTransaction). The magnetograms of 2018 are from GONG, SDO/HMI and ADAPT. The maps
of 2007 are from NASA's STEREO-A browse pictures. The AIA dates are those of Reiss et al. (2024), with the
masks of CHRONNOS (Jarolim et al. 2021).
"""

import numpy as np
import xarray as xr
from scipy import ndimage

from benchmarks.samples import DATA
from benchmarks.timing import best_seconds, one_core, report
from keeptrack import detect_holes, track_holes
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
    agreement()
    magnetograms()
    with one_core():
        speed("euvi-2007.nc", "log", detecting_at_most=4, tracking_at_most=8)
        speed("aia-15-dates.nc", "linear")
        speed("consensus-2011/euv.nc", "log")


def agreement() -> None:
    euv, drawn, br = (read_maps(DATA / "consensus-2011" / f"{name}.nc") for name in ("euv", "mask", "br"))
    found = detect_holes(euv, "log")
    print("Detection against people's masks, as intersection over union")
    report("27 maps", intersection_over_union(found, drawn), at_least=0.65)
    report("the first 13", intersection_over_union(found, drawn[:13]))
    report("the last 14", intersection_over_union(found, drawn[13:]))
    report("27 maps, filaments rejected", intersection_over_union(detect_holes(euv, "log", br=br), drawn))

    print("Against CHRONNOS")
    aia = xr.load_dataset(DATA / "aia-15-dates.nc")
    found = detect_holes(aia["euv"], "linear")
    report("15 hard dates of AIA", intersection_over_union(found, aia["mask"]), at_least=0.72)


def magnetograms() -> None:
    print("Correlation with GONG on 2018-11-06")
    gong, hmi, adapt = (read_maps(DATA / "formats" / name) for name in ("mrzqs*", "hmi.mrdaily*", "adapt*"))
    report("HMI", correlation(hmi, gong), at_least=0.9)
    report("ADAPT", correlation(adapt, gong), at_least=0.8)


def speed(
    name: str, scale: str, detecting_at_most: float | None = None, tracking_at_most: float | None = None
) -> None:
    euv = xr.load_dataset(DATA / name)["euv"]
    blurring, detecting, tracking = best_seconds(
        lambda: ndimage.gaussian_filter(euv.values, (0, 2, 2)),
        lambda: detect_holes(euv, scale),
        lambda: track_holes(euv, detect=True, scale=scale),
    )
    print(f"{name}, {euv.sizes['lon']} × {euv.sizes['lat']}, over a Gaussian filter of σ = 2 on each map")
    report("detect_holes", detecting / blurring, at_most=detecting_at_most)
    report("track_holes with detection", tracking / blurring, at_most=tracking_at_most)
    report("milliseconds to detect a map", 1000 * detecting / len(euv))
