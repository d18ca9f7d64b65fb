"""How fast a hole drifts in Carrington longitude, as far as following it needs.

Each step of the centroid between two clear sightings measures the drift. The estimate is the mean of these
steps and of the usual drift at the hole's latitude, each weighted by its inverse variance.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from keeptrack.holes.regions.priors import EXTENSION_LAT_DEG, usual_drift

_WANDER = 0.12
"""Changes of shape move a centroid by about this share of the hole's radius in a day."""


@cache
def _prior(lat: int) -> tuple[float, float]:
    # A cap is told by its edge and its extensions, so it is carried at their rate.
    drift, spread = usual_drift(min(abs(lat), EXTENSION_LAT_DEG))
    return float(drift), float(spread) ** -2


class Fix(NamedTuple):
    """A clear sighting."""

    day: float
    lat: float
    lon: float
    radius_deg: float


@dataclass
class Drift:
    fix: Fix | None = None
    """Where the next step starts. None after a split or merge, when the centroid jumps."""
    weight: float = 0.0
    weighted_rates: float = 0.0
    owed_deg: float = 0.0
    """How far the hole has drifted beyond its footprint, which moves by whole cells."""

    def rate(self, lat: float) -> tuple[float, float]:
        """The drift in degrees a day, and its standard error."""
        usual, prior_weight = _prior(round(lat))
        weight = prior_weight + self.weight
        return (prior_weight * usual + self.weighted_rates) / weight, weight**-0.5

    def learn(self, fix: Fix) -> None:
        """Take in the step to a new sighting."""
        last, self.fix = self.fix, fix
        if last is None or fix.day <= last.day:
            return
        days = fix.day - last.day
        expected_deg = self.rate(fix.lat)[0] * days
        moved_deg = expected_deg + (fix.lon - last.lon - expected_deg + 180) % 360 - 180
        # Growing or shrinking on one side moves a centroid too.
        variance = (_WANDER * fix.radius_deg) ** 2 * days + (fix.radius_deg - last.radius_deg) ** 2
        weight = (days * math.cos(math.radians(fix.lat))) ** 2 / variance
        self.weight += weight
        self.weighted_rates += weight * moved_deg / days
