"""Stored numbers that are read only when, and only as far as, they are needed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.encoding import Encoding

Key = tuple[Any, ...]
Step = Callable[[np.ndarray], np.ndarray]


class Axes(NamedTuple):
    """Where time, latitude and longitude lie in a stored array. Any other axis has length one."""

    time: int | None = None
    lat: int = -2
    lon: int = -1

    def key(self, frames: np.ndarray) -> Key:
        """An index for these frames; a slice where possible, because that copies nothing."""
        if self.time is None:
            return (...,)
        in_a_row = (np.diff(frames) == 1).all()
        return *[slice(None)] * self.time, slice(int(frames[0]), int(frames[-1]) + 1) if in_a_row else frames


class Thinned(NamedTuple):
    """Some rows and columns of one image."""

    values: np.ndarray
    rows: range
    columns: range


@dataclass(frozen=True)
class InFile:
    """An array in a file. It looks like a variable of xarray's, but is small and keeps no file open."""

    read: Callable[[Key], np.ndarray]
    shape: tuple[int, ...]
    dtype: np.dtype
    dims: tuple[Any, ...] = ()
    attrs: dict[str, Any] = field(default_factory=dict)
    encoding: dict[str, Any] = field(default_factory=dict)
    shortcut: Callable[[int], Thinned | None] | None = None
    """Thins a compressed image without decoding all of it, or gives None."""

    @property
    def values(self) -> np.ndarray:
        return self.read((...,))


@dataclass(frozen=True)
class Pixels:
    """Some frames of an `InFile`, a NumPy array or an xarray variable, and what is done to them."""

    stored: Any
    axes: Axes = field(default_factory=Axes)
    encoding: Encoding = field(default_factory=Encoding)
    """Of what the steps give."""
    steps: tuple[Step, ...] = ()
    frames: np.ndarray | None = None

    @property
    def count(self) -> int:
        if self.frames is not None:
            return len(self.frames)
        return 1 if self.axes.time is None else self.stored.shape[self.axes.time]

    def take(self, frames: np.ndarray) -> "Pixels":
        """These frames only, still unread."""
        if isinstance(self.stored, InFile):
            return replace(self, frames=frames if self.frames is None else self.frames[frames])
        return replace(self, stored=self.stored[self.axes.key(frames)])

    def derived(self, step: Step, fill: float | None = None) -> "Pixels":
        """What a picklable function makes of the decoded frames, which have NaN for `fill`."""
        decode = partial(self.encoding.floats, stated_fill=fill)
        return replace(self, steps=(*self.steps, decode, step), encoding=Encoding())

    def realisation(self, wanted: int | str) -> "Pixels":
        """One map from frames that are several realisations of it: one of them, or their mean."""
        members = self
        if isinstance(wanted, int) and self.count > 1:
            if wanted >= self.count:
                raise InputError(f"it has no realisation {wanted}. Choose 0 to {self.count - 1}, or 'mean'.")
            members = self.take(np.array([wanted]))
        return members.derived(methodcaller("mean", axis=0, keepdims=True))

    def read(self) -> np.ndarray:
        """The numbers as (time, rows, columns)."""
        return self._derive(self._frames())

    def thinned(self, step: int) -> Thinned:
        """The first frame, of which only one row in `step` is needed."""
        shortcut = getattr(self.stored, "shortcut", None)
        if step > 1 and shortcut and (found := shortcut(step)):
            return found._replace(values=self._derive(found.values[None])[0])
        maps = self._frames()
        return Thinned(self._derive(maps[:, ::step])[0], range(0, maps.shape[1], step), range(maps.shape[2]))

    def _frames(self) -> np.ndarray:
        if isinstance(self.stored, InFile):
            stored = self.stored.read((...,) if self.frames is None else self.axes.key(self.frames))
        else:
            stored = np.asarray(self.stored)
        maps = np.moveaxis(stored, (self.axes.lat, self.axes.lon), (-2, -1))
        return maps.reshape(-1, *maps.shape[-2:])

    def _derive(self, maps: np.ndarray) -> np.ndarray:
        for step in self.steps:
            maps = step(maps)
        return maps
