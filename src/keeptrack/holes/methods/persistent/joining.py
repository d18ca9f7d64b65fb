"""Stage 6: join hills over high passes into territories.

How high a pass must be depends on whose the hills were. It takes more to join two holes than to keep one
together, so a neck that comes and goes changes nothing.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.methods.persistent.cells import (
    AREA_SR,
    DIRECTION,
    LAT,
    NOBODY,
    WHOLE_SUN,
    View,
    sum_by_owner,
)
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hills import Hills
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.terrain import Landscape

CLAIM_DECIMALS = 9
"""Amounts of presence that agree to so many decimals are a tie."""


@dataclass(eq=False)
class Territory:
    """One hill, or several that have been joined. Holes are named by their place in the list of holes."""

    hills: list[int]
    height: float
    lat: float
    """Those of its highest peak."""
    centre: list[float]
    """The sum of the directions of its peaks, each times its height."""
    polarity: int
    area_sr: float
    """How much of it is hole in the new map."""
    hidden_sr: float = 0.0
    """How much of the presence on it is out of view."""
    claims: dict[int, float] = field(default_factory=dict)
    """How much presence each hole has had on it, in steradians."""
    neighbours: set[int] = field(default_factory=set)
    """The hills that border on it."""

    @property
    def claimant(self) -> int:
        """The hole with the greatest claim."""
        if len(self.claims) < 2:
            return next(iter(self.claims), NOBODY)
        return min(self.claims, key=self.rank)

    def rank(self, hole: int) -> tuple[float, int]:
        """Orders claims: the greater first and, where they differ only by rounding, the older hole."""
        return -round(self.claims[hole], CLAIM_DECIMALS), hole

    def distance_deg(self, other: "Territory") -> float:
        """Between the two centres."""
        (x, y, z), (u, v, w) = self.centre, other.centre
        lengths = math.hypot(x, y, z) * math.hypot(u, v, w)
        return math.degrees(math.acos(max(-1.0, min((x * u + y * v + z * w) / lengths, 1.0))))

    def absorb(self, lower: "Territory") -> None:
        self.hills += lower.hills
        self.polarity = self.polarity or lower.polarity
        self.centre = [own + other for own, other in zip(self.centre, lower.centre, strict=True)]
        self.area_sr += lower.area_sr
        self.hidden_sr += lower.hidden_sr
        self.neighbours |= lower.neighbours
        for hole, claim in lower.claims.items():
            self.claims[hole] = self.claims.get(hole, 0.0) + claim


def survey(hills: Hills, landscape: Landscape, footprints: Footprints, view: View) -> list[Territory]:
    """Each hill as a territory of its own, with the claims that these footprints have on it."""
    covered = (view.cover > 0).nonzero()[0]
    areas_sr = sum_by_owner(hills.of_cell[covered], covered, view.cover[covered], AREA_SR, len(hills.peaks))
    heights = landscape.height[hills.peaks]
    centres = (DIRECTION[:, hills.peaks] * heights).T
    columns = heights, LAT[hills.peaks], centres, landscape.side[hills.peaks], areas_sr
    rows = zip(*(column.tolist() for column in columns), strict=True)
    territories = [Territory([hill], *row) for hill, row in enumerate(rows)]

    claims = Pairs.of(footprints.hole, hills.of_cell[footprints.cell])
    claims_sr = sum_by_owner(claims.number, footprints.cell, footprints.presence, AREA_SR, len(claims.first))
    hidden_sr = np.zeros(len(claims_sr))
    if view.seen is not WHOLE_SUN:
        hidden = AREA_SR * (1 - view.seen)
        hidden_sr = sum_by_owner(claims.number, footprints.cell, footprints.presence, hidden, len(claims_sr))
    for (hole, hill, claim_sr), out_of_view_sr in zip(
        claims.rows(claims_sr), hidden_sr.tolist(), strict=True
    ):
        if hill != NOBODY:
            territories[hill].claims[hole] = claim_sr
            territories[hill].hidden_sr += out_of_view_sr
    for one, other, _ in hills.passes:
        territories[one].neighbours.add(other)
        territories[other].neighbours.add(one)
    return territories


def join_hills(
    hills: list[Territory],
    passes: list[tuple[int, int, float]],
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
        if height > lower.height * needed_pass(higher, lower, settings):
            higher.absorb(lower)
            for hill in lower.hills:
                territory_of[hill] = higher
    return list(dict.fromkeys(territory_of))


def needed_pass(one: Territory, other: Territory, settings: PersistentSettings) -> float:
    """The share of the lower peak that a pass must exceed to join two territories. None exceeds 1."""
    if one.polarity * other.polarity < 0:
        return 1.0
    lower_lat, higher_lat = sorted([abs(one.lat), abs(other.lat)])
    if higher_lat > settings.cap_lat_deg and lower_lat < settings.extension_lat_deg:
        return 1.0
    first, second = one.claimant, other.claimant
    if first == second != NOBODY:
        return settings.split_pass
    if NOBODY not in (first, second):
        return settings.merge_pass
    if lower_lat < settings.extension_lat_deg and one.distance_deg(other) > settings.reach_deg:
        return settings.merge_pass
    # Beside a much higher hill, any pass is high on that hill's skirt alone.
    contrast = max(one.height, other.height) / min(one.height, other.height)
    return min(settings.join_pass * contrast**settings.contrast_power, settings.merge_pass)
