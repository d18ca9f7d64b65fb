"""Stored numbers that are read only when, and only as far as, they are needed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np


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


class Thinned(NamedTuple):
    """Some rows and columns of one image."""

    values: np.ndarray
    rows: range
    columns: range


class Pixels:
    def take(self, frames: np.ndarray) -> "Pixels":
        """These frames only, still unread."""
        raise NotImplementedError

    def read(self) -> np.ndarray:
        """The stored numbers as (time, rows, columns)."""
        raise NotImplementedError

    def thinned(self, step: int) -> Thinned:
        """The first frame, of which only one row in `step` is needed."""
        image = self.read()[0]
        rows, columns = map(range, image.shape)
        return Thinned(image[::step], rows[::step], columns)


@dataclass(frozen=True)
class InFile(Pixels):
    """Pixels that a picklable function reads, given frame numbers."""

    reader: Callable[[np.ndarray], np.ndarray]
    frames: np.ndarray = field(default_factory=lambda: np.arange(1))
    shortcut: Callable[[int], Thinned | None] | None = None
    """Thins a compressed image without decoding all of it, or gives None."""

    def take(self, frames: np.ndarray) -> "InFile":
        return replace(self, frames=self.frames[frames])

    def read(self) -> np.ndarray:
        return self.reader(self.frames)

    def thinned(self, step: int) -> Thinned:
        if step > 1 and self.shortcut and (found := self.shortcut(step)):
            return found
        return super().thinned(step)


@dataclass(frozen=True)
class InMemory(Pixels):
    """Pixels of a NumPy array or an xarray variable."""

    array: Any
    axes: Axes

    def take(self, frames: np.ndarray) -> "InMemory":
        return InMemory(self.array[self.axes.key(frames)], self.axes)

    def read(self) -> np.ndarray:
        return self.axes.arrange(np.asarray(self.array))


@dataclass(frozen=True)
class Derived(Pixels):
    """One map that a picklable function makes from the planes of a cube."""

    planes: Pixels
    derive: Callable[[np.ndarray], np.ndarray]

    def take(self, frames: np.ndarray) -> "Derived":
        return self

    def read(self) -> np.ndarray:
        return self.derive(self.planes.read())

    def thinned(self, step: int) -> Thinned:
        found = self.planes.thinned(step)
        return found._replace(values=self.derive(found.values[None])[0])
