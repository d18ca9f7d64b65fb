"""A rotating Sun whose holes are born, drift, split, merge and die, with their true IDs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import DIMS
from keeptrack.holes.sphere.regrid import whole_sun

_CLEARANCE_DEG = 8.0
_PARTING_DEG_DAY = 5.0
_GROWTH_DAYS = 8.0
_RESPITE_DAYS = 20.0


class Scene(NamedTuple):
    maps: xr.Dataset
    """`mask` is what an observer gets, and `truth` holds the true IDs."""
    events: pd.DataFrame
    """The true splits and merges: time, kind, id, other_id."""
    rates: pd.Series
    """Each ID's sidereal rate in degrees a day."""


@dataclass(frozen=True)
class _Hole:
    id: int
    start: float
    end: float
    lat: float
    lon: float
    drift: float
    radius: float
    ripples: np.ndarray
    """For each harmonic of the outline: its amplitude, phase and change of phase a day."""
    host: "_Hole | None" = None
    """The hole that this one splits from (`parting` 1) or merges into (−1) on `contact_day`."""
    contact_day: float = 0.0
    parting: int = 0
    bearing: int = 1

    def size(self, day: np.ndarray | float) -> np.ndarray:
        from_ends = np.minimum(day - self.start, self.end - day)
        return np.where(from_ends >= 0, self.radius * np.clip(0.3 + from_ends / _GROWTH_DAYS, 0, 1), 0)

    def centre_lon(self, day: np.ndarray | float) -> np.ndarray:
        lon = self.lon + self.drift * np.asarray(day - (self.host or self).start)
        if self.host is None:
            return lon
        gap = np.clip(self.parting * (day - self.contact_day) * _PARTING_DEG_DAY, -self.radius, 20)
        return lon + self.bearing * (self.host.radius + self.radius + gap) / np.cos(np.radians(self.lat))

    def true_id(self, day: float) -> int:
        return self.host.id if self.host and self.parting * (day - self.contact_day) < 0 else self.id


def simulate_sun(
    n_maps: int = 120,
    cadence_days: float = 1.0,
    *,
    seed: int = 0,
    view_deg: float | None = None,
    outages: int = 0,
    dropout: float = 0.04,
    lineage: float = 0.3,
    grid: tuple[int, int] = (360, 180),
    start: str = "2015-01-01",
) -> Scene:
    """Maps of two polar caps and about seven other holes, which drift at 20 to 100% of differential rotation.

    With `view_deg`, only that far from the point under Earth is observed. There are `outages` gaps of 3 to 12
    days. Each hole is missed in a share `dropout` of the maps, and a share `lineage` of the holes split or
    merge; the others never touch. `grid` is columns and rows.
    """
    random = np.random.default_rng(seed)
    steps = np.full(n_maps, float(cadence_days))
    steps[random.integers(1, max(n_maps, 2), outages)] += random.uniform(3, 12, outages)
    days = np.cumsum(steps) - steps[0]
    times = np.datetime64(start, "ns") + np.rint(days * 86_400).astype("timedelta64[s]")
    holes = _populate(random, days[-1], lineage)

    layout = whole_sun(*grid)
    truth = np.zeros((n_maps, *layout.grid.shape), np.int32)
    for frame, day in enumerate(days):
        _draw_caps(truth[frame], layout.lat, layout.lon, day)
        for hole in holes:
            if hole.start <= day <= hole.end and random.random() >= dropout:
                _draw(truth[frame], layout.lat, layout.lon, hole, day, random)
    mask = (truth > 0).astype(np.float32)
    for frame, day in enumerate(sun.to_days(times) if view_deg else ()):
        hidden = (
            _angle_deg(sun.earth_lat(day), sun.earth_lon(day), layout.lat[:, None], layout.lon) > view_deg
        )
        mask[frame, hidden], truth[frame, hidden] = np.nan, 0

    events = [
        (
            times[np.searchsorted(days, hole.contact_day)],
            "split" if hole.parting > 0 else "merge",
            hole.host.id,
            hole.id,
        )
        for hole in holes
        if hole.host and 0 < hole.contact_day < days[-1]
    ]
    return Scene(
        xr.Dataset(
            {"mask": (DIMS, mask), "truth": (DIMS, truth)},
            {"time": times, "lat": layout.lat, "lon": layout.lon},
        ),
        pd.DataFrame(sorted(events), columns=["time", "kind", "id", "other_id"]),
        pd.Series({hole.id: sun.CARRINGTON_DEG_DAY + hole.drift for hole in holes}, name="rate_deg_day"),
    )


def _populate(random: np.random.Generator, last_day: float, lineage: float) -> list[_Hole]:
    holes: list[_Hole] = []
    for start in np.sort(random.uniform(-100, last_day, int(0.17 * (last_day + 100)))):
        life, radius = 12 + random.gamma(2, 20), random.uniform(4, 13)
        interacts = random.random() < lineage and life > 30
        for _ in range(20):
            lat = np.degrees(np.arcsin(random.uniform(-0.7, 0.7)))
            drift = random.uniform(0.2, 1) * (sun.differential_rate(lat) - sun.CARRINGTON_DEG_DAY)
            family = [
                _Hole(
                    len(holes) + 3,
                    start,
                    start + life,
                    lat,
                    random.uniform(0, 360),
                    drift,
                    radius,
                    _ripples(random),
                )
            ]
            if interacts:
                family.append(_companion(family[0], random))
            if not any(
                _collide(new, old) for new in family for old in holes if old.end + _RESPITE_DAYS > start
            ):
                holes += family
                break
    return holes


def _companion(host: _Hole, random: np.random.Generator) -> _Hole:
    contact_day = random.uniform(host.start + 14, host.end - 14)
    parting, bearing = random.choice([-1, 1], 2).tolist()
    radius = max(3.5, host.radius * random.uniform(0.5, 0.8))
    return replace(
        host, id=host.id + 1, radius=radius, ripples=_ripples(random), host=host,
        contact_day=contact_day, parting=parting, bearing=bearing,
    )  # fmt: skip


def _ripples(random: np.random.Generator) -> np.ndarray:
    harmonics = np.arange(2, 8)
    amplitudes = random.uniform(0, 0.4, len(harmonics)) / harmonics
    return np.stack(
        [amplitudes, random.uniform(0, 2 * np.pi, len(harmonics)), random.normal(0, 0.05, len(harmonics))]
    )


def _collide(one: _Hole, other: _Hole) -> bool:
    """Whether two holes come close, or one arises where the other just was, which no map could tell."""
    days = np.arange(max(one.start, other.start), min(one.end, other.end) + _RESPITE_DAYS)
    apart = _angle_deg(one.lat, one.centre_lon(days), other.lat, other.centre_lon(days))
    return bool((apart < 1.3 * (one.radius + other.radius) + _CLEARANCE_DEG).any())


def _draw(
    truth: np.ndarray, lat: np.ndarray, lon: np.ndarray, hole: _Hole, day: float, random: np.random.Generator
) -> None:
    size, centre = hole.size(day), hole.centre_lon(day)
    rows = np.flatnonzero(np.abs(lat - hole.lat) < 1.6 * size)
    across = ((lon - centre + 180) % 360 - 180) * np.cos(np.radians(hole.lat))
    columns = np.flatnonzero(np.abs(across) < 1.6 * size)
    x, y = across[columns], lat[rows, None] - hole.lat
    amplitudes, phases, changes = hole.ripples
    phases = phases + changes * day + random.normal(0, 0.2, len(phases))
    outline = 1 + (amplitudes * np.cos(np.arctan2(y, x)[..., None] * np.arange(2, 8) + phases)).sum(axis=-1)
    window = np.ix_(rows, columns)
    truth[window] = np.where(np.hypot(x, y) < size * outline, hole.true_id(day), truth[window])


def _draw_caps(truth: np.ndarray, lat: np.ndarray, lon: np.ndarray, day: float) -> None:
    for id, sign in ((1, 1), (2, -1)):
        edge = (
            73 + 2 * np.sin(np.radians(2 * lon + 3 * day + 90 * id)) + np.sin(np.radians(5 * lon - 4 * day))
        )
        truth[sign * lat[:, None] > edge] = id


def _angle_deg(
    lat: np.ndarray | float, lon: np.ndarray, other_lat: np.ndarray | float, other_lon: np.ndarray
) -> np.ndarray:
    lat, other_lat, apart = np.radians(lat), np.radians(other_lat), np.radians(lon - other_lon)
    cosine = np.sin(lat) * np.sin(other_lat) + np.cos(lat) * np.cos(other_lat) * np.cos(apart)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
