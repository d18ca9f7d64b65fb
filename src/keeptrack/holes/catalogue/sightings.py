"""A sighting is one hole in one map: its regions taken together."""

import numpy as np

from keeptrack.holes.catalogue import classes
from keeptrack.holes.catalogue.arrays import pairs, signed_angle
from keeptrack.holes.catalogue.rates import Fixes
from keeptrack.holes.records import record

SIGHTING = np.dtype(
    record("frame id complex", "day area_sr lat lon concentration lat_min lat_max east_deg west_deg").descr
    + [(name, "i1") for name in ("polarity", "cut", "polar", "hole_class")]  # Many years hold a million.
)
"""`polar` is whether it reaches a pole by itself. `east_deg` and `west_deg` reach from centroid to edge."""

_WIDEST_FIX_DEG = 180.0  # The centroid of a wider hole says little of how it turns.


class Groups:
    """REGION records, grouped by map and ID."""

    def __init__(self, regions: np.ndarray) -> None:
        self._order = np.lexsort((-regions["area_sr"], regions["id"], regions["frame"]))
        new_map = np.diff(regions["frame"][self._order], prepend=-1) != 0
        begins = new_map | (np.diff(regions["id"][self._order], prepend=-1) != 0)
        self._starts = np.flatnonzero(begins)
        self.sizes = np.diff(self._starts, append=len(regions))
        self.largest = self._order[self._starts]
        """The place of each group's largest region."""
        self.of_region = np.empty(len(regions), int)
        self.of_region[self._order] = np.cumsum(begins) - 1

    def reduce(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """A value for each group, from one for each region."""
        return operation.reduceat(values[self._order], self._starts)

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of the known values, if there is one."""
        unknown = np.isnan(values)
        sums = self.reduce(np.add, np.where(unknown, 0, values))
        return np.where(self.reduce(np.logical_and, unknown), np.nan, sums)

    def widest(self, regions: np.ndarray) -> np.ndarray:
        """The place of each group's widest region."""
        return np.lexsort((-regions["lon_width_deg"], self.of_region))[self._starts]


def sightings_of(regions: np.ndarray, days: np.ndarray, groups: Groups) -> np.ndarray:
    """SIGHTING records in order of map and ID, from all the regions of some maps and each region's day."""
    sightings = np.zeros(len(groups.largest), SIGHTING)
    for name in ("frame", "id", "polarity"):
        sightings[name] = regions[name][groups.largest]
    sightings["day"] = days[groups.largest]
    sightings["cut"] = groups.reduce(np.maximum, regions["cut"])
    sightings["lat_min"] = groups.reduce(np.minimum, regions["lat_min"])
    sightings["lat_max"] = groups.reduce(np.maximum, regions["lat_max"])
    _locate(sightings, regions, groups)

    net_flux = groups.total(regions["net_flux_mx"])
    known = ~np.isnan(net_flux)  # Signed open field gives polarity without flux.
    sightings["polarity"][known] = np.sign(net_flux[known])

    # Format 1 stored no contacts, and no two of its regions touch.
    contacts = np.where(regions["contact"] < 0, -1 - regions["region"], regions["contact"])
    contacts = np.unique(pairs(regions["frame"], contacts), return_inverse=True)[1]
    sightings["complex"] = classes.complexes(regions["region"], groups.of_region, contacts)[groups.largest]
    polar = groups.reduce(np.logical_or, classes.reaches_pole(regions))
    sightings["polar"] = polar
    sightings["hole_class"] = classes.classify(
        polar, sightings["complex"], sightings["lat_min"], sightings["lat_max"]
    )
    return sightings


def _locate(sightings: np.ndarray, regions: np.ndarray, groups: Groups) -> None:
    """Fill in the area, the centroid and how far the edges lie from it."""
    lat, lon = np.radians(regions["lat"]), np.radians(regions["lon"])
    moment = regions["area_sr"] * regions["concentration"]
    x = groups.reduce(np.add, moment * np.cos(lat) * np.cos(lon))
    y = groups.reduce(np.add, moment * np.cos(lat) * np.sin(lon))
    z = groups.reduce(np.add, moment * np.sin(lat))
    sightings["area_sr"] = groups.reduce(np.add, regions["area_sr"])
    sightings["concentration"] = np.sqrt(x * x + y * y + z * z) / sightings["area_sr"]
    sightings["lat"] = np.degrees(np.arctan2(z, np.hypot(x, y)))
    sightings["lon"] = np.degrees(np.arctan2(y, x)) % 360 % 360  # −1e-20 % 360 is 360.

    half_width = regions["lon_width_deg"] / 2
    middle = signed_angle(regions["lon_start"] + half_width - sightings["lon"][groups.of_region])
    sightings["east_deg"] = groups.reduce(np.maximum, half_width - middle).clip(0, 180)
    sightings["west_deg"] = groups.reduce(np.maximum, half_width + middle).clip(0, 180)


def fixes_of(sightings: np.ndarray, ids: np.ndarray) -> Fixes:
    """The sightings whose centroid moves with the hole. A cut hole's follows the limb, and a cap has none.

    Those that share one of `ids` are to be fitted together.
    """
    narrow = sightings["east_deg"] + sightings["west_deg"] <= _WIDEST_FIX_DEG
    usable = np.flatnonzero(narrow & (sightings["cut"] == 0) & (sightings["polar"] == 0))
    usable = usable[np.argsort(ids[usable], kind="stable")]
    return Fixes(ids[usable], *(sightings[name][usable] for name in Fixes._fields[1:]))
