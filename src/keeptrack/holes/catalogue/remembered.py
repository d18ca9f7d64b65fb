"""The remembered Sun: the whole sphere, from maps that each show a part of it.

A look of weight w shows a hole with the probability w. So a pixel's share of hole is Σ v·hole / Σ v·w over
the looks at it. The say of a look is v = w² × the days that it stands for × a fading with age.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.map_range import MapRange, batches
from keeptrack.holes.catalogue.rasters import paint_labels, paint_observed, pixels_at
from keeptrack.holes.regions.looks import look_weight
from keeptrack.holes.sphere.grid import Grid

FADING_DAYS = 3.0
"""A look counts less by a factor of e in this time."""

MEMORY_DAYS = 60
"""Older maps are not read. One observer sees every longitude twice in this time."""

_LEAST_WEIGHT = 0.05  # Whatever was observed is remembered, until a better look comes.


class Look(NamedTuple):
    """One map. Arrays are (lat, lon)."""

    frame: int
    day: float
    duration_days: float
    """The time that it stands for: since the look before it, and at most a day."""
    id: np.ndarray
    weight: np.ndarray
    """The look's weight, and 0 where nothing was observed."""

    @property
    def say(self) -> np.ndarray:
        """How much each pixel counts in a mean over looks, before any fading."""
        return self.duration_days * self.weight**2


class Remembered(NamedTuple):
    """The Sun as some looks have shown it. Arrays are (lat, lon)."""

    share: np.ndarray
    """How much of the pixel is hole, 0…1. NaN if it was never seen."""
    weight: np.ndarray
    """How well and how lately it was seen, in days of perfect looks."""
    age_days: np.ndarray
    """The mean age of its looks, by their weights."""
    id: np.ndarray
    """The hole of the look that counts most among those that showed one there, or 0."""


def remembered(maps: MapRange, grid: Grid | None = None, fading_days: float = FADING_DAYS) -> Remembered:
    """The Sun as of the last of these maps, on `grid` or else on their own. A coarse grid is quicker."""
    recent = maps.last_days(MEMORY_DAYS)
    return remember(looks_of(recent, grid), recent.days[-1], fading_days)


def remember(looks: Iterable[Look], now: float, fading_days: float = FADING_DAYS) -> Remembered:
    """The mean of one or more looks, as of the day `now`."""
    holes = expected = weight = aged = loudest = ids = np.zeros((), np.int32)
    for look in looks:
        age_days = now - look.day
        say = look.say * np.exp(-age_days / fading_days)
        for_hole = say * (look.id > 0)
        holes, expected = holes + for_hole, expected + say * look.weight
        weight, aged = weight + say, aged + say * age_days
        ids, loudest = np.where(for_hole > loudest, look.id, ids), np.maximum(for_hole, loudest)
    with np.errstate(invalid="ignore"):  # 0 / 0, where nothing was seen.
        return Remembered(np.minimum(holes / expected, 1), weight, aged / weight, ids)


def looks_of(maps: MapRange, grid: Grid | None = None, hours_apart: int = 6) -> Iterator[Look]:
    """These maps as looks, in order of time, at the pixel centres of `grid` or else of their own.

    Maps that come more often than `hours_apart` are thinned, since they would add time but little knowledge.
    """
    own = maps.layout.grid
    grid = grid or own
    rows, columns = pixels_at(own, grid.lat, grid.lon)
    is_on_map = (grid.lat >= own.lat_edges[0]) & (grid.lat <= own.lat_edges[-1])
    day_before = -np.inf
    for frames in batches(maps.sample(hours_apart)):
        shapes = maps.shapes_of(frames)
        for index, viewpoints in enumerate(maps.viewpoints(frames, shapes)):
            one_map, day = shapes.between(index, index + 1), shapes.days[index]
            ids = paint_labels(one_map, own)[0, rows].take(columns, axis=1) * is_on_map[:, None]
            observed = paint_observed(one_map, own)[0, rows].take(columns, axis=1) & is_on_map[:, None]
            weight = np.maximum(look_weight(viewpoints, grid.lat[:, None], grid.lon), _LEAST_WEIGHT)
            yield Look(int(frames[index]), day, min(day - day_before, 1), ids, weight * observed)
            day_before = day
