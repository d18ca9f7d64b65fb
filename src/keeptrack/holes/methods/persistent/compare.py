"""Carry each remembered part to the present map, and find the regions that it could be."""

import numpy as np

from keeptrack._util.jit import as_int, helper, with_room
from keeptrack.holes.methods.persistent.motion import drift_of, radius_in_lon
from keeptrack.holes.methods.persistent.state import LOOK, NONE, PAIR, Memory, Rules
from keeptrack.holes.methods.published.neighbours import nearest_neighbours
from keeptrack.holes.records import Verdict
from keeptrack.holes.regions.canvas import Canvas, cover, mean_overlap
from keeptrack.holes.regions.geometry import Geometry, rotated
from keeptrack.holes.regions.rows import unit_vectors

_NEAREST = 3
"""Besides the regions that it overlaps, a part is compared with this many, the nearest."""


@helper
def compare(
    memory: Memory, table: np.ndarray, day: float, canvas: Canvas, geometry: Geometry, rules: Rules
) -> tuple[np.ndarray, np.ndarray]:
    """A LOOK for each part, with room for new parts, and the PAIRs in order of part."""
    parts, centroids = memory.parts, unit_vectors(table)
    looks = _carry(memory, table, day, canvas, geometry, rules)
    places = unit_vectors(looks[: len(parts)])
    nearest, chords = nearest_neighbours(centroids, places, as_int(_NEAREST))
    pairs, count = np.empty(len(looks), PAIR), 0
    for index, part in enumerate(parts):
        look = looks[index]
        if look.ended:
            continue
        footprint = rotated(memory.footprints[part.first_run : part.last_run], look.shift_deg, geometry)
        met, look.observed_sr = cover(canvas, footprint, geometry)
        pairs, first = with_room(pairs, count + met + _NEAREST), count
        for place in range(met):
            pairs[count].region, pairs[count].shared_sr = canvas.met[place], canvas.shared_sr[place]
            count += 1
        for rank, place in enumerate(nearest[index]):
            unpaired = look.observed_sr > 0 and _arc_deg(chords[index, rank]) <= look.near_deg
            for pair in pairs[first:count]:
                unpaired &= pair.region != place
            if unpaired:
                pairs[count].region, pairs[count].shared_sr = place, 0.0
                count += 1

        most_shared = 0.0
        for pair in pairs[first:count]:
            squared = 0.0
            for axis in range(3):
                squared += (places[index, axis] - centroids[pair.region, axis]) ** 2
            pair.part, pair.distance_deg = index, _arc_deg(np.sqrt(squared))
            _judge(pair, part, look, table[pair.region], day, rules)
            if pair.verdict == Verdict.BEATEN.value and pair.shared_sr > most_shared:
                look.host, most_shared = pair.region, pair.shared_sr
    return looks, pairs[:count]


@helper
def _carry(
    memory: Memory, table: np.ndarray, day: float, canvas: Canvas, geometry: Geometry, rules: Rules
) -> np.ndarray:
    looks = np.zeros(len(memory.parts) + len(table), LOOK)
    for look in looks:
        look.region = look.host = NONE
    for index, part in enumerate(memory.parts):
        look, days = looks[index], day - part.seen_day
        look.ended = days > rules.longest_absence_days
        if not look.ended:
            footprint = memory.footprints[part.first_run : part.last_run]
            look.shift_deg, look.plausibility = _best_shift(part, footprint, days, table, canvas, geometry)
            look.lat, look.lon = part.lat, part.lon + look.shift_deg
            # A piece that is breaking away has a motion of its own, not yet learnt.
            look.near_deg = rules.near_deg * (1 + (part.leader != index and part.missed_looks > 0))
    return looks


@helper
def _judge(
    pair: np.record, part: np.record, look: np.record, region: np.record, day: float, rules: Rules
) -> None:
    """Score a pair. One that qualifies counts as beaten until it is chosen."""
    pair.overlap = mean_overlap(pair.shared_sr, region.area_sr, look.observed_sr)
    freshness = look.plausibility / (1 + part.missed_days / rules.memory_days)
    pair.rank = _likeness(pair.shared_sr, region.area_sr, look.observed_sr) * freshness
    # The longer a hole has been away, the likelier it is that another stands in its place.
    doubt = 1 - np.exp((part.seen_day - day) / (2 * rules.memory_days))
    needed = rules.overlap_threshold + doubt * (rules.return_threshold - rules.overlap_threshold)
    if not compatible(part, region, rules):
        pair.verdict = Verdict.OPPOSITE_POLARITY.value
    elif part.missed_days > rules.memory_days and not _in_its_very_place(part, pair, rules):
        pair.verdict = Verdict.MISSING_TOO_LONG.value
    elif pair.overlap * look.plausibility <= needed:
        pair.verdict = Verdict.TOO_LITTLE_OVERLAP.value
    else:
        pair.verdict = Verdict.BEATEN.value


@helper
def clear_polarity(region: np.record, rules: Rules) -> int:
    return region.polarity if region.unipolarity > rules.clear_polarity else 0


@helper
def compatible(part: np.record, region: np.record, rules: Rules) -> bool:
    return part.polarity * clear_polarity(region, rules) >= 0


@helper
def _in_its_very_place(part: np.record, pair: np.record, rules: Rules) -> bool:
    """At a slow cadence one missed map outlasts the memory. Only a close match then shows it was a slip."""
    radius_deg = np.degrees(np.sqrt(part.area_sr / np.pi))
    return pair.overlap > 0.5 and pair.distance_deg <= max(rules.near_deg / 2, radius_deg / 3)


@helper
def _best_shift(
    part: np.record, footprint: np.ndarray, days: float, table: np.ndarray, canvas: Canvas, geometry: Geometry
) -> tuple[float, float]:
    """The shift in longitude that fits best among those the part's rate allows, and how plausible it is."""
    drift, error = drift_of(part)
    best_shift, best_plausibility, best_fit = drift * days, 1.0, 0.0
    spread = error * days
    steps = min(int(2.5 * spread / max(0.25 * radius_in_lon(part.area_sr, part.lat), 1.0)), 6)
    if steps == 0:
        return best_shift, best_plausibility
    for step in range(-steps, steps + 1):
        sigmas = 2.5 * step / (steps + 0.5)
        shift, plausibility = drift * days + sigmas * spread, np.exp(-sigmas * sigmas / 8)
        met, _ = cover(canvas, rotated(footprint, shift, geometry), geometry)
        for place in range(met):
            # Against the whole footprint, or it would pay to push most of it out of view.
            fit = plausibility * _likeness(
                canvas.shared_sr[place], table[canvas.met[place]].area_sr, part.footprint_sr
            )
            if fit > best_fit:
                best_shift, best_plausibility, best_fit = shift, plausibility, fit
    return best_shift, best_plausibility


@helper
def _likeness(shared_sr: float, one_sr: float, other_sr: float) -> float:
    """Dice's coefficient: unlike the mean overlap, it is small for a speck inside a giant."""
    return np.rint(2e9 * shared_sr / (one_sr + other_sr)) / 1e9


@helper
def _arc_deg(chord: float) -> float:
    return np.degrees(2 * np.arcsin(min(chord / 2, 1.0)))
