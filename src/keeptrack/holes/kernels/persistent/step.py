"""The default method's loop over maps."""

import numpy as np

from keeptrack.holes.frames import Regions
from keeptrack.holes.kernels.canvas import (
    UNSEEN,
    Canvas,
    cover,
    fill_runs,
    new_canvas,
    paint,
    runs_of,
    unseen_of,
)
from keeptrack.holes.kernels.geometry import Geometry
from keeptrack.holes.kernels.persistent import lineage, remember
from keeptrack.holes.kernels.persistent.assign import assign, swallower
from keeptrack.holes.kernels.persistent.balance import balance_areas
from keeptrack.holes.kernels.persistent.compare import compare
from keeptrack.holes.kernels.persistent.motion import drift_of
from keeptrack.holes.kernels.persistent.polar import join_over_poles
from keeptrack.holes.kernels.persistent.state import NONE, Memory, Rules
from keeptrack.holes.kernels.rows import add_link
from keeptrack.holes.records import CANDIDATE, EVENT, LINK, Kind, Reason
from keeptrack.holes.sun import CARRINGTON_DEG_DAY
from keeptrack.matching.jit import as_int, helper, kernel, with_room


@kernel
def match_maps(
    regions: Regions, memory: Memory, geometry: Geometry, rules: Rules
) -> tuple[Memory, np.ndarray, np.ndarray, np.ndarray]:
    """Give IDs to the regions of consecutive maps. Returns the new memory, links, events and candidates."""
    canvas, clock = new_canvas(regions, geometry), memory.clock[0]
    links, link_count = np.empty(len(regions.table), LINK), 0
    events, event_count = np.empty(0, EVENT), 0
    candidates, candidate_count = np.empty(len(regions.table), CANDIDATE), 0
    for frame, day in enumerate(regions.days):
        table = regions.table[regions.region_starts[frame] : regions.region_starts[frame + 1]]
        step_days = day - clock.day
        clock.frame, clock.day = clock.frame + 1, day
        # An outage is not time in view: a map stands for a long time only if the one before it did too.
        clock.step_days = min(step_days, max(clock.step_days, rules.memory_days / 3))

        paint(canvas, regions, frame, False)
        looks, pairs = compare(memory, table, day, canvas, geometry, rules)
        origins = assign(memory.parts, looks, pairs, table)
        join_over_poles(memory.parts, looks, origins, table, rules)
        balance_areas(memory, looks, origins, regions, frame, canvas, geometry, rules)
        parts, part_of = lineage.add_parts(memory.parts, looks, origins, table, clock)
        events, first_event = with_room(events, event_count + 2 * len(parts)), event_count
        event_count = lineage.choose_leaders(parts, looks, table, clock.frame, events, event_count)
        event_count = lineage.follow_missing(parts, looks, part_of, clock, rules, events, event_count)
        lineage.follow_seen(parts, part_of, table, clock, rules)
        event_count = lineage.confirm_splits(parts, part_of, table, clock, rules, events, event_count)
        footprints = remember.redraw_footprints(
            parts, looks, part_of, memory.footprints, regions, frame, clock, canvas, geometry, rules
        )
        paint(canvas, regions, frame, True)

        remember.visible_fractions(parts, looks, part_of, table)
        for place, region in enumerate(table):
            drift, region.rate_error_deg_day = drift_of(parts[part_of[place]])
            region.id, region.rate_deg_day = parts[part_of[place]].id, CARRINGTON_DEG_DAY + drift
        if step_days <= rules.longest_absence_days:
            event_count = _note_births(regions, frame, memory.unseen, canvas, geometry, events, event_count)
        for event in events[first_event:event_count]:
            event.decided = clock.frame
        links, link_count = _link(memory.parts, looks, pairs, origins, table, rules, links, link_count)
        candidates = with_room(candidates, candidate_count + len(pairs))
        _describe(memory.parts, pairs, table, candidates[candidate_count:])
        candidate_count += len(pairs)

        clock.step_days = step_days
        memory = Memory(memory.clock, remember.survivors(parts, looks), footprints, unseen_of(regions, frame))
    return memory, links[:link_count], events[:event_count], candidates[:candidate_count]


@helper
def _note_births(
    regions: Regions,
    frame: int,
    unseen_before: np.ndarray,
    canvas: Canvas,
    geometry: Geometry,
    events: np.ndarray,
    count: int,
) -> int:
    """A new hole was born if it is whole and the map before showed its place. The canvas must be blank."""
    painted = False
    for index in range(regions.region_starts[frame], regions.region_starts[frame + 1]):
        region = regions.table[index]
        if region.reason == Reason.NEW.value and not region.cut:
            if not painted:
                fill_runs(canvas.pixels, unseen_before, as_int(UNSEEN))
                painted = True
            if cover(canvas, runs_of(regions, index), geometry)[1] > 0.9 * region.area_sr:
                count = lineage.note(events, count, region.frame, Kind.BIRTH, region.id, as_int(0))
    if painted:
        fill_runs(canvas.pixels, unseen_before, as_int(0))
    return count


@helper
def _link(
    parts: np.ndarray,
    looks: np.ndarray,
    pairs: np.ndarray,
    origins: np.ndarray,
    table: np.ndarray,
    rules: Rules,
    links: np.ndarray,
    count: int,
) -> tuple[np.ndarray, int]:
    """Join regions to what they overlap in the map before, what they come from and what they swallow."""
    has_origin, has_host = np.zeros(len(table), np.bool_), np.zeros(len(parts), np.bool_)
    for pair in pairs:
        part, region = parts[pair.part], table[pair.region]
        origin, host = origins[pair.region] == pair.part, swallower(part, looks[pair.part]) == pair.region
        if origin or host or (part.seen_frame == region.frame - 1 and pair.overlap > rules.link_threshold):
            links, count = add_link(links, count, part.region, region.region, pair.overlap), count + 1
            has_origin[pair.region] |= origin
            has_host[pair.part] |= host
    for place, origin in enumerate(origins):
        if origin != NONE and not has_origin[place]:
            links, count = add_link(links, count, parts[origin].region, table[place].region, 0.0), count + 1
            has_host[origin] |= looks[origin].host == place
    for index, part in enumerate(parts):
        place = swallower(part, looks[index])
        if place != NONE and not has_host[index]:
            links, count = add_link(links, count, part.region, table[place].region, 0.0), count + 1
    return links, count


@helper
def _describe(parts: np.ndarray, pairs: np.ndarray, table: np.ndarray, rows: np.ndarray) -> None:
    """Each pair as a candidate, with its share of the region's vote by 1 / distance."""
    total = np.zeros(len(table))
    for pair in pairs:
        total[pair.region] += 1 / (pair.distance_deg + 1e-9)
    for index, pair in enumerate(pairs):
        row = rows[index]
        row.region, row.id, row.verdict = table[pair.region].region, parts[pair.part].id, pair.verdict
        row.overlap, row.distance_deg = pair.overlap, pair.distance_deg
        row.vote = 1 / (pair.distance_deg + 1e-9) / total[pair.region]
