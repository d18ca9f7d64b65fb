"""Rectilinear grids on the sphere: an input's own layout, and the ordered grid that tracking uses."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError

MAX_SIDE = 30_000  # Runs are held as 16-bit integers.
MAX_PIXELS = 100_000_000
DIMS = ("time", "lat", "lon")
SAME_DEG = 1e-4  # Above the rounding of 360 in single precision.
MOST_LAT_DEG = 90.001  # Allows for rounding.

# In steps between rows or columns.
_LEAST_GAP = 1.9
_EVEN_WITHIN, _CLEARLY_MORE_EVEN = 0.05, 1e-9
_POLE_WITHIN_IF_EVEN, _POLE_WITHIN_IF_UNEVEN = 0.9, 1.5


class Grid(NamedTuple):
    """Latitude ascending, longitude ascending in 0…360 and always periodic. Angles are in degrees.

    Where a map covers only some longitudes, one column that is never observed fills the gap.
    """

    lat: np.ndarray
    lon: np.ndarray
    lat_edges: np.ndarray
    lon_edges: np.ndarray  # The last is the first plus 360; the first may be below zero.

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lat), len(self.lon)

    def areas_sr(self) -> np.ndarray:
        """The exact solid angle of every pixel."""
        return np.outer(np.diff(np.sin(np.radians(self.lat_edges))), np.radians(np.diff(self.lon_edges)))


@dataclass(frozen=True, eq=False)
class Layout:
    """Pixel centres in degrees, in the input's own order, and the input's order of axes.

    Arrays that go with a layout always have latitude and longitude as their last two axes.
    """

    lat: np.ndarray
    lon: np.ndarray
    dims: tuple[str, ...] = DIMS

    def __post_init__(self) -> None:
        check_size(len(self.lat), len(self.lon))
        for name in ("lat", "lon"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype=float))
        if not (np.isfinite(self.lat).all() and np.isfinite(self.lon).all()):
            raise InputError("a latitude or longitude is not a number. Give every row and column one.")
        if np.abs(self.lat).max(initial=0) > MOST_LAT_DEG:
            raise InputError(
                f"latitude runs from {self.lat.min():g} to {self.lat.max():g}, beyond ±90°. "
                "If it is colatitude, name the coordinate 'colatitude'."
            )
        if len(np.unique(self.lat)) < len(self.lat):
            raise InputError("two rows have the same latitude. Remove one.")
        if len(self.lat) < 2 or len(self._distinct_columns) < 2:
            raise InputError("a map needs at least two latitudes and two longitudes.")

    @cached_property
    def grid(self) -> Grid:
        lat = np.clip(self.lat[self.rows], -90, 90)
        lon, lon_edges, _ = self._ring
        return Grid(lat, lon, _latitude_edges(lat), lon_edges)

    @cached_property
    def rows(self) -> np.ndarray:
        """For each row of the grid, the input's row."""
        return np.argsort(self.lat)

    @property
    def columns(self) -> np.ndarray:
        """For each column of the grid, the input's column, or −1 for the gap."""
        return self._ring[2]

    def to_grid(self, values: np.ndarray) -> np.ndarray:
        """Reorder maps onto the grid. With a gap, the result is floating point and the gap is NaN."""
        ordered = values[..., self.rows, :][..., self.columns]
        if self.columns.min() < 0:
            return np.where(self.columns < 0, np.nan, ordered)
        return ordered

    def from_grid(self, values: np.ndarray) -> np.ndarray:
        """Reorder maps from the grid to the input's own order, repeating the seam if the input does."""
        midway = (self.grid.lon[1:] + self.grid.lon[:-1]) / 2
        columns = np.searchsorted(midway, self._wrapped)
        return values.take(np.argsort(self.rows), axis=-2).take(columns, axis=-1)

    def matches(self, other: "Layout") -> bool:
        """Whether both have the same pixels in the same order."""
        return all(
            mine.shape == theirs.shape and np.allclose(mine, theirs, rtol=0, atol=SAME_DEG)
            for mine, theirs in ((self.lat, other.lat), (self.lon, other.lon))
        )

    @cached_property
    def _wrapped(self) -> np.ndarray:
        wrapped = self.lon % 360
        return np.where(wrapped > 360 - SAME_DEG, 0.0, wrapped)

    @cached_property
    def _distinct_columns(self) -> np.ndarray:
        order = np.argsort(self._wrapped, kind="stable")
        meridian = np.cumsum(np.diff(self._wrapped[order], prepend=-1) > SAME_DEG)
        # Of a repeated meridian keep the copy with the lower longitude, whichever way the columns run.
        order = order[np.lexsort((self.lon[order], meridian))]
        return order[np.diff(meridian, prepend=0) > 0]

    @cached_property
    def _ring(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        columns = self._distinct_columns
        lon = self._wrapped[columns]
        steps = np.diff(lon, append=lon[0] + 360)
        east = lon + steps / 2
        widest = int(steps.argmax())
        if steps[widest] > _LEAST_GAP * np.delete(steps, widest).max():
            centre = east[widest]
            gap_east = lon[widest] + steps[widest] - steps[(widest + 1) % len(lon)] / 2
            east[widest] = lon[widest] + steps[widest - 1] / 2
            place = widest + 1
            if centre >= 360:  # Past the seam, the gap's column is the first.
                place, centre, gap_east = 0, centre - 360, gap_east - 360
            lon, east = np.insert(lon, place, centre), np.insert(east, place, gap_east)
            columns = np.insert(columns, place, -1)
        return lon, np.concatenate([[east[-1] - 360], east]), columns


def check_size(rows: int, columns: int) -> None:
    """Refuse an absurd map from its declared size, before any memory is allocated."""
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_PIXELS:
        raise InputError(
            f"a map of {columns:,} × {rows:,} pixels is too large: the limit is {MAX_SIDE:,} a side and "
            f"{MAX_PIXELS:,} in all. Check the file's size, or bin the map."
        )


def _latitude_edges(lat: np.ndarray) -> np.ndarray:
    sine = np.sin(np.radians(lat))
    if unevenness(sine) < min(unevenness(lat) - _CLEARLY_MORE_EVEN, _EVEN_WITHIN):
        return np.degrees(np.arcsin(_midway(sine, pole=1, reach=_POLE_WITHIN_IF_EVEN)))
    if unevenness(lat) < _EVEN_WITHIN:
        return _midway(lat, pole=90, reach=_POLE_WITHIN_IF_EVEN)
    return _midway(lat, pole=90, reach=_POLE_WITHIN_IF_UNEVEN)


def unevenness(centres: np.ndarray) -> float:
    """How far ascending centres stray from even spacing, in steps."""
    even, step = np.linspace(centres[0], centres[-1], len(centres), retstep=True)
    return float(np.abs(centres - even).max() / step)


def _midway(centres: np.ndarray, pole: float, reach: float) -> np.ndarray:
    """Edges between centres. An outer row within `reach` steps of a pole extends to it."""
    first, last = centres[1] - centres[0], centres[-1] - centres[-2]
    south, north = centres[0] - first / 2, centres[-1] + last / 2
    if centres[0] - reach * first < -pole:
        south = -pole
    if centres[-1] + reach * last > pole:
        north = pole
    return np.concatenate([[south], (centres[1:] + centres[:-1]) / 2, [north]])
