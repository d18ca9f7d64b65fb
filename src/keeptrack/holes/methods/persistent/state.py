"""What the default method remembers from map to map, and what it notes while it looks at one.

The unit of memory is a *part*: one region's footprint and motion. A hole in several pieces has several
parts under one ID; the largest in sight leads them, and events are the leader's.
"""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.records import record

NONE = -1

MISSES = 2
"""One map that lacks a hole proves nothing, however long ago the last was."""

PART = record(
    """id leader region seen_frame cut pole polarity since_frame sightings hidden first_run last_run
    vanished_frame merged_frame merged_into fixes""",
    """lat lon area_sr seen_day footprint_sr standing_sr gained_sr flicker since_day missed_looks missed_days
    merged_day merged_looks first_fix_day fix_day fix_lon fix_area_sr drift lon_variance covariance
    drift_variance surprise""",
)
"""
id, leader              The ID, and the place of the part that leads it
region, seen_…, cut,
lat, lon, area_sr       The last sighting
pole                    1 or −1 if it reached the north or south pole, and was not since seen whole without
polarity                Its last clear polarity
first_run, last_run,
footprint_sr            Its footprint as of `seen_day`: the last sighting, and what was then out of view
standing_sr             That area, averaged over its recent time in view; none before it began
gained_sr, flicker      Its last change of area that no split or merge explains, and the usual share of such
since_…, sightings      When it was first seen apart, and how often since
missed_…                How long its place has been in view without it
hidden, vanished_frame  Whether it went out of view, or when it went missing in plain view
merged_…                When another hole took its place, which (if that is an event), and for how many looks
fixes, …fix_…, drift
and what follows        The filter that learns its motion; see `motion`
"""

LOOK = record("region host ended", "shift_deg plausibility lat lon observed_sr near_deg")
"""A part in the present map: the region it became, the region that covers it, where it is carried
to, its area in view, and how far from it a region counts as near."""

PAIR = record("part region verdict", "shared_sr overlap distance_deg rank")
"""A part and a region that overlap or lie near each other. Pairs of higher rank are matched first."""


class Rules(NamedTuple):
    memory_days: float
    longest_absence_days: float
    settle_days: float
    settle_maps: int
    overlap_threshold: float
    return_threshold: float
    near_deg: float
    link_threshold: float
    clear_polarity: float


CLOCK = record("frame next_id", "day step_days")
"""The number and day of the last map, the time between it and the one before, and the next unused ID."""


class Memory(NamedTuple):
    clock: np.ndarray  # One CLOCK record.
    parts: np.ndarray
    footprints: np.ndarray
    unseen: np.ndarray  # The last map's unobserved runs.
