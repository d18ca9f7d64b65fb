"""Finding the maps among the named variables of a netCDF file or an xarray object."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import (
    Variable,
    describe,
    encoding_of,
    latitudes,
    longitudes,
    numbers_of,
    role_of,
    text_of,
    times_of,
)
from keeptrack.holes.readers.coordinates import shared_layout, stated_layout
from keeptrack.holes.readers.meanings import gauss_per, interpret_units, to_angstroms
from keeptrack.holes.readers.pixels import Axes, Pixels
from keeptrack.holes.readers.settings import MEANINGS, ReadSettings
from keeptrack.holes.readers.source import Source, check_count
from keeptrack.holes.readers.times import NO_TIME, parse_time
from keeptrack.holes.sphere.grid import Layout, check_size

FindPixels = Callable[[str, Axes, int], Pixels]
"""Given a variable's name, its axes and the number of its maps."""

_TIME_ATTRIBUTES = ("time", "date-obs", "date_obs", "t_obs", "time_coverage_start")


class Contents(NamedTuple):
    """What a file or object of named variables holds."""

    variables: Mapping[str, Variable]
    attrs: Mapping[Any, Any]
    pixels: FindPixels
    chosen: str | None = None
    """The variable with the maps, if there is no choice."""


def find_maps(contents: Contents, settings: ReadSettings) -> Source:
    """Describe one variable's maps."""
    variables, attrs, pixels, chosen = contents
    roles = {name: role_of(name, variable) for name, variable in variables.items() if name != chosen}
    name = chosen or _choose(variables, roles, settings)
    maps = variables[name]
    if len(maps.shape) < 2:
        raise InputError(
            f"{name!r} has fewer than two dimensions, so it is no map. Give latitude × longitude."
        )

    lat, lon = (_coordinate(role, maps, variables, roles) for role in ("lat", "lon"))
    if lat and lon:
        axes = _find_axes(maps, variables[lat].dims[0], variables[lon].dims[0])
    else:
        axes = _find_axes(maps, *maps.dims[-2:])
    count = 1
    time_dims: tuple[Hashable, ...] = ()
    if axes.time is not None:
        count, time_dims = maps.shape[axes.time], (maps.dims[axes.time],)
    stored = pixels(name, axes, count)
    if lat and lon:
        layout = _layout(latitudes(lat, variables[lat]), longitudes(lon, variables[lon]), axes)
    else:
        layout = stated_layout(maps.shape, stored, settings)

    units = text_of(maps.attrs, "units") or None
    meaning, scale = interpret_units(units)
    stated_meaning, stated_scale = (text_of(maps.attrs, key).lower() for key in ("meaning", "scale"))
    if stated_meaning in MEANINGS:
        meaning = stated_meaning
    if stated_scale in ("linear", "log"):
        scale = stated_scale
    return Source(
        layout,
        _times(maps, variables, roles, {**attrs, **maps.attrs}, time_dims, count),
        stored,
        encoding_of(maps),
        meaning=meaning,
        hinted=stated_meaning in MEANINGS,
        scale=scale,
        units=units,
        channels=_channels({**attrs, **maps.attrs}, variables),
        stonyhurst=bool(lon and re.search("stonyhurst|hgln|hgs", describe(lon, variables[lon]))),
        component=_component(name, maps),
        extras={
            other: numbers_of(variable)
            for other, variable in variables.items()
            if variable.dims == time_dims
            and variable.dtype.kind in "iuf"
            and roles.get(other) != "time"
            and other not in (name, "lat", "lon", *maps.dims)
        },
        variable=name,
    )


def _channels(attrs: Mapping[Any, Any], variables: Mapping[str, Variable]) -> tuple[float, ...]:
    """From an attribute such as 304, "30.4 nm" or "193 195 Å", or from a coordinate with one value."""
    text = text_of(attrs, "wavelength") or text_of(attrs, "wavelnth")
    for name, variable in variables.items():
        if name.lower() in ("wavelength", "wavelnth") and variable.shape in ((), (1,)):
            text = f"{variable.values.item()} {text_of(variable.attrs, 'units')}"
    return to_angstroms(text, text_of(attrs, "waveunit"))


def _component(name: str, maps: Variable) -> str:
    if re.search(r"lineofsight|\bb?los\b", describe(name, maps)):
        return "line-of-sight"
    return text_of(maps.attrs, "component") or "radial"


def pick_name(wanted: str, names: list[str]) -> str:
    """The name that the user means, in any letter case."""
    if wanted in names:
        return wanted
    matches = [name for name in names if name.lower() == wanted.lower()]
    if len(matches) != 1:
        raise InputError(f"it has no map named {wanted!r}. Choose from: {', '.join(names)}.")
    return matches[0]


def _choose(
    variables: Mapping[str, Variable], roles: Mapping[str, str | None], settings: ReadSettings
) -> str:
    arrays = [
        name
        for name, variable in variables.items()
        if len(variable.shape) >= 2
        and variable.dtype.kind in "biuf"
        and not re.search("_(bnds|bounds)$", name)
    ]
    if arrays and settings.variable is not None:
        return pick_name(settings.variable, arrays)
    arrays = [name for name in arrays if roles[name] not in ("lat", "lon")]
    located = [
        name
        for name in arrays
        if all(_coordinate(role, variables[name], variables, roles) for role in ("lat", "lon"))
    ]
    candidates = located or arrays
    # Beside a stack of maps, a single one is a helper, such as the areas of the cells.
    candidates = [name for name in candidates if len(variables[name].shape) > 2] or candidates
    if settings.values == "field":
        fields = [name for name in candidates if name.lower() in ("br", "b_r")]
        fields = fields or [n for n in candidates if gauss_per(text_of(variables[n].attrs, "units"))]
        candidates = fields or candidates
    if not candidates:
        raise InputError("it holds no variable with latitude and longitude. Check that it is the right file.")
    if len(candidates) > 1:
        option = "--variable (variable=...)"
        if settings.values == "field":
            option += ", or br_variable for --br"
        raise InputError(
            f"several variables could be the maps: {', '.join(candidates)}. Choose with {option}."
        )
    return candidates[0]


def _coordinate(
    role: str, maps: Variable, variables: Mapping[str, Variable], roles: Mapping[str, str | None]
) -> str | None:
    """The name of the maps' latitude or longitude. One that names its own dimension comes first."""
    along_time = {variables[name].dims for name in roles if roles[name] == "time"}
    names = [
        name
        for name, variable in variables.items()
        if roles.get(name) == role
        and len(variable.dims) == 1
        and variable.dims[0] in maps.dims
        and variable.dims not in along_time
    ]
    return min(names, key=lambda name: variables[name].dims != (name,), default=None)


def _find_axes(maps: Variable, lat_dim: Hashable, lon_dim: Hashable) -> Axes:
    if lat_dim == lon_dim:
        raise InputError("its latitude and longitude run along one dimension. Put the map on a regular grid.")
    lat, lon = maps.dims.index(lat_dim), maps.dims.index(lon_dim)
    check_size(maps.shape[lat], maps.shape[lon])
    others = [axis for axis in range(len(maps.dims)) if axis not in (lat, lon)]
    long = [axis for axis in others if maps.shape[axis] != 1]
    if len(long) > 1:
        names = " and ".join(str(maps.dims[axis]) for axis in long)
        raise InputError(f"besides latitude and longitude it has {names}. Keep only the time dimension.")
    time = next(iter(long or others), None)
    if time is not None:
        check_count(maps.shape[time])
    return Axes(time, lat, lon)


def _layout(lat: np.ndarray, lon: np.ndarray, axes: Axes) -> Layout:
    places = {"time": -1 if axes.time is None else axes.time, "lat": axes.lat, "lon": axes.lon}
    return shared_layout(lat, lon, tuple(sorted(places, key=places.__getitem__)))


def _times(
    maps: Variable,
    variables: Mapping[str, Variable],
    roles: Mapping[str, str | None],
    attrs: Mapping[Any, Any],
    time_dims: tuple[Hashable, ...],
    count: int,
) -> np.ndarray:
    def fits(variable: Variable) -> bool:
        shape, dims = variable.shape, variable.dims
        if variable.dtype == "S1":  # Text is spelt out along a last axis.
            shape, dims = shape[:-1], dims[:-1]
        if count == 1:
            return all(size == 1 for size in shape)
        return dims == time_dims

    names = [name for name in roles if roles[name] == "time" and fits(variables[name])]
    for name in sorted(names, key=lambda name: (name not in maps.dims, name.lower() != "time")):
        if (times := times_of(name, variables[name])) is not None:
            if len(times) != count:
                raise InputError(f"it has {len(times)} times for {count} maps. Check how it was written.")
            return times
    for key in _TIME_ATTRIBUTES:
        if count == 1 and (stated := text_of(attrs, key)):
            return np.array([parse_time(stated)])
    return np.full(count, NO_TIME)
