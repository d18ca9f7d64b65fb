"""What is expected of any hole, for the tracker and the catalogue alike: its drift, and when it is a cap."""

import numpy as np
from numpy.typing import ArrayLike

from keeptrack.holes.sphere import sun

CAP_LAT_DEG = 62.0
"""A polar cap lies beyond this latitude. A view of 70° from Earth ends here when the pole is tipped away."""
EXTENSION_LAT_DEG = 45.0
"""What hangs from a cap nearer to the equator than this is an extension."""

_POLE_LAT_DEG = 80.0
_RING_DEG = 270.0
_DIFFERENTIAL_SHARE, _SHARE_SPREAD = 0.5, 0.35
_LEAST_SPREAD_DEG_DAY = 0.1


def usual_drift(lat: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """An unmeasured hole's drift in Carrington longitude, and its standard deviation, in degrees a day.

    Holes range from rigid to fully differential rotation. This is an assumption: never report it as a rate.
    """
    differential = sun.differential_rate(np.asarray(lat)) - sun.CARRINGTON_DEG_DAY
    return _DIFFERENTIAL_SHARE * differential, np.hypot(_SHARE_SPREAD * differential, _LEAST_SPREAD_DEG_DAY)


def reaches_pole(regions: np.ndarray) -> np.ndarray:
    """Whether each REGION record comes near a pole, rings it, or runs out of view towards it."""
    highest = np.maximum(regions["lat_max"], -regions["lat_min"])
    rings = (regions["lon_width_deg"] > _RING_DEG) & (np.abs(regions["lat"]) > EXTENSION_LAT_DEG)
    return (highest >= _POLE_LAT_DEG) | rings | ((regions["cut"] != 0) & (highest >= CAP_LAT_DEG))
