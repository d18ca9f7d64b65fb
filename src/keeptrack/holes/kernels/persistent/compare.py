"""Carry each remembered part to the present map, and find the regions that it could be."""

import numpy as np

from keeptrack.holes.kernels.canvas import Canvas, cover, mean_overlap
from keeptrack.holes.kernels.geometry import Geometry, rotated
from keeptrack.holes.kernels.persistent.motion import drift_of, radius_in_lon
from keeptrack.holes.kernels.persistent.state import LOOK, NONE, PAIR, Memory, Rules
from keeptrack.holes.records import Verdict
from keeptrack.matching.jit import helper, with_room

_COVERED = 0.3
"""A region that holds this much of a part may have swallowed it."""


@helper
def compare(
    memory: Memory, table: np.ndarray, day: float, canvas: Canvas, geometry: Geometry, rules: Rules
) -> tuple[np.ndarray, np.ndarray]:
    """A LOOK for each part, with room for new parts, and the PAIRs in order of part."""
    parts = memory.parts
    looks, pairs, count = (
        np.zeros(len(parts) + len(table), LOOK),
        np.empty(2 * len(parts) + len(table), PAIR),
        0,
    )
    for look in looks:
        look.region = look.host = NONE
    paired_with = np.full(len(table), NONE)
    for index in range(len(parts)):
        part, look = parts[index], looks[index]
        days = day - part.seen_day
        if days > rules.longest_absence_days:
            look.ended = True
            continue
        footprint = memory.footprints[part.first_run : part.last_run]
        look.shift_deg, plausibility = _best_shift(part, footprint, days, table, canvas, geometry)
        met, look.observed_sr = cover(canvas, rotated(footprint, look.shift_deg, geometry), geometry)
        # The longer a hole has been away, the likelier it is that another stands in its place.
        doubt = 1 - np.exp(-days / (2 * rules.memory_days))
        needed = rules.overlap_threshold + doubt * (rules.return_threshold - rules.overlap_threshold)
        freshness = plausibility / (1 + part.missed_days / rules.memory_days)

        first_pair, most_shared = count, _COVERED * look.observed_sr
        pairs = with_room(pairs, count + len(table))
        for place in range(met):
            pair, region = pairs[count], table[canvas.met[place]]
            pair.part, pair.region, pair.shared_sr = index, canvas.met[place], canvas.shared_sr[place]
            pair.overlap = mean_overlap(pair.shared_sr, region.area_sr, look.observed_sr)
            pair.rank = _likeness(pair.shared_sr, region.area_sr, look.observed_sr) * freshness
            pair.verdict = Verdict.BEATEN.value
            if pair.overlap * plausibility <= needed:
                pair.verdict = Verdict.TOO_LITTLE_OVERLAP.value
            paired_with[pair.region] = index
            count += 1
        # A piece that is breaking away has a motion of its own, not yet learnt.
        look.near_deg = rules.near_deg * (1 + (part.leader != index and part.missed_looks > 0))
        if look.observed_sr > 0:
            for place in range(len(table)):
                if abs(table[place].lat - part.lat) > look.near_deg or paired_with[place] == index:
                    continue
                if _distance_deg(part, look.shift_deg, table[place]) <= look.near_deg:
                    pair = pairs[count]
                    pair.part, pair.region, pair.shared_sr, pair.overlap, pair.rank = (
                        index,
                        place,
                        0.0,
                        0.0,
                        0.0,
                    )
                    pair.verdict = Verdict.TOO_LITTLE_OVERLAP.value
                    count += 1
        for pair in pairs[first_pair:count]:
            pair.distance_deg = _distance_deg(part, look.shift_deg, table[pair.region])
            if not compatible(part, table[pair.region], rules):
                pair.verdict = Verdict.OPPOSITE_POLARITY.value
            elif part.missed_days > rules.memory_days and not _in_its_very_place(part, pair, rules):
                pair.verdict = Verdict.MISSING_TOO_LONG.value
            elif pair.verdict == Verdict.BEATEN.value and pair.shared_sr > most_shared:
                look.host, most_shared = pair.region, pair.shared_sr
    return looks, pairs[:count]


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
def _distance_deg(part: np.record, shift_deg: float, region: np.record) -> float:
    lat, other_lat, apart = (
        np.radians(part.lat),
        np.radians(region.lat),
        np.radians(part.lon + shift_deg - region.lon),
    )
    haversine = np.sin((lat - other_lat) / 2) ** 2 + np.cos(lat) * np.cos(other_lat) * np.sin(apart / 2) ** 2
    return np.degrees(2 * np.arcsin(np.sqrt(min(haversine, 1.0))))
