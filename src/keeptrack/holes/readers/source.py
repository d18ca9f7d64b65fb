"""What every reader gives: a description of some maps, and a way to get their pixels later."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera

MAX_MAPS = 5_000_000
BATCH_PIXELS = 8_000_000


class Axes(NamedTuple):
    """Where time, latitude and longitude lie in a stored array. Any other axis has length one."""

    time: int | None
    lat: int
    lon: int

    def key(self, frames: np.ndarray | slice) -> tuple[Any, ...]:
        """An index for these frames; a slice where possible, because that copies nothing."""
        if self.time is None:
            return (...,)
        if isinstance(frames, np.ndarray) and (np.diff(frames) == 1).all():
            frames = slice(int(frames[0]), int(frames[-1]) + 1)
        return (slice(None),) * self.time + (frames,)

    def arrange(self, stored: np.ndarray) -> np.ndarray:
        """The array as (time, lat, lon)."""
        maps = np.moveaxis(stored, (self.lat, self.lon), (-2, -1))
        return maps.reshape(-1, *maps.shape[-2:])


class Pixels(Protocol):
    def take(self, frames: np.ndarray) -> "Pixels":
        """These frames only, still unread."""

    def read(self) -> np.ndarray:
        """The stored numbers as (time, rows, columns)."""


@dataclass(frozen=True)
class InFile:
    """Pixels that a picklable function reads, given frame numbers."""

    reader: Callable[[np.ndarray], np.ndarray]
    frames: np.ndarray = field(default_factory=lambda: np.arange(1))

    def take(self, frames: np.ndarray) -> "InFile":
        return InFile(self.reader, self.frames[frames])

    def read(self) -> np.ndarray:
        return self.reader(self.frames)


@dataclass(frozen=True)
class InMemory:
    """Pixels of a NumPy array or an xarray variable."""

    array: Any
    axes: Axes

    def take(self, frames: np.ndarray) -> "InMemory":
        return InMemory(self.array[self.axes.key(frames)], self.axes)

    def read(self) -> np.ndarray:
        return self.axes.arrange(np.asarray(self.array))


@dataclass(frozen=True)
class Derived:
    """One map that a picklable function makes from the planes of a cube."""

    planes: Pixels
    derive: Callable[[np.ndarray], np.ndarray]

    def take(self, frames: np.ndarray) -> "Derived":
        return self

    def read(self) -> np.ndarray:
        return self.derive(self.planes.read())


@dataclass(frozen=True)
class Source:
    """The maps of one file or array."""

    geometry: Layout | Camera
    times: np.ndarray
    """One for each map, in stored order; NaT where the file states none."""
    pixels: Pixels
    encoding: Encoding = field(default_factory=Encoding)
    meaning: str | None = None
    hinted: bool = False
    """Whether the meaning is from an attribute, which xarray passes on to whatever is computed."""
    scale: str | None = None
    units: str | None = None
    hole_class: int | None = None
    """The number that holes have in a map of classes."""
    stonyhurst: bool = False
    """Whether the layout's longitudes count from the meridian that faces Earth."""
    component: str = "radial"
    """Of a magnetic field."""
    flaw: str | None = None
    """Why the header marks the maps as bad."""
    chunk_frames: int = 1
    """How many consecutive maps are compressed together."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further coordinates along time."""
    variable: str | None = None
    name: str = "the array"
    path: str | None = None

    def take(self, frames: np.ndarray) -> "Source":
        extras = {name: values[frames] for name, values in self.extras.items()}
        return replace(self, times=self.times[frames], pixels=self.pixels.take(frames), extras=extras)

    def observers(self, view: str | None) -> np.ndarray:
        """Each map's observer, as Carrington latitude and longitude; NaN where neither it nor `view` says."""
        unknown = np.full(len(self.times), np.nan)
        stated = np.column_stack([self.extras.get(key, unknown) for key in ("observer_lat", "observer_lon")])
        if view != "earth" or not np.isnan(stated).any():
            return stated.astype(float)
        days = sun.to_days(self.times)
        return np.where(np.isnan(stated), np.column_stack([sun.earth_lat(days), sun.earth_lon(days)]), stated)


def check_count(maps: int) -> None:
    """Refuse an absurd series from its declared length, before any memory is allocated."""
    if maps > MAX_MAPS:
        raise InputError(
            f"{maps:,} maps are too many: the limit is {MAX_MAPS:,}. Check the file, or split it."
        )
    if maps == 0:
        raise InputError("it holds no maps: its time axis is empty. Check how it was made.")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with an input into one message that starts with its name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (FileNotFoundError, PermissionError) as error:
        cause = "does not exist" if isinstance(error, FileNotFoundError) else "may not be read"
        raise InputError(f"{name}: the file {cause}. Check its name and permissions.") from None
    except MemoryError:
        raise
    except Exception as error:  # Each parser and decompressor has its own ways to report damage.
        raise InputError(
            f"{name}: it cannot be read, and may be truncated or damaged ({error}). "
            "Get a new copy, or leave it out with --skip-unreadable (skip_unreadable=True)."
        ) from error
