"""Bring the footprints up to date where the map was observed, and only there."""

import numpy as np

from keeptrack._util.jit import helper, with_room
from keeptrack.holes.methods.persistent.state import NONE, Rules
from keeptrack.holes.regions.canvas import Canvas, runs_of, unseen_part
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry, area_of, put_run, rotated


@helper
def redraw_footprints(
    parts: np.ndarray,
    looks: np.ndarray,
    part_of: np.ndarray,
    footprints: np.ndarray,
    regions: Regions,
    frame: int,
    clock: np.record,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
) -> np.ndarray:
    """A part in sight becomes its region plus whatever of its old footprint is out of view."""
    first = regions.region_starts[frame]
    hidden_runs = regions.unseen_starts[frame + 1] - regions.unseen_starts[frame]
    drawn, count = np.empty((len(footprints) + 256, 3), np.int16), 0
    for index, part in enumerate(parts):
        look, start = looks[index], count
        if look.ended:
            continue
        old = footprints[part.first_run : part.last_run]
        rejoined = look.region == NONE and look.host != NONE and parts[part_of[look.host]].id == part.id
        kept = old if look.region == NONE else runs_of(regions, first + look.region)
        if rejoined:  # Only its hidden rest is still its own.
            kept = old[:0]
            part.sightings = 0
            part.seen_day, part.lon, part.cut = clock.day, part.lon + look.shift_deg, True
        drawn = with_room(drawn, count + len(kept))
        for run in range(len(kept)):
            count = put_run(drawn, count, kept[run, 0], kept[run, 1], kept[run, 2])
        if hidden_runs and (rejoined or look.region != NONE):
            drawn, count = unseen_part(canvas, rotated(old, look.shift_deg, geometry), drawn, count)
        part.first_run, part.last_run = start, count
        part.footprint_sr = area_of(drawn[start:count], geometry)
        look.ended = count == start
        if look.region != NONE:
            weight = 1 - np.exp(-clock.step_days / rules.memory_days)
            part.standing_sr += weight * (part.footprint_sr - part.standing_sr)
    return drawn[:count]


@helper
def visible_fractions(parts: np.ndarray, looks: np.ndarray, part_of: np.ndarray, table: np.ndarray) -> None:
    """For each region, the share of its hole that is in view. Unknown if cut with nothing remembered."""
    seen, hidden, cut = np.zeros(len(parts)), np.zeros(len(parts)), np.zeros(len(parts), np.bool_)
    for index, part in enumerate(parts):
        if looks[index].region != NONE:
            seen[part.leader] += part.area_sr
            hidden[part.leader] += part.footprint_sr - part.area_sr if part.cut else 0.0
            cut[part.leader] |= part.cut != 0
        elif not looks[index].ended:
            hidden[part.leader] += part.footprint_sr - (looks[index].observed_sr if part.sightings else 0.0)
    for place, region in enumerate(table):
        leader = parts[part_of[place]].leader
        if hidden[leader] > 1e-9:
            region.visible_fraction = seen[leader] / (seen[leader] + hidden[leader])
        else:
            region.visible_fraction = np.nan if cut[leader] else 1.0


@helper
def survivors(parts: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """The parts that go on. An ID ends with its leader."""
    places, count = np.full(len(parts), NONE), 0
    for index, part in enumerate(parts):
        if not (looks[index].ended or looks[part.leader].ended):
            places[index] = count
            count += 1
    for index, place in enumerate(places):
        if place != NONE:
            parts[place] = parts[index]
            parts[place].leader = places[parts[place].leader]
    return parts[:count]
