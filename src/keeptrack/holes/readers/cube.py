"""Finding the maps among the named variables of a file or an xarray object."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import axes
from keeptrack.holes.readers.axes import Variable, text_of
from keeptrack.holes.readers.coordinates import shared_layout, stated_layout
from keeptrack.holes.readers.meanings import gauss_per, interpret_units, to_angstroms
from keeptrack.holes.readers.pixels import Axes, Pixels
from keeptrack.holes.readers.settings import MEANINGS, ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.times import NO_TIME, parse_time
from keeptrack.holes.sphere.grid import check_size

MAX_MAPS = 5_000_000
_TIME_ATTRIBUTES = ("time", "date-obs", "date_obs", "t_obs", "time_coverage_start")

Variables = Mapping[str, Variable]
Roles = Mapping[str, str | None]


def find_maps(
    variables: Variables, attrs: Mapping[Any, Any], settings: ReadSettings, name: str | None
) -> Source:
    """Describe the maps of the variable `name`, or of the one that settings and contents choose."""
    roles = {other: axes.role_of(other, variable) for other, variable in variables.items() if other != name}
    if name is None:
        name = _choose(variables, roles, settings)
    maps = variables[name]
    attrs = {**attrs, **maps.attrs}
    lat, lon = _coordinates(maps, variables, roles)
    places = _find_axes(maps, (variables[lat].dims + variables[lon].dims) if lat else maps.dims[-2:])
    pixels = Pixels(maps, places, axes.encoding_of(maps))
    if lat:
        order = {"time": -1 if places.time is None else places.time, "lat": places.lat, "lon": places.lon}
        dims = tuple(sorted(order, key=order.__getitem__))
        layout = shared_layout(
            axes.latitudes(lat, variables[lat]), axes.longitudes(lon, variables[lon]), dims
        )
    else:
        layout = stated_layout(pixels, settings)

    time_dims = () if places.time is None else (maps.dims[places.time],)
    clocks = {other: variables[other] for other in roles if roles[other] == "time"}
    units, stated_meaning, stated_scale = (text_of(maps.attrs, key) for key in ("units", "meaning", "scale"))
    meaning, scale = interpret_units(units)
    hinted = stated_meaning.lower() in MEANINGS
    along_sight = re.search(r"lineofsight|\bb?los\b", axes.describe(name, maps))
    return Source(
        layout,
        _times(clocks, attrs, time_dims, pixels.count),
        pixels,
        meaning=stated_meaning.lower() if hinted else meaning,
        hinted=hinted,
        scale=stated_scale.lower() if stated_scale.lower() in ("linear", "log") else scale,
        units=units or None,
        channels=_channels(attrs, variables),
        stonyhurst=bool(lon and re.search("stonyhurst|hgln|hgs", axes.describe(lon, variables[lon]))),
        component="line-of-sight" if along_sight else text_of(maps.attrs, "component") or "radial",
        extras={
            other: axes.numbers_of(variable)
            for other, variable in variables.items()
            if variable.dims == time_dims
            and variable.dtype.kind in "iuf"
            and other not in (name, "lat", "lon", *maps.dims, *clocks)
        },
        variable=name or None,
    )


def _channels(attrs: Mapping[Any, Any], variables: Variables) -> tuple[float, ...]:
    """From an attribute such as 304, "30.4 nm" or "193 195 Å", or from a coordinate with one value."""
    text = text_of(attrs, "wavelength") or text_of(attrs, "wavelnth")
    for name, variable in variables.items():
        if name.lower() in ("wavelength", "wavelnth") and variable.shape in ((), (1,)):
            text = f"{variable.values.item()} {text_of(variable.attrs, 'units')}"
    return to_angstroms(text, text_of(attrs, "waveunit"))


def pick_name(wanted: str, names: list[str]) -> str:
    """The name that the user means, in any letter case."""
    matches = [wanted] if wanted in names else [name for name in names if name.lower() == wanted.lower()]
    if len(matches) != 1:
        raise InputError(f"it has no map named {wanted!r}. Choose from: {', '.join(names)}.")
    return matches[0]


def _choose(variables: Variables, roles: Roles, settings: ReadSettings) -> str:
    """The best candidate: with coordinates, a stack rather than one map, and a field if that is wanted."""
    arrays = [
        name
        for name, variable in variables.items()
        if len(variable.shape) >= 2
        and variable.dtype.kind in "biuf"
        and not name.endswith(("_bnds", "_bounds"))
    ]
    if arrays and settings.variable is not None:
        return pick_name(settings.variable, arrays)
    is_field = settings.values == "field"

    def merit(name: str) -> tuple[bool, ...]:
        maps = variables[name]
        as_a_map = all(_coordinates(maps, variables, roles)), len(maps.shape) > 2
        as_a_field = name.lower() in ("br", "b_r"), bool(gauss_per(text_of(maps.attrs, "units")))
        return (*as_a_map, *as_a_field) if is_field else as_a_map

    merits = {name: merit(name) for name in arrays if roles[name] not in ("lat", "lon")}
    best = [name for name in merits if merits[name] == max(merits.values())]
    if not best:
        raise InputError("it holds no variable with latitude and longitude. Check that it is the right file.")
    if len(best) > 1:
        option = "--variable (variable=...)" + (", or br_variable for --br" if is_field else "")
        raise InputError(f"several variables could be the maps: {', '.join(best)}. Choose with {option}.")
    return best[0]


def _coordinates(maps: Variable, variables: Variables, roles: Roles) -> tuple[str, str]:
    """The names of the maps' latitude and longitude; empty unless it has both."""
    spatial = {(dim,) for dim in maps.dims} - {
        variables[name].dims for name in roles if roles[name] == "time"
    }
    names = [name for name in roles if variables[name].dims in spatial]
    # Of several, one that names its own dimension comes first.
    names.sort(key=lambda name: variables[name].dims != (name,))
    lat, lon = (next((name for name in names if roles[name] == role), "") for role in ("lat", "lon"))
    return (lat, lon) if lat and lon else ("", "")


def _find_axes(maps: Variable, spatial: tuple[Any, ...]) -> Axes:
    """Also refuses an absurd size, before any memory is allocated."""
    if len(set(spatial)) < 2:
        raise InputError(
            "it has no two dimensions for latitude and longitude. Put the map on a regular grid."
        )
    lat, lon = map(maps.dims.index, spatial)
    check_size(maps.shape[lat], maps.shape[lon])
    others = [axis for axis in range(len(maps.dims)) if axis not in (lat, lon)]
    long = [axis for axis in others if maps.shape[axis] != 1]
    if len(long) > 1:
        names = " and ".join(str(maps.dims[axis]) for axis in long)
        raise InputError(f"besides latitude and longitude it has {names}. Keep only the time dimension.")
    count = maps.shape[long[0]] if long else 1
    if count > MAX_MAPS:
        raise InputError(
            f"{count:,} maps are too many: the limit is {MAX_MAPS:,}. Check the file, or split it."
        )
    if count == 0:
        raise InputError("it holds no maps: its time axis is empty. Check how it was made.")
    return Axes(next(iter(long or others), None), lat, lon)


def _times(clocks: Variables, attrs: Mapping[Any, Any], time_dims: tuple[Any, ...], count: int) -> np.ndarray:
    for name in sorted(clocks, key=lambda name: (name not in time_dims, name.lower() != "time")):
        clock = clocks[name]
        rank = len(clock.shape) - (clock.dtype == "S1")  # Text is spelt out along a last axis.
        fits = np.prod(clock.shape[:rank]) == 1 if count == 1 else clock.dims[:rank] == time_dims
        if fits and (times := axes.times_of(name, clock)) is not None:
            return times.reshape(count)
    stated = next(filter(None, (text_of(attrs, key) for key in _TIME_ATTRIBUTES)), None)
    return np.full(count, parse_time(stated) if stated and count == 1 else NO_TIME)
