"""The table of rotations: the whole Sun, as the maps of each Carrington rotation show it together."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.remembered import looks_of, remember
from keeptrack.holes.catalogue.tables.sightings import SIGHTING, stored_regions
from keeptrack.holes.catalogue.tables.totals import row_heights
from keeptrack.holes.sphere import sun

POLAR_LAT_DEG = 60.0
POLAR_SR = 2 * np.pi * (1 - np.sin(np.radians(POLAR_LAT_DEG)))

_COLUMNS = [
    "observed_fraction",
    "area_sr",
    "low_area_sr",
    "open_flux_mx",
    "north_polar_seen",
    "north_polar_area_sr",
    "south_polar_seen",
    "south_polar_area_sr",
]


def rotations_table(maps: MapRange) -> pd.DataFrame:
    numbers = np.floor(sun.carrington_rotation(maps.days)).astype(int)
    numbers, starts, counts = np.unique(numbers, return_index=True, return_counts=True)
    parts = (maps.part(maps.span[start : start + count]) for start, count in zip(starts, counts, strict=True))
    table = pd.DataFrame(
        map(_rotation, parts), pd.Index(numbers, name="carrington_rotation"), _COLUMNS, float
    )
    return table.reset_index()


def _rotation(maps: MapRange) -> dict[str, float]:
    grid = maps.layout.grid
    share = remember(looks_of(maps), maps.days[-1], fading_days=np.inf).share
    seen, share = ~np.isnan(share), np.nan_to_num(share)

    def integral(values: np.ndarray, south: float = -90, north: float = 90) -> float:
        return row_heights(grid, south, north) @ values @ np.radians(np.diff(grid.lon_edges))

    row = {
        "observed_fraction": round(integral(seen) / (4 * np.pi), 12),
        "area_sr": integral(share),
        "low_area_sr": integral(share, -POLAR_LAT_DEG, POLAR_LAT_DEG),
        "open_flux_mx": integral(share * _mean_field(maps)),
    }
    for pole, band in (("north", (POLAR_LAT_DEG, 90)), ("south", (-90, -POLAR_LAT_DEG))):
        seen_sr = integral(seen, *band)
        row[f"{pole}_polar_seen"] = round(seen_sr / POLAR_SR, 12)
        row[f"{pole}_polar_area_sr"] = integral(share, *band) / seen_sr * POLAR_SR if seen_sr else np.nan
    return row


def _mean_field(maps: MapRange) -> np.ndarray | float:
    """At each pixel, the mean over looks of its hole's field without the sign, in maxwells a steradian.

    It is 0 where no hole had a known field, and NaN if that is everywhere.
    """
    regions = stored_regions(maps).dropna(subset="net_flux_mx")
    if regions.empty:
        return np.nan
    regions = regions.assign(field_sr=regions["area_sr"] * regions["field_fraction"])
    holes = regions.groupby(SIGHTING)[["net_flux_mx", "field_sr"]].sum()
    fields = (holes["net_flux_mx"].abs() / holes["field_sr"]).unstack("frame")
    sums, says = np.zeros((2, *maps.layout.grid.shape))
    for look in looks_of(maps):
        if look.frame in fields:
            in_hole = look.id > 0
            field = fields[look.frame].reindex(look.id[in_hole]).to_numpy()
            say = look.say[in_hole] * ~np.isnan(field)
            sums[in_hole] += say * np.nan_to_num(field)
            says[in_hole] += say
    return sums / np.where(says > 0, says, 1)
