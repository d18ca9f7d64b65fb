"""Learning how fast a hole drifts in Carrington longitude.

Each step of the centroid between two whole sightings measures the rate. The steps are averaged by how sure
each is, and that mean is blended with what the latitude suggests. A hole whose steps scatter counts for less.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.sphere import sun

_PRIOR_STEPS = 3
"""The expected wander counts as much as the scatter of this many steps."""


@cache
def _surface_drift(lat: int) -> float:
    return float(sun.differential_rate(lat)) - sun.CARRINGTON_DEG_DAY


class Fix(NamedTuple):
    """A whole sighting."""

    day: float
    lat: float
    lon: float
    area_sr: float


@dataclass
class Drift:
    """What the steps of one hole's centroid have shown."""

    fix: Fix | None = None
    """Where the next step starts."""
    steps: int = 0
    weight: float = 0.0
    weighted_rates: float = 0.0
    weighted_squares: float = 0.0
    error_deg_day: float = 0.0
    """The standard error of the rate at which it was last carried."""
    owed_deg: float = 0.0
    """How far the hole has drifted beyond its footprint, which moves by whole cells."""

    def rate(self, lat: float, settings: PersistentSettings) -> tuple[float, float]:
        """The drift in degrees a day, and its standard error."""
        expected = settings.differential_share * _surface_drift(round(lat))
        prior_weight = 1 / (expected**2 + settings.rate_spread_deg_day**2)
        if not self.steps:
            return expected, prior_weight**-0.5
        measured = self.weighted_rates / self.weight
        scatter = self.weighted_squares - measured * self.weighted_rates
        weight = self.weight * (_PRIOR_STEPS + self.steps - 1) / (_PRIOR_STEPS + scatter)
        total = prior_weight + weight
        return (prior_weight * expected + weight * measured) / total, total**-0.5

    def learn(self, fix: Fix, settings: PersistentSettings) -> None:
        """Take in the step to a new sighting."""
        last, self.fix = self.fix, fix
        if last is None or fix.day <= last.day:
            return
        days = fix.day - last.day
        expected_deg = self.rate(fix.lat, settings)[0] * days
        moved_deg = expected_deg + (fix.lon - last.lon - expected_deg + 180) % 360 - 180

        radius_deg = math.degrees(math.sqrt(fix.area_sr / math.pi)) / math.cos(math.radians(fix.lat))
        wander_deg = settings.wander_share * radius_deg * math.sqrt(days)
        # Growing or shrinking on one side moves a centroid too.
        growth = abs(fix.area_sr - last.area_sr) / max(fix.area_sr, last.area_sr)
        weight = days**2 / (wander_deg**2 + (growth**2 * radius_deg) ** 2)

        rate = moved_deg / days
        self.steps += 1
        self.weight += weight
        self.weighted_rates += weight * rate
        self.weighted_squares += weight * rate**2

    def expect_jump(self) -> None:
        """The hole has gained or lost a part, so the next step of its centroid is not motion."""
        self.fix = None
