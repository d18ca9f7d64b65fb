"""From what a user names, such as an ID, a key or a time, to the maps in question."""

from typing import TYPE_CHECKING

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.moments import Moment, as_period
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.readers import axes
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.sphere.grid import Layout

if TYPE_CHECKING:
    import xarray as xr

_LARGEST_NUMBER = 2**63 - 1
_LEAST_REACH = np.timedelta64(1, "D")


def frame_of_region(maps: MapRange, key: int) -> int:
    with maps.reading() as database:
        if int(key) not in range(*queries.keys_of(database, maps.span)):
            raise InputError(
                f"{database.name} has no region with the key {key}. Keys are in the column 'region'."
            )
        return queries.frame_of_region(database, int(key))


def life_of(maps: MapRange, id: int) -> MapRange:
    """The maps from a hole's first sighting to its last."""
    first, last = (_sightings_around(maps, id, end)[0] for end in (maps.span.start, maps.span.stop))
    return maps.part(range(first, last + 1))


def nearest_sighting(maps: MapRange, id: int, time: Moment | None) -> int:
    """The frame in which a hole was seen nearest to a time, or else first. For a date, its first that day."""
    later = maps.between(time, None).span.start
    frames = _sightings_around(maps, id, later)
    if time is None:
        return frames[0]
    return _nearest(maps, frames, time)[0]


def sighting_at(maps: MapRange, id: int, time: Moment) -> int:
    """Like `nearest_sighting`, but the hole must be in the map that `time` means."""
    frame = nearest_sighting(maps, id, time)
    if frame not in nearest_map(maps, time).span and frame not in maps.between(time, time).span:
        nearest = show_time(maps.time_of(frame))
        raise InputError(f"hole {id} is not in the map for {time}. Its nearest sighting is at {nearest}.")
    return frame


def nearest_map(maps: MapRange, time: Moment) -> MapRange:
    """The one map nearest to a time, which may lie beyond the ends by a day or by one step between maps."""
    later, span = maps.between(time, None).span.start, maps.span
    frames = [frame for frame in (later - 1, later) if frame in span]
    if frames:
        frame, distance = _nearest(maps, frames, time)
        around = maps.part(range(max(frame - 1, span.start), min(frame + 2, span.stop)))
        if distance <= max([_LEAST_REACH, *np.diff(around.times)]):
            return maps.part(range(frame, frame + 1))
    raise InputError(f"{maps.database.name} has no map near {time}. {maps.extent()} Give a time among them.")


def layout_of(like: "xr.DataArray") -> Layout:
    """The latitudes and longitudes of a DataArray, in degrees."""
    variables = {str(name): values.variable for name, values in getattr(like, "coords", {}).items()}
    names = {axes.role_of(name, variable): name for name, variable in variables.items() if variable.ndim == 1}
    if not {"lat", "lon"} <= names.keys():
        raise InputError(
            "`like` must be a SunPy map, or a DataArray with latitudes and Carrington longitudes."
        )
    lat, lon = names["lat"], names["lon"]
    return Layout(axes.latitudes(lat, variables[lat]), axes.longitudes(lon, variables[lon]))


def _sightings_around(maps: MapRange, id: int, frame: int) -> list[int]:
    with maps.reading() as database:
        if abs(int(id)) <= _LARGEST_NUMBER and (
            frames := queries.frames_around(database, int(id), maps.span, frame)
        ):
            return frames
    raise InputError(f"{maps.database.name} has no hole with the ID {id}.")


def _nearest(maps: MapRange, frames: list[int], time: Moment) -> tuple[int, np.timedelta64]:
    """Of these frames the nearest, and how far it lies outside the moment or day that `time` names."""
    start, end = as_period(time)
    times = np.array([maps.time_of(frame) for frame in frames])
    distances = np.maximum(start - times, times - end)
    return frames[distances.argmin()], distances.min()
