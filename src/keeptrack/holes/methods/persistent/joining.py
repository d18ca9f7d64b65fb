"""Stage 5: join hills over high passes into territories.

How high a pass must be depends on whose the hills were. It takes more to join two holes than to keep one
together, so a neck that comes and goes changes nothing.
"""

from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.methods.persistent.cells import AREA_SR, LAT, NOBODY, View
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hills import Hills
from keeptrack.holes.methods.persistent.hole import Hole
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.presence import Landscape
from keeptrack.holes.methods.persistent.settings import PersistentSettings

_CLAIM_DECIMALS = 9


@dataclass(eq=False)
class Territory:
    """One hill, or several that have been joined. Holes are named by their place in the list of holes."""

    hills: list[int]
    height: float
    lat: float
    """Those of its highest peak."""
    polarity: int
    area_sr: float
    """How much of it is hole in the new map."""
    claims: dict[int, float] = field(default_factory=dict)
    """How much presence each hole has had on it, in steradians."""
    neighbours: set[int] = field(default_factory=set)
    """The hills that border on it."""

    @property
    def claimant(self) -> int:
        """The hole with the greatest claim."""
        if not self.claims:
            return NOBODY
        return min(self.claims, key=self.rank)

    def rank(self, hole: int) -> tuple[float, int]:
        """Orders claims: the greater first and, where they differ only by rounding, the older hole."""
        return -round(self.claims[hole], _CLAIM_DECIMALS), hole

    def absorb(self, lower: "Territory") -> None:
        self.hills += lower.hills
        self.polarity = self.polarity or lower.polarity
        self.area_sr += lower.area_sr
        self.neighbours |= lower.neighbours
        for hole, claim in lower.claims.items():
            self.claims[hole] = self.claims.get(hole, 0.0) + claim


def survey(hills: Hills, landscape: Landscape, footprints: Footprints, view: View) -> list[Territory]:
    """Each hill as a territory of its own, with the claims that these footprints have on it."""
    covered = np.flatnonzero(view.cover > 0)
    areas_sr = np.bincount(hills.of_cell[covered], view.cover[covered] * AREA_SR[covered], len(hills.peaks))
    columns = landscape.height[hills.peaks], LAT[hills.peaks], landscape.side[hills.peaks], areas_sr
    rows = zip(*(column.tolist() for column in columns), strict=True)
    territories = [Territory([hill], *row) for hill, row in enumerate(rows)]

    on_hills = footprints.where(hills.of_cell[footprints.cell] != NOBODY)
    claims = Pairs.of(hills.of_cell[on_hills.cell], on_hills.hole)
    for hill, hole, claim_sr in claims.rows(claims.sums(on_hills.presence * AREA_SR[on_hills.cell])):
        territories[hill].claims[hole] = claim_sr
    for one, other, _ in hills.passes:
        territories[one].neighbours.add(other)
        territories[other].neighbours.add(one)
    return territories


def join_hills(
    hills: list[Territory],
    passes: list[tuple[int, int, float]],
    holes: list[Hole],
    settings: PersistentSettings,
) -> list[Territory]:
    """Go through the passes from the highest down, and join what each allows."""
    territory_of = list(hills)
    for one, other, height in passes:
        higher, lower = territory_of[one], territory_of[other]
        if higher is lower:
            continue
        if higher.height < lower.height:
            higher, lower = lower, higher
        if height > lower.height * needed_pass(higher, lower, holes, settings):
            higher.absorb(lower)
            for hill in lower.hills:
                territory_of[hill] = higher
    return list(dict.fromkeys(territory_of))


def needed_pass(one: Territory, other: Territory, holes: list[Hole], settings: PersistentSettings) -> float:
    """The share of the lower peak that a pass must exceed to join two territories. None exceeds 1."""
    if one.polarity * other.polarity < 0:
        return 1.0
    lower_lat, higher_lat = sorted([abs(one.lat), abs(other.lat)])
    if higher_lat > settings.cap_lat_deg and lower_lat < settings.extension_lat_deg:
        return 1.0
    first, second = one.claimant, other.claimant
    if NOBODY in (first, second):
        return settings.join_pass
    if first == second:
        return settings.split_pass
    return settings.merge_pass
