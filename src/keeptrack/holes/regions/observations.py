"""What was seen in consecutive maps, before any method has concluded anything from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from keeptrack.holes.regions.frames import starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

DEPTH_STEPS = 8
"""Depths are held as whole numbers, this many to a spread of the quiet Sun."""


class Underlay(NamedTuple):
    """What lies under one map's holes. Values go pixel by pixel, in the order of the map's runs."""

    field: np.ndarray | None = None
    """The radial field in gauss, NaN where it is unknown."""
    signs: np.ndarray | None = None
    """The polarity of signed open field."""
    depth: np.ndarray | None = None
    """How far the brightness lies below the quiet Sun's, in `DEPTH_STEPS`."""
    spread: float = np.nan
    """Natural-log units in a spread, if the scale of brightness is known."""
    fringe: np.ndarray | None = None
    """The runs that a tighter edge would take from the holes."""
    rim: np.ndarray | None = None
    """The runs that a looser edge would add to them."""
    rim_field: np.ndarray | None = None
    parcels: np.ndarray | None = None
    """PARCEL records: the flux of whole regions, for a map whose field is not known by pixel."""

    @property
    def polarity_source(self) -> np.ndarray | None:
        """The magnetogram or, failing that, the signs of open field."""
        return self.signs if self.field is None else self.field


BARE = Underlay()
"""Under the holes of a plain mask."""
NO_OBSERVERS = np.zeros((0, 2))


@dataclass(frozen=True)
class Observations:
    """Each `…_starts` array has one entry more than there are maps, so that map i has [i] to [i + 1]."""

    times_ns: np.ndarray
    hole_starts: np.ndarray
    holes: np.ndarray
    """The runs of every hole pixel, sorted within each map."""
    unseen_starts: np.ndarray
    unseen: np.ndarray
    underlays: list[Underlay]
    observers: list[np.ndarray] = field(default_factory=list)
    """For each map, a row of Carrington latitude and longitude in degrees for each stated observer."""

    def __post_init__(self) -> None:
        if not self.observers:
            object.__setattr__(self, "observers", [NO_OBSERVERS] * len(self))

    @classmethod
    def of_maps(
        cls,
        times_ns: np.ndarray,
        holes: list[np.ndarray],
        unseen: list[np.ndarray],
        underlays: list[Underlay],
    ) -> "Observations":
        """From the runs of each map."""
        hole_starts = starts_of(np.array([len(runs) for runs in holes]))
        unseen_starts = starts_of(np.array([len(runs) for runs in unseen]))
        return cls(
            times_ns, hole_starts, np.concatenate(holes), unseen_starts, np.concatenate(unseen), underlays
        )

    def __len__(self) -> int:
        return len(self.times_ns)

    @property
    def days(self) -> np.ndarray:
        return sun.to_days(sun.from_ns(self.times_ns))

    def holes_of(self, index: int) -> np.ndarray:
        return self.holes[self.hole_starts[index] : self.hole_starts[index + 1]]

    def unseen_of(self, index: int) -> np.ndarray:
        return self.unseen[self.unseen_starts[index] : self.unseen_starts[index + 1]]

    def between(self, start: int, stop: int) -> "Observations":
        """The maps from `start` up to `stop`, sharing memory with these."""
        hole_starts = self.hole_starts[start : stop + 1]
        unseen_starts = self.unseen_starts[start : stop + 1]
        return Observations(
            self.times_ns[start:stop],
            hole_starts - hole_starts[0],
            self.holes[hole_starts[0] : hole_starts[-1]],
            unseen_starts - unseen_starts[0],
            self.unseen[unseen_starts[0] : unseen_starts[-1]],
            self.underlays[start:stop],
            self.observers[start:stop],
        )

    def field_sums(self, geometry: Geometry) -> np.ndarray:
        """For each run of `holes`: Σ field × area and Σ |field| × area. No rows if no polarity is known."""
        sources = [underlay.polarity_source for underlay in self.underlays]
        if all(source is None for source in sources):
            return np.zeros((0, 2))
        sums = np.zeros((len(self.holes), 2))
        for index, source in enumerate(sources):
            runs = self.holes_of(index)
            if source is None or not len(runs):
                continue
            flux = np.nan_to_num(source) * pixel_areas(pixels_of(runs, len(geometry.lon)), geometry)
            lengths = run_lengths(runs)
            own = sums[self.hole_starts[index] : self.hole_starts[index + 1]]
            own[:, 0] = np.add.reduceat(flux, np.cumsum(lengths) - lengths)
            own[:, 1] = np.add.reduceat(np.abs(flux), np.cumsum(lengths) - lengths)
        return sums


def run_lengths(runs: np.ndarray) -> np.ndarray:
    return (runs[:, 2] - runs[:, 1]).astype(np.int64)


def runs_where(chosen: np.ndarray) -> np.ndarray:
    """The runs of one map's true pixels."""
    rows, columns = np.diff(chosen, prepend=False, append=False).nonzero()
    return np.column_stack([rows[::2], columns[::2], columns[1::2]]).astype(np.int16)


def pixels_of(runs: np.ndarray, columns: int) -> np.ndarray:
    """The place of each pixel of the runs in a flattened map."""
    lengths = run_lengths(runs)
    first_pixels = runs[:, 0].astype(np.int64) * columns + runs[:, 1]
    pixels_before = np.cumsum(lengths) - lengths
    return (first_pixels - pixels_before).repeat(lengths) + np.arange(lengths.sum())


def areas_of(runs: np.ndarray, grid: Grid) -> np.ndarray:
    """The solid angle of each run."""
    sr_per_deg = np.radians(np.diff(np.sin(np.radians(grid.lat_edges))))
    return sr_per_deg.take(runs[:, 0]) * (grid.lon_edges.take(runs[:, 2]) - grid.lon_edges.take(runs[:, 1]))


def pixel_areas(pixels: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The solid angles of pixels of a flattened map."""
    rows = pixels // len(geometry.lon)
    columns = pixels - rows * len(geometry.lon)
    return geometry.sr_per_deg[rows] * np.diff(geometry.lon_edges)[columns]


def union_of(runs: np.ndarray, columns: int) -> np.ndarray:
    """Runs that share no pixel, sorted, with those that meet end to end made one."""
    if not len(runs):
        return runs
    runs = runs[np.argsort(runs[:, 0].astype(np.int64) * columns + runs[:, 1])]
    continues = (runs[1:, 0] == runs[:-1, 0]) & (runs[1:, 1] == runs[:-1, 2])
    joined = runs[np.append(True, ~continues)]
    joined[:, 2] = runs[np.append(~continues, True), 2]
    return joined
