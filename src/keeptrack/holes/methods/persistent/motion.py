"""Learning how fast a hole drifts in Carrington longitude.

A Kalman filter follows the centroid of each whole sighting. It starts knowing nothing, and scales its noise
by how surprising the sightings have been. Its answer is then blended with what the latitude suggests.
"""

import numpy as np

from keeptrack._util.jit import helper
from keeptrack.holes.sphere.sun import CARRINGTON_DEG_DAY, differential_rate

_UNKNOWN = 1e4
_PROOF_DAYS = 3.0  # Over less, a change of shape can pass for fast motion.
_differential_rate = helper(differential_rate)


@helper
def drift_of(part: np.record) -> tuple[float, float]:
    """The drift in degrees a day, and its standard error."""
    differential = _differential_rate(part.lat) - CARRINGTON_DEG_DAY
    # Holes range from rigid to fully differential.
    expected, variance = differential / 2, (0.35 * differential) ** 2 + 0.1**2
    if part.fixes < 2:
        return expected, np.sqrt(variance)
    measured_variance = part.drift_variance * (3 + part.surprise) / (1 + part.fixes)
    if part.fix_day - part.first_fix_day >= _PROOF_DAYS:  # A hole that plainly moves otherwise is believed.
        variance = max(variance, (part.drift - expected) ** 2 - 16 * measured_variance)
    trust = variance / (variance + measured_variance)
    return expected + trust * (part.drift - expected), np.sqrt(trust * measured_variance)


@helper
def radius_in_lon(area_sr: float, lat: float) -> float:
    """The radius of a disc of this area, in degrees of longitude."""
    return np.degrees(np.sqrt(area_sr / np.pi)) / max(np.cos(np.radians(lat)), 0.05)


@helper
def learn(part: np.record, region: np.record, day: float) -> None:
    """Take in a sighting, unless its centroid says nothing of rotation."""
    if region.cut or region.lon_width_deg > 180:
        return
    radius = radius_in_lon(region.area_sr, region.lat)
    noise = (0.3 + 0.08 * radius) ** 2
    if part.fixes == 0:
        part.first_fix_day, part.fix_lon, part.drift, part.surprise = day, region.lon, 0.0, 0.0
        part.lon_variance, part.covariance, part.drift_variance = noise, 0.0, _UNKNOWN
    else:
        days = day - part.fix_day
        likely = drift_of(part)[0] * days
        travelled = likely + (region.lon - part.fix_lon - likely + 180) % 360 - 180
        # Growing or shrinking on one side moves a centroid, and so does the slow change of outline.
        change = abs(region.area_sr - part.fix_area_sr) / max(region.area_sr, part.fix_area_sr)
        wander = (0.08 * radius) ** 2 * days + (change * change * radius) ** 2
        lon_variance = part.lon_variance + days * (2 * part.covariance + days * part.drift_variance) + wander
        covariance = part.covariance + days * part.drift_variance
        miss, spread = travelled - part.drift * days, lon_variance + noise
        part.fix_lon = region.lon - miss * noise / spread
        part.drift += miss * covariance / spread
        part.surprise += miss * miss / spread
        part.lon_variance, part.covariance = lon_variance * noise / spread, covariance * noise / spread
        part.drift_variance -= covariance * covariance / spread
    part.fix_day, part.fix_area_sr = day, region.area_sr
    part.fixes += 1


@helper
def expect_jump(part: np.record) -> None:
    """The hole has gained or lost a piece, so its centroid's next step is not motion."""
    part.lon_variance += _UNKNOWN
