"""The default method's loop over maps."""

import numpy as np

from keeptrack._util.jit import kernel, with_room
from keeptrack.holes.methods.persistent import evidence, lineage, remember
from keeptrack.holes.methods.persistent.assign import assign
from keeptrack.holes.methods.persistent.balance import balance_areas
from keeptrack.holes.methods.persistent.compare import compare
from keeptrack.holes.methods.persistent.motion import drift_of
from keeptrack.holes.methods.persistent.polar import join_over_poles
from keeptrack.holes.methods.persistent.state import Memory, Rules
from keeptrack.holes.records import CANDIDATE, EVENT, LINK
from keeptrack.holes.regions.canvas import (
    new_canvas,
    paint,
    unseen_of,
)
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.sphere.sun import CARRINGTON_DEG_DAY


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
            event_count = evidence.note_births(
                regions, frame, memory.unseen, canvas, geometry, events, event_count
            )
        for event in events[first_event:event_count]:
            event.decided = clock.frame
        links, link_count = evidence.link(
            memory.parts, looks, pairs, origins, table, rules, links, link_count
        )
        candidates = with_room(candidates, candidate_count + len(pairs))
        evidence.describe(memory.parts, pairs, table, candidates[candidate_count:])
        candidate_count += len(pairs)

        clock.step_days = step_days
        memory = Memory(memory.clock, remember.survivors(parts, looks), footprints, unseen_of(regions, frame))
    return memory, links[:link_count], events[:event_count], candidates[:candidate_count]
