"""Polar holes as seen from Earth: a row of separate lobes, which meet over the pole, out of view."""

import numpy as np

from keeptrack._util.jit import helper
from keeptrack.holes.methods.persistent.compare import compatible
from keeptrack.holes.methods.persistent.state import NONE, Rules
from keeptrack.holes.records import Reason

_POLAR_CENTROID_DEG = 60.0
_POLAR_REACH_DEG = 65.0


@helper
def pole_of(region: np.record) -> int:
    """1 or −1 if the region lies by the north or south pole or reaches up to it, and otherwise 0."""
    if region.lat > _POLAR_CENTROID_DEG or (region.lat > 0 and region.lat_max > _POLAR_REACH_DEG):
        return 1
    return -1 if region.lat < -_POLAR_CENTROID_DEG or region.lat_min < -_POLAR_REACH_DEG else 0


@helper
def join_over_poles(
    parts: np.ndarray, looks: np.ndarray, origins: np.ndarray, table: np.ndarray, rules: Rules
) -> None:
    """A region that runs out of view at a pole joins the hole there, unless it was once seen whole."""
    for place, region in enumerate(table):
        origin = origins[place]
        if not region.cut or pole_of(region) == 0 or (origin != NONE and parts[origin].fixes):
            continue
        cap, standing_sr = NONE, 0.0 if origin == NONE else parts[parts[origin].leader].standing_sr
        for index, part in enumerate(parts):
            alive = not looks[index].ended and part.merged_frame == NONE
            there = part.pole == pole_of(region) and part.cut and compatible(part, region, rules)
            if alive and there and part.standing_sr > standing_sr:
                cap, standing_sr = index, part.standing_sr
        if cap == NONE or (origin != NONE and parts[origin].id == parts[cap].id):
            continue
        if origin != NONE and looks[origin].region == place:
            looks[origin].region, looks[origin].host = NONE, place
        origins[place], region.reason = cap, Reason.POLAR.value
