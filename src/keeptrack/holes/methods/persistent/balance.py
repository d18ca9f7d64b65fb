"""Splits and merges that overlap misses, because a small hole moved by more than its own width.

They show in the balance of area: a hole appears or vanishes just as its neighbour loses or gains as much.
"""

import numpy as np

from keeptrack._util.jit import helper
from keeptrack.holes.methods.persistent.compare import compatible
from keeptrack.holes.methods.persistent.state import MISSES, NONE, Memory, Rules
from keeptrack.holes.records import Reason
from keeptrack.holes.regions.canvas import Canvas, cover, runs_of
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry, rotated, surroundings

_REACH = 2.5  # Times `near_deg`, between the edges of the two holes.


@helper
def balance_areas(
    memory: Memory,
    looks: np.ndarray,
    origins: np.ndarray,
    regions: Regions,
    frame: int,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
) -> None:
    """Give a parent to new regions, and a host to parts that just went missing, where the areas balance."""
    parts, clock, first = memory.parts, memory.clock[0], regions.region_starts[frame]
    table = regions.table[first : regions.region_starts[frame + 1]]
    gained = np.zeros(len(parts))
    for place, origin in enumerate(origins):
        if origin == NONE or parts[origin].cut:  # A cut hole's hidden rest may be a rotation old.
            continue
        if clock.day - parts[origin].seen_day <= rules.memory_days:
            gained[origin] += table[place].area_sr
            gained[origin] -= looks[origin].observed_sr if looks[origin].region == place else 0.0

    for place, region in enumerate(table):
        if origins[place] == NONE:
            runs = runs_of(regions, first + place)
            neighbour = _balancing(runs, -region.area_sr, parts, gained, origins, canvas, geometry, rules)
            if neighbour != NONE and compatible(parts[origins[neighbour]], region, rules):
                origins[place], region.reason = origins[neighbour], Reason.BESIDE.value
                gained[origins[place]] = parts[origins[place]].gained_sr = 0.0
    for index, part in enumerate(parts):
        look = looks[index]
        recent = part.seen_frame >= clock.frame - MISSES and part.merged_frame == NONE
        if look.region == NONE and look.host == NONE and look.observed_sr > 0 and recent:
            runs = rotated(memory.footprints[part.first_run : part.last_run], look.shift_deg, geometry)
            neighbour = _balancing(runs, part.footprint_sr, parts, gained, origins, canvas, geometry, rules)
            if neighbour != NONE and compatible(part, table[neighbour], rules):
                look.host = neighbour
                gained[origins[neighbour]] = parts[origins[neighbour]].gained_sr = 0.0
        elif look.region == NONE and look.host != NONE:
            gained[origins[look.host]] -= look.observed_sr
    for index, part in enumerate(parts):
        if looks[index].region != NONE:  # A change counts as flicker once a second map has not explained it.
            part.flicker += (min(abs(part.gained_sr) / part.area_sr, 1.0) - part.flicker) / 6
        part.gained_sr = gained[index]


@helper
def _balancing(
    runs: np.ndarray,
    change_sr: float,
    parts: np.ndarray,
    gained: np.ndarray,
    origins: np.ndarray,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
) -> int:
    """The region near these runs whose hole's area has changed by about `change_sr`, or NONE."""
    found, best = NONE, 0.5
    for index in range(cover(canvas, surroundings(runs, _REACH * rules.near_deg, geometry), geometry)[0]):
        origin = origins[canvas.met[index]]
        if origin == NONE or abs(change_sr) < 2 * parts[origin].flicker * parts[origin].area_sr:
            continue
        # Over two maps as well, in case one of them missed a piece.
        for gained_sr in (gained[origin], gained[origin] + parts[origin].gained_sr):
            ratio = gained_sr / change_sr
            if ratio > 0 and min(ratio, 1 / ratio) > best:
                found, best = canvas.met[index], min(ratio, 1 / ratio)
    return found
