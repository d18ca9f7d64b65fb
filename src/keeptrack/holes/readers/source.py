"""What every reader gives: a description of some maps, and a way to get their pixels later."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.pixels import Derived, Pixels
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera

MAX_MAPS = 5_000_000
BATCH_PIXELS = 8_000_000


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
    channels: tuple[float, ...] = ()
    """The wavelengths of brightness, in Å."""
    hole: str = ""
    """For an image of one hole alone: what tells it from those of the other holes."""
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

    def derived(self, derive: Callable[[np.ndarray], np.ndarray], fill: float | None = None) -> "Source":
        """The one map that a picklable function makes of the decoded planes, which have NaN for `fill`."""
        pixels = Derived(Derived(self.pixels, partial(self.encoding.floats, stated_fill=fill)), derive)
        return replace(self, pixels=pixels, encoding=Encoding())

    def observers(self, view: str | None) -> np.ndarray:
        """Each map's observer, as Carrington latitude and longitude; NaN where neither it nor `view` says."""
        unknown = np.full(len(self.times), np.nan)
        stated = np.column_stack([self.extras.get(key, unknown) for key in ("observer_lat", "observer_lon")])
        if view != "earth" or not np.isnan(stated).any():
            return stated.astype(float)
        days = sun.to_days(self.times)
        return np.where(np.isnan(stated), np.column_stack([sun.earth_lat(days), sun.earth_lon(days)]), stated)


def member_or_mean(ensemble: Source, count: int, realisation: int | Literal["mean"]) -> Source:
    """One map from a source whose pixels are several realisations of it."""
    if realisation != "mean" and count > 1:
        if realisation >= count:
            raise InputError(f"it has no realisation {realisation}. Choose from 0 to {count - 1}, or 'mean'.")
        ensemble = replace(ensemble, pixels=ensemble.pixels.take(np.array([realisation])))
    return ensemble.derived(_mean)


def _mean(members: np.ndarray) -> np.ndarray:
    return members.mean(axis=0, keepdims=True)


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
