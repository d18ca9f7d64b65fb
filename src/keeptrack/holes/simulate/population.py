"""The lives of simulated holes. Days count from the first map, and angles are in degrees."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from keeptrack.holes.sphere import sun

NORTH_CAP, SOUTH_CAP = 1, 2
HARMONICS = np.arange(2, 8)

_BIRTHS_A_DAY = 0.17
_LEAD_DAYS = 100
"""Births begin this long before the first map, so that it shows holes of all ages."""
_PLACES_TRIED = 20
_CLEARANCE_DEG = 8.0
_PARTING_DEG_DAY = 5.0
_GROWTH_DAYS = 8.0
_RESPITE_DAYS = 20.0
_EVENT_MARGIN_DAYS = 14
"""No split or merge comes nearer than this to a hole's birth or death."""


class Habits(NamedTuple):
    """The share of holes that do each thing. See `simulate_sun`."""

    lineage: float
    touching: float
    extensions: float
    successors: float


class Neck(NamedTuple):
    """A strip of hole that at times joins a hole to another, or to a polar cap."""

    other: "SimulatedHole | None"
    """None for the nearer cap."""
    width: float
    spells: np.ndarray
    """The days on which it opens and closes, in turn."""

    def is_open(self, day: float) -> bool:
        return bool(np.searchsorted(self.spells, day) % 2)


@dataclass(frozen=True)
class SimulatedHole:
    id: int
    start: float
    end: float
    lat: float
    lon: float
    drift: float
    radius: float
    ripples: np.ndarray
    """For each harmonic of the outline: its amplitude, phase and change of phase a day."""
    host: "SimulatedHole | None" = None
    """The hole that this one splits from (`parting` 1) or merges into (−1) on `contact_day`."""
    contact_day: float = 0.0
    parting: int = 0
    bearing: int = 1
    neck: Neck | None = None

    def size(self, day: float) -> float:
        from_ends = min(day - self.start, self.end - day)
        return self.radius * min(0.3 + from_ends / _GROWTH_DAYS, 1)

    def centre_lon(self, day: np.ndarray | float) -> np.ndarray:
        lon = self.lon + self.drift * np.asarray(day - (self.host or self).start)
        if self.host is None:
            return lon
        gap = np.clip(self.parting * (day - self.contact_day) * _PARTING_DEG_DAY, -self.radius, 20)
        return lon + self.bearing * (self.host.radius + self.radius + gap) / np.cos(np.radians(self.lat))

    def true_id(self, day: float) -> int:
        if self.host and self.parting * (day - self.contact_day) < 0:
            return self.host.id
        return self.id


def populate(random: np.random.Generator, last_day: float, habits: Habits) -> list[SimulatedHole]:
    """All the holes up to `last_day`. Only those of one family ever come near each other."""
    holes: list[SimulatedHole] = []
    births = int(_BIRTHS_A_DAY * (last_day + _LEAD_DAYS))
    for start in np.sort(random.uniform(-_LEAD_DAYS, last_day, births)):
        life, radius = 12 + random.gamma(2, 20), random.uniform(4, 13)
        has_companion = random.random() < habits.lineage and life > 2 * _EVENT_MARGIN_DAYS + 2
        has_neighbour, is_extension, has_successor = (
            not has_companion and share > 0 and random.random() < share for share in habits[1:]
        )
        recent = [hole for hole in holes if hole.end + _RESPITE_DAYS > start]
        for _ in range(_PLACES_TRIED):
            id = len(holes) + SOUTH_CAP + 1
            family = [_founder(id, start, life, radius, is_extension, random)]
            if has_companion:
                family.append(_companion(family[0], random))
            elif has_neighbour:
                family.append(_neighbour(family[0], random))
            elif has_successor:
                family.append(_successor(family[0], random))
            if not any(_collide(new, old) for new in family for old in recent):
                holes += family
                break
    return holes


def angle_deg(
    lat: np.ndarray | float, lon: np.ndarray | float, other_lat: np.ndarray | float, other_lon: np.ndarray
) -> np.ndarray:
    """The distance between points on the sphere."""
    lat, other_lat, apart = np.radians(lat), np.radians(other_lat), np.radians(lon - other_lon)
    cosine = np.sin(lat) * np.sin(other_lat) + np.cos(lat) * np.cos(other_lat) * np.cos(apart)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))


def _founder(
    id: int, start: float, life: float, radius: float, is_extension: bool, random: np.random.Generator
) -> SimulatedHole:
    lat, neck = np.degrees(np.arcsin(random.uniform(-0.7, 0.7))), None
    if is_extension:
        lat = np.sign(lat) * random.uniform(25, 44)
        neck = Neck(None, random.uniform(4, 10), _spells(start, start + life, random))
    drift = random.uniform(0.2, 1) * (sun.differential_rate(lat) - sun.CARRINGTON_DEG_DAY)
    lon = random.uniform(0, 360)
    return SimulatedHole(id, start, start + life, lat, lon, drift, radius, _ripples(random), neck=neck)


def _companion(host: SimulatedHole, random: np.random.Generator) -> SimulatedHole:
    """A smaller hole that splits from the host or merges into it."""
    contact_day = random.uniform(host.start + _EVENT_MARGIN_DAYS, host.end - _EVENT_MARGIN_DAYS)
    parting, bearing = random.choice([-1, 1], 2).tolist()
    radius = max(3.5, host.radius * random.uniform(0.5, 0.8))
    return replace(
        host, id=host.id + 1, radius=radius, ripples=_ripples(random), host=host,
        contact_day=contact_day, parting=parting, bearing=bearing,
    )  # fmt: skip


def _neighbour(founder: SimulatedHole, random: np.random.Generator) -> SimulatedHole:
    """A hole that lives beside the founder, and touches it now and then through a neck."""
    neck = Neck(founder, random.uniform(2, 6), _spells(founder.start, founder.end, random))
    return replace(_beside(founder, random.uniform(6, 12), random), neck=neck)


def _successor(founder: SimulatedHole, random: np.random.Generator) -> SimulatedHole:
    """A hole that is born next to the founder's place within days of its death."""
    start = founder.end + random.uniform(-2, 4)
    hole = _beside(founder, random.uniform(0, 6), random)
    return replace(hole, start=start, end=start + random.uniform(12, 40), lon=float(hole.centre_lon(start)))


def _beside(founder: SimulatedHole, gap: float, random: np.random.Generator) -> SimulatedHole:
    radius = random.uniform(4, 10)
    apart = random.choice([-1, 1]) * (founder.radius + radius + gap) / np.cos(np.radians(founder.lat))
    return replace(
        founder,
        id=founder.id + 1,
        lon=founder.lon + apart,
        radius=radius,
        ripples=_ripples(random),
        neck=None,
    )


def _spells(start: float, end: float, random: np.random.Generator) -> np.ndarray:
    """A neck opens and closes every 1 to 8 days while its holes are full grown."""
    first, last = start + _GROWTH_DAYS, end - _GROWTH_DAYS
    days = first + np.cumsum(random.uniform(1, 8, int(end - start)))
    days = days[days < last]
    return days[: len(days) // 2 * 2]


def _ripples(random: np.random.Generator) -> np.ndarray:
    count = len(HARMONICS)
    amplitudes = random.uniform(0, 0.4, count) / HARMONICS
    return np.stack([amplitudes, random.uniform(0, 2 * np.pi, count), random.normal(0, 0.05, count)])


def _collide(one: SimulatedHole, other: SimulatedHole) -> bool:
    """Whether two holes come close, or one arises where the other just was, which no map could tell."""
    days = np.arange(max(one.start, other.start), min(one.end, other.end) + _RESPITE_DAYS)
    apart = angle_deg(one.lat, one.centre_lon(days), other.lat, other.centre_lon(days))
    return bool((apart < 1.3 * (one.radius + other.radius) + _CLEARANCE_DEG).any())
