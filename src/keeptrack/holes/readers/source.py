"""What every reader gives: a description of some maps, and a way to get their pixels later."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.pixels import Pixels
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera

BATCH_PIXELS = 8_000_000


@dataclass(frozen=True)
class Source:
    """The maps of one file or array."""

    geometry: Layout | Camera
    times: np.ndarray
    """One for each map, in stored order; NaT where the file states none."""
    pixels: Pixels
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
        if len(self.times) == 1:  # Its one map may be made of several planes.
            return self
        extras = {name: values[frames] for name, values in self.extras.items()}
        return replace(self, times=self.times[frames], pixels=self.pixels.take(frames), extras=extras)

    def observers(self, view: str | None) -> np.ndarray:
        """(observer, map, 2): Carrington latitude and longitude; NaN where neither a map nor `view` says.

        A map that was made of several views has observer_lat_1, observer_lon_1 and so on.
        """
        unknown, get = np.full(len(self.times), np.nan), self.extras.get
        views = ["", *re.findall(r"\bobserver_lon(_\d+)\b", " ".join(self.extras))]
        places = [(get(f"observer_lat{n}", unknown), get(f"observer_lon{n}", unknown)) for n in views]
        stated = np.array(places, float).transpose(0, 2, 1)
        if view != "earth" or not np.isnan(stated[0]).any():
            return stated
        days = sun.to_days(self.times)
        earth = np.column_stack([sun.earth_lat(days), sun.earth_lon(days)])
        return np.where(np.isnan(stated[:1]), earth, stated[:1])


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
