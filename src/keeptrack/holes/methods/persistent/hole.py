"""What is known of one hole. Frames number the maps of a catalogue, and days count from J2000."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from keeptrack.holes.methods.persistent.motion import Drift
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import Reason, State, Verdict

ROUNDING_DAYS = 1e-6
"""Lengths of time that differ by less are equal."""


@dataclass
class Spell:
    """An unbroken series of maps in which a part of a hole was apart from the rest."""

    first_frame: int
    first_day: float
    maps: int = 0
    days: float = 0.0

    def extend(self, day: float) -> None:
        self.maps += 1
        self.days = day - self.first_day

    def is_lasting(self, settings: PersistentSettings) -> bool:
        """Whether it has held for several maps and a good while, or for two maps far apart."""
        days = self.days + ROUNDING_DAYS
        if self.maps >= settings.settle_maps and days >= settings.settle_days / 3:
            return True
        return self.maps >= 2 and days >= settings.settle_days


@dataclass
class Contact:
    """Two holes have touched, and have not been seen apart since."""

    own_sr: float
    other_sr: float
    """Their areas just before."""
    maps: int = 0
    days: float = 0.0
    """For how long they have looked like one hole."""

    first_frame: int = 0
    """The first map in which they did."""

    def extend(self, frame: int, days: float) -> None:
        if not self.maps:
            self.first_frame = frame
        self.maps += 1
        self.days += days


class Candidate(NamedTuple):
    """A hole near another, and why its ID was or was not given to the other's territory."""

    id: int
    verdict: Verdict
    vote: float
    overlap: float
    distance_deg: float


@dataclass
class Hole:
    id: int = 0
    """0 until a region carries it."""
    lat: float = 0.0
    lon: float = 0.0
    """The centre of its footprint."""
    polarity: int = 0
    drift: Drift = field(default_factory=Drift)
    state: State = State.OPEN

    # Its sightings.
    sightings: int = 0
    seen_frame: int = 0
    seen_day: float = 0.0
    area_sr: float = 0.0
    """At the last sighting."""
    centroid: tuple[float, float] = (0.0, 0.0)
    """The latitude and longitude of the last sighting for which the territories were drawn."""
    earlier_area_sr: float = 0.0
    """The area of the sighting before the last."""
    is_cut: bool = False
    """Whether the edge of the view cut the last sighting."""
    was_whole: bool = False
    """Whether any sighting was not cut."""
    last_region: int = 0
    """The key of the largest region of the last sighting, for links."""

    # Its absence since then. A map counts by the share of the footprint that it shows.
    missed_maps: float = 0.0
    missed_days: float = 0.0
    is_hidden: bool = False
    vanished_frame: int | None = None
    """The first map that lacked it in plain view."""

    # Its dealings with others, by their IDs.
    contacts: dict[int, Contact] = field(default_factory=dict)
    """With older holes."""
    parting: Spell | None = None
    """While a part of it has a territory of its own."""
    parent: int = 0
    """The hole that it split from."""
    merging_with: int = 0
    """The hole that takes it over if their contact lasts."""

    # Why it has its territory.
    reason: Reason = Reason.NEW
    overlap: float = 0.0
    """How much of it was found where it was expected."""
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def is_established(self) -> bool:
        """Whether it is known to be a hole in its own right, and not a glimpse or the tip of another."""
        return self.was_whole and self.sightings > 1

    @property
    def radius_deg(self) -> float:
        """That of a disc with the area of its last sighting."""
        return math.degrees(math.sqrt(self.area_sr / math.pi))

    def distance_deg(self, other: "Hole") -> float:
        """Between the two centroids."""
        (lat, lon), (other_lat, other_lon) = (
            map(math.radians, self.centroid),
            map(math.radians, other.centroid),
        )
        cosine = math.sin(lat) * math.sin(other_lat) + math.cos(lat) * math.cos(other_lat) * math.cos(
            lon - other_lon
        )
        return math.degrees(math.acos(max(-1.0, min(cosine, 1.0))))
