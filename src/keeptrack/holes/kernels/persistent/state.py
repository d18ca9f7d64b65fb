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
    """lat lon area_sr standing_sr gained_sr flicker footprint_sr seen_day since_day missed_looks missed_days merged_day merged_looks
    first_fix_day fix_day fix_lon fix_area_sr drift lon_variance covariance drift_variance surprise""",
)
"""
id, leader              The ID, and the place of the part that leads it
region … area_sr        The last sighting: its region, frame, day, centroid, area and whether it was cut
pole                    1 or −1 if it reached the north or south pole, and has not been seen whole without
standing_sr             Its footprint's area, averaged over its recent time in view; time before it began counts as none
gained_sr               Its change of area in the last map that no split or merge accounts for
flicker                 The usual size of that change, as a share of its area
since_…, sightings      When it began to exist apart, and how often it has been seen since
first_run, last_run     Its footprint, as of `seen_day`: the last sighting and what was then out of view
missed_…                How long its place has been in view without it
vanished_frame          When it went missing in plain view
merged_…                When another hole took its place, which, and for how many looks
fixes … surprise        The filter that learns its motion; see `motion`
"""

LOOK = record("region host ended", "shift_deg observed_sr near_deg")
"""A part in the present map: the region it became, the region that covers it, its shift, its area
in view, and how far from it a region counts as near."""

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
