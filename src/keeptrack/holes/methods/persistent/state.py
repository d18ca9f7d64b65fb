"""All that is carried from one map to the next. Frames number the maps, and days count from J2000."""

import math
from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELLS
from keeptrack.holes.methods.persistent.motion import Drift
from keeptrack.holes.records import Reason, State
from keeptrack.holes.regions.priors import CAP_LAT_DEG

ROUNDING_DAYS = 1e-6
"""Lengths of time that differ by less are equal."""
LONG_AGO = -1e9
PROOF_MAPS = 2
"""One map proves nothing: it takes this many to show a hole to be real, gone, split or merged."""


@dataclass
class Spell:
    """A series of maps that show the same thing: a part of a hole apart from it, or two holes as one."""

    first_frame: int
    maps: int = 0
    days: float = 0.0

    def extend(self, days: float) -> None:
        self.maps += 1
        self.days += days

    def has_lasted(self, days: float) -> bool:
        return self.maps >= PROOF_MAPS and self.days + ROUNDING_DAYS >= days


@dataclass
class Hole:
    lat: float = 0.0
    lon: float = 0.0
    """Where its centroid is expected."""
    polarity: int = 0
    drift: Drift = field(default_factory=Drift)
    state: State = State.OPEN

    # Its last sighting.
    seen_frame: int | None = None
    seen_day: float = 0.0
    area_sr: float = 0.0
    """With what was hidden of it."""
    region: int | None = None
    """The key of the largest region."""
    weight: float = 0.0
    is_cut: bool = False
    looks: float = 0.0
    best_look: float = 0.0
    """The sum and the greatest of the weights of all its sightings."""

    # Its absence since then. Each map counts by the weight of its look at the footprint.
    missed_maps: float = 0.0
    missed_days: float = 0.0
    is_hidden: bool = False
    vanished_frame: int | None = None
    """The first map that lacked it, if it went in clear view."""

    # Its dealings with other holes.
    parent: int = 0
    parting: Spell | None = None
    contacts: dict[int, Spell] = field(default_factory=dict)
    """By the ID of the older hole."""
    merging_with: int = 0

    # Why it has its territory.
    reason: Reason = Reason.NEW
    overlap: float = 0.0
    candidates: list[tuple[int, int, float, float, float]] = field(default_factory=list)
    """The holes near it, as CANDIDATE records without their region."""

    @property
    def is_established(self) -> bool:
        """Whether it is known to be a hole in its own right, and not a glimpse or the tip of another."""
        return self.looks >= PROOF_MAPS

    def is_overdue(self, memory_days: float) -> bool:
        return self.missed_days > memory_days + ROUNDING_DAYS

    def offset_deg(self, lat: float, lon: float) -> tuple[float, float]:
        """How far north and west of its centroid a nearby place lies."""
        west_deg = (lon - self.lon + 180) % 360 - 180
        return lat - self.lat, west_deg * math.cos(math.radians((lat + self.lat) / 2))

    @property
    def is_cap(self) -> bool:
        return abs(self.lat) > CAP_LAT_DEG


@dataclass
class Clock:
    frame: int = -1
    day: float = LONG_AGO
    step_days: float = 0.0
    """Since the map before."""
    counted_days: float = 0.0
    """How much of that step the map speaks for."""
    drawn_day: float = LONG_AGO
    """When the territories were last drawn."""

    def advance(self, frame: int, day: float, memory_days: float) -> float:
        """Go on to the next map, and return the days since the territories were drawn."""
        step_days = day - self.day
        # An outage counts for no more than the step before it, or a third of the memory if that is longer.
        self.counted_days = min(step_days, max(self.step_days, memory_days / 3))
        self.step_days = step_days if self.frame >= 0 else 0.0
        self.frame, self.day = frame, day
        return day - self.drawn_day


@dataclass
class TrackerState:
    holes: dict[int, Hole] = field(default_factory=dict)
    """Those that have not ended, by ID."""
    clock: Clock = field(default_factory=Clock)
    presence: np.ndarray = field(default_factory=lambda: np.zeros(CELLS))
    """The share of its recent time in view during which each cell was hole."""
    exposure: np.ndarray = field(default_factory=lambda: np.zeros(CELLS))
    """How well each cell has been seen: 0 if never, and 1 after a long time in clear view."""
    owners: np.ndarray = field(default_factory=lambda: np.zeros(CELLS, np.int64))
    """The ID of the hole in whose territory each cell lies, or 0."""
    last_weight: np.ndarray = field(default_factory=lambda: np.zeros(CELLS))
    """The weight of the last map's look at each cell."""

    @property
    def size(self) -> int:
        """The length of an array with a place for every ID."""
        return max(self.holes, default=0) + 1

    def add(self, hole: Hole) -> int:
        """Enter a hole under a working ID, which serves until a region carries it."""
        id = self.size
        self.holes[id] = hole
        return id

    def erase(self, id: int) -> None:
        """Take a hole's footprint and territory from it."""
        own = self.owners == id
        self.presence[own], self.owners[own] = 0, 0

    def polarities(self) -> np.ndarray:
        """By ID."""
        polarities = np.zeros(self.size, np.int8)
        polarities[list(self.holes)] = [hole.polarity for hole in self.holes.values()]
        return polarities
