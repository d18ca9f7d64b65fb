"""Scores of detected holes, by area and pooled over a series. Arrays are (time, lat, lon)."""

import numpy as np
import xarray as xr

from keeptrack.holes.detection.morphology import label

LOW_LAT_DEG = 60
LEAST_UNIPOLARITY = 0.3  # A region with less net flux over unsigned flux is most likely a filament.
LEAST_BOX_COVER = 0.05
NEXT_DAY = np.timedelta64(38, "h")


def scores(found: np.ndarray, data: xr.Dataset) -> dict[str, float]:
    """All that the variables of `data` allow.

    With `mask`: `iou`, the intersection over union; `iou60`, the same within 60° of the equator; and `worst`,
    that of the worst map. With `box`: `boxes_hit`, the share of people's boxes that are 5% covered. With
    `br`: `mixed`, the share of found area in regions of mixed polarity; and `unipolar`, the rest, in % of
    what is observed. With daily maps: `steady`, the intersection over union of two days running.
    """
    area = observed_area(data)
    found = (np.asarray(found) > 0.5) & (area > 0)
    result = {}
    if "mask" in data:
        drawn = data["mask"].values > 0.5
        result["iou"] = overlap(found, drawn, area)
        result["iou60"] = overlap(found, drawn, area * (abs(data.lat.values) < LOW_LAT_DEG)[:, None])
        result["worst"] = min(map(overlap, found, drawn, area))
    if "box" in data:
        size, covered = region_sums(data["box"].values > 0.5, area, area * found)
        result["boxes_hit"] = np.mean(covered >= LEAST_BOX_COVER * size)
    if "br" in data:
        flux = area * data["br"].fillna(0).values
        size, net, unsigned = region_sums(found, area, flux, abs(flux))
        is_mixed = abs(net) < LEAST_UNIPOLARITY * unsigned
        result["mixed"] = size[is_mixed].sum() / size.sum()
        result["unipolar"] = 100 * size[~is_mixed].sum() / area.sum()
    days = np.flatnonzero(np.diff(data.time.values) < NEXT_DAY)
    if len(days):
        result["steady"] = overlap(found[days], found[days + 1], np.minimum(area[days], area[days + 1]))
    return {name: float(value) for name, value in result.items()}


def observed_area(data: xr.Dataset) -> np.ndarray:
    """Of each pixel of an even grid, in steradians; 0 where there is no brightness."""
    lat, lon = np.radians(data.lat.values), np.radians(data.lon.values)
    return (np.cos(lat) * (lat[1] - lat[0]) * (lon[1] - lon[0]))[:, None] * data["euv"].notnull().values


def overlap(one: np.ndarray, other: np.ndarray, area: np.ndarray) -> float:
    return area[one & other].sum() / area[one | other].sum()


def region_sums(masks: np.ndarray, *quantities: np.ndarray) -> np.ndarray:
    """A row for each quantity, and a column for each connected region of each map."""
    columns = []
    for frame, mask in enumerate(masks):
        _, regions = np.unique(label(mask)[mask], return_inverse=True)
        columns.append([np.bincount(regions, quantity[frame][mask]) for quantity in quantities])
    return np.hstack(columns)
