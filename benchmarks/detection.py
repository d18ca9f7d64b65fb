"""How well and how fast holes are detected, and whether three magnetograms of one day are read alike.

The EUV maps, magnetograms and people's masks of 2011 are from Jatla, Pattichis and Arge
(github.com/VJatla/HeliosTransaction). The magnetograms of 2018 are from GONG, SDO/HMI and ADAPT. The maps
of 2007 are from NASA's STEREO-A browse pictures. The AIA dates are those of Reiss et al. (2024), with the
masks of CHRONNOS (Jarolim et al. 2021). The boxes of 2010 and 2011 were drawn by people
(github.com/mahathir68/solar-event-detection-YOLOv8).

`python -m benchmarks.detection --refit` fits the detector's weights again, and writes them into the package.
"""

import argparse
from itertools import pairwise

import numpy as np
import xarray as xr
from scipy import ndimage

from benchmarks.detection_fit import Sample, boxes, by_halves, chronnos, fit, people, refit
from benchmarks.detection_scores import observed_area, region_sums, scores
from benchmarks.samples import DATA
from benchmarks.timing import best_seconds, one_core, report
from keeptrack import detect_holes, track_holes
from keeptrack.holes.readers import read_maps

TARGETS = {
    "consensus-2011": {"iou": 0.70, "iou60": 0.60, "steady": 0.68},
    "aia-15-dates": {"iou": 0.76, "worst": 0.40},
    "aia-2010-2011": {"mixed": 0.04, "unipolar": 6.8, "steady": 0.70, "boxes_hit": 0.97},
}
LAST_ACTIVE_YEAR = 2015
LOW_LAT_DEG = 45
LARGE_SR = 0.01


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
    month, dates = people(), chronnos()
    agreement(month, dates)
    withheld(month, dates)
    uncertainties(month)
    magnetograms()
    with one_core():
        speed("euvi-2007.nc", "log", at_most=15)
        speed("aia-15-dates.nc", "linear")
        speed("consensus-2011/euv.nc", "log")


def agreement(month: Sample, dates: Sample) -> None:
    print("Agreement, with the weights as shipped: fitted to the first two")
    for name, sample in zip(TARGETS, (month, dates, boxes()), strict=True):
        found = detect_holes(sample.data["euv"], sample.scale)
        figures = scores(found, sample.data)
        for score, target in TARGETS[name].items():
            report(
                f"{name}: {score}", figures[score], **{"at_most" if score == "mixed" else "at_least": target}
            )
        if "mask" in sample.data:
            low = observed_area(sample.data) * (abs(sample.data.lat.values) < LOW_LAT_DEG)[:, None]
            ratio = low[found.values == 1].sum() / low[sample.data["mask"].values > 0.5].sum()
            report(f"{name}: found area over drawn, within {LOW_LAT_DEG}° of the equator", ratio)
    without_filaments = detect_holes(month.data["euv"], "log", br=month.data["br"])
    report("consensus-2011: iou, with filaments rejected", scores(without_filaments, month.data)["iou"])


def withheld(month: Sample, dates: Sample) -> None:
    alone = [month.probabilities(fit(dates.examples())), dates.probabilities(fit(month.examples()))]
    for title, both in (("the other halves of both sets", by_halves(month, dates)), ("the other set", alone)):
        print(f"Agreement, with weights fitted to {title}")
        for name, sample, found in zip(TARGETS, (month, dates), both, strict=False):
            figures = scores(found, sample.data)
            for score in TARGETS[name]:
                report(f"{name}: {score}", figures[score])
        near_maximum = (dates.data.time.dt.year <= LAST_ACTIVE_YEAR).values
        iou = scores(both[1][near_maximum], dates.data.isel(time=near_maximum))["iou"]
        report(f"aia-15-dates: iou, on the {near_maximum.sum()} dates near solar maximum", iou)
    unseen = xr.load_dataset(DATA / "euvi-2016.nc")[["euv"]]
    print("On a series that had no part in the design")
    report("euvi-2016: steady", scores(detect_holes(unseen["euv"], "log"), unseen)["steady"])


def uncertainties(month: Sample) -> None:
    """Holes that overlap, ours or the people's, are compared as one."""
    data = month.data
    area, drawn = observed_area(data), data["mask"].values > 0.5
    probability = detect_holes(data["euv"], "log", probability=True).values
    print("Share of the area that people drew as hole, by our probability")
    for low, high in pairwise([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]):
        within = (probability > low) & (probability <= high)
        report(f"{low} to {high}", area[within & drawn].sum() / area[within].sum())

    print("Stated uncertainty against the difference from people, in holes of 0.01 sr or more")
    looser, ours, tighter = (probability > level for level in (0.25, 0.5, 0.75))
    is_large = region_sums(ours | drawn | looser, area * ours)[0] >= LARGE_SR
    for name, values in (("area", area), ("net flux", area * data["br"].fillna(0).values)):
        parts = (values * part for part in (ours, drawn, looser & ~ours, ours & ~tighter))
        own, theirs, gained, lost = region_sums(ours | drawn | looser, *parts)[:, is_large]
        stated, difference = np.maximum(abs(gained), abs(lost)), abs(own - theirs)
        report(f"{name}: median uncertainty, as a share", np.median(stated / abs(own)))
        report(f"{name}: median difference, as a share", np.median(difference / abs(own)))
        report(
            f"{name}: share of {len(own)} differences within the uncertainty", np.mean(difference <= stated)
        )


def magnetograms() -> None:
    print("Correlation with GONG on 2018-11-06")
    gong, hmi, adapt = (read_maps(DATA / "formats" / name) for name in ("mrzqs*", "hmi.mrdaily*", "adapt*"))
    report("HMI", correlation(hmi, gong), at_least=0.9)
    report("ADAPT", correlation(adapt, gong), at_least=0.8)


def speed(name: str, scale: str, at_most: float | None = None) -> None:
    euv = xr.load_dataset(DATA / name)["euv"]
    blurring, detecting, tracking = best_seconds(
        lambda: ndimage.gaussian_filter(euv.values, (0, 2, 2)),
        lambda: detect_holes(euv, scale),
        lambda: track_holes(euv, detect=True, scale=scale),
    )
    print(f"{name}, {euv.sizes['lon']} × {euv.sizes['lat']}, over a Gaussian filter of σ = 2 on each map")
    report("detect_holes", detecting / blurring)
    report("track_holes with detection", tracking / blurring, at_most=at_most)
    report("milliseconds to detect a map", 1000 * detecting / len(euv))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score the detector, or fit its weights.")
    parser.add_argument(
        "--refit", action="store_true", help="fit the weights and write them into the package"
    )
    if not parser.parse_args().refit:
        main()
    elif DATA.is_dir():
        refit()
    else:
        parser.error(f"the drawn masks are not in {DATA}")
