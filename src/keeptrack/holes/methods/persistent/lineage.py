"""What becomes of each part: births, splits, merges, hiding, returns and deaths.

An event is written only once no later map can change it, and is dated to the map in which it began.
"""

import numpy as np

from keeptrack._util.jit import helper
from keeptrack.holes.methods.persistent.assign import hidden_sr, swallower
from keeptrack.holes.methods.persistent.compare import clear_polarity
from keeptrack.holes.methods.persistent.motion import expect_jump, learn
from keeptrack.holes.methods.persistent.polar import pole_of
from keeptrack.holes.methods.persistent.state import MISSES, NONE, PART, Rules
from keeptrack.holes.records import Kind, Reason

_FIRST_FLICKER = 0.2

IN_VIEW = 0.5
"""A part with less of its footprint observed is hidden."""


@helper
def note(events: np.ndarray, count: int, frame: int, kind: Kind, id: int, other_id: int) -> int:
    event = events[count]
    event.frame, event.kind, event.id, event.other_id = frame, kind.value, id, other_id
    return count + 1


@helper
def add_parts(
    parts: np.ndarray, looks: np.ndarray, origins: np.ndarray, table: np.ndarray, clock: np.record
) -> tuple[np.ndarray, np.ndarray]:
    """Start a part for each region that continues none. Returns all parts, and each region's part."""
    grown, part_of = np.zeros(len(parts) + len(table), PART), np.empty(len(table), np.int64)
    count = len(parts)
    for index in range(count):
        grown[index] = parts[index]
    for place, origin in enumerate(origins):
        if origin != NONE and looks[origin].region == place:
            part_of[place] = origin
            continue
        if origin == NONE:
            grown[count].id, grown[count].leader, grown[count].flicker = clock.next_id, count, _FIRST_FLICKER
            clock.next_id += 1
        else:
            expect_jump(grown[origin])
            grown[count] = grown[origin]  # A piece moves as its parent does, until it shows otherwise.
        part = grown[count]
        part.sightings = 0
        part.first_run = part.last_run = 0
        part.footprint_sr = part.standing_sr = part.gained_sr = 0.0
        looks[count].region, part_of[place] = place, count
        count += 1
    return grown[:count], part_of


@helper
def choose_leaders(
    parts: np.ndarray, looks: np.ndarray, table: np.ndarray, frame: int, events: np.ndarray, count: int
) -> int:
    """The largest piece in sight, with its hidden rest, leads its ID. An ID that was hidden has returned."""
    largest, largest_sr = np.full(len(parts), NONE), np.zeros(len(parts))
    for index, part in enumerate(parts):
        if looks[index].region != NONE:
            region = table[looks[index].region]
            area_sr = region.area_sr + (hidden_sr(part, looks[index]) if region.cut else 0.0)
            if area_sr > largest_sr[part.leader] + 1e-12:
                largest[part.leader], largest_sr[part.leader] = index, area_sr
    for index, part in enumerate(parts):
        if largest[part.leader] != NONE:
            if part.leader == index and part.hidden:
                count = note(events, count, frame, Kind.RETURN, part.id, 0)
            heir = parts[largest[part.leader]]
            heir.standing_sr = max(heir.standing_sr, parts[part.leader].standing_sr)
            part.leader, part.hidden = largest[part.leader], False
    return count


@helper
def follow_missing(
    parts: np.ndarray,
    looks: np.ndarray,
    part_of: np.ndarray,
    clock: np.record,
    rules: Rules,
    events: np.ndarray,
    count: int,
) -> int:
    """Age the parts that no region continues. Each may be merging, hidden, or gone."""
    for index, part in enumerate(parts):
        look, leads = looks[index], part.leader == index
        if look.region != NONE:
            continue
        in_view = min(look.observed_sr / part.footprint_sr, 1.0)
        if swallower(part, look) != NONE:
            host = parts[part_of[look.host]]
            expect_jump(host)
            if host.id != part.id and in_view >= IN_VIEW / 2:
                part.merged_frame, part.merged_day = clock.frame, clock.day
                # What was never seen whole may have been the host's own tip, joined to it out of view.
                part.merged_into = NONE if part.cut and part.fixes == 0 else host.id

        if part.merged_frame != NONE:
            part.merged_looks += in_view
            look.ended |= settled(part.merged_looks, clock.day - part.merged_day, rules)
        elif not look.ended:
            first_miss = part.seen_frame == clock.frame - 1
            if in_view >= IN_VIEW and first_miss and not part.cut:
                part.vanished_frame = clock.frame
            elif in_view < IN_VIEW and not part.hidden and part.missed_looks < MISSES:
                part.hidden, part.vanished_frame = True, NONE
                if leads:
                    count = note(events, count, clock.frame, Kind.HIDDEN, part.id, 0)
            part.missed_looks += in_view + 1e-9
            look.ended = (
                part.missed_looks >= MISSES
                and part.missed_days + in_view * clock.step_days > rules.memory_days
            )
        part.missed_days += in_view * clock.step_days

        if look.ended and leads and part.merged_frame != NONE:
            if part.merged_into != NONE:
                count = note(events, count, part.merged_frame, Kind.MERGE, part.merged_into, part.id)
        elif look.ended and leads and part.vanished_frame != NONE and part.missed_looks >= MISSES:
            count = note(events, count, part.vanished_frame, Kind.DEATH, part.id, 0)
    return count


@helper
def follow_seen(
    parts: np.ndarray, part_of: np.ndarray, table: np.ndarray, clock: np.record, rules: Rules
) -> None:
    for place, region in enumerate(table):
        part = parts[part_of[place]]
        part.region, part.seen_frame, part.seen_day, part.cut = (
            region.region,
            clock.frame,
            clock.day,
            region.cut,
        )
        part.lat, part.lon, part.area_sr = region.lat, region.lon, region.area_sr
        part.polarity = clear_polarity(region, rules) or part.polarity
        part.pole = pole_of(region) or (part.pole if region.cut else 0)
        if part.sightings == 0:
            part.since_frame, part.since_day = clock.frame, clock.day
        part.sightings += 1
        part.missed_looks = part.missed_days = part.merged_looks = 0.0
        part.vanished_frame = part.merged_frame = NONE
        learn(part, region, clock.day)


@helper
def confirm_splits(
    parts: np.ndarray,
    part_of: np.ndarray,
    table: np.ndarray,
    clock: np.record,
    rules: Rules,
    events: np.ndarray,
    count: int,
) -> int:
    """A piece that has stayed apart from its leader gets an ID of its own."""
    for place, index in enumerate(part_of):
        piece = parts[index]
        leader = parts[piece.leader]
        if piece.leader == index or (piece.cut and leader.cut):  # Two cut pieces may meet out of view.
            continue
        younger = piece if piece.since_frame > leader.since_frame else leader
        if settled(float(younger.sightings), clock.day - younger.since_day, rules):
            count = note(events, count, younger.since_frame, Kind.SPLIT, leader.id, clock.next_id)
            piece.id, piece.leader, table[place].reason = clock.next_id, index, Reason.SPLIT.value
            clock.next_id += 1
    return count


@helper
def settled(maps: float, days: float, rules: Rules) -> bool:
    """Whether a split or merge has lasted: for several maps and a good while, or for two maps far apart."""
    maps, days = maps + 1e-6, days + 1e-6
    return (maps >= rules.settle_maps and days >= rules.settle_days / 3) or (
        maps >= 2 and days >= rules.settle_days
    )
