"""Predictive Science's two layouts of `Data`, `dim1` and `dim2`. As in Fortran, `dim1` is the last axis."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.coordinates import from_radians, from_sine, shared_layout
from keeptrack.holes.readers.cube import MAX_MAPS, Variables, find_maps, pick_name
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.pixels import Axes, Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.times import NO_TIME, parse_time
from keeptrack.holes.sphere.grid import check_size

_NO_DATA = -9999.0
_GHOSTS_WITHIN_DEG = 20


def describe(variables: Variables, attrs: Mapping[Any, Any], settings: ReadSettings) -> Source:
    """The maps among named variables, in one of these layouts or else as CF has them."""
    if not {"Data", "dim1", "dim2"} <= variables.keys():
        return find_maps(variables, attrs, settings, None)
    shape = variables["dim2"].shape + variables["dim1"].shape
    if len(shape) != 2 or shape != variables["Data"].shape[-2:]:
        raise InputError(f"dim2 and dim1 have the lengths {shape}, unlike 'Data'. Check how it was written.")
    check_size(*shape)
    if "chd" in variables or {"map_info", "no_data_val"} & attrs.keys():
        return _chmap(variables, attrs, settings)
    return _model(variables, settings)


def _chmap(variables: Variables, attrs: Mapping[Any, Any], settings: ReadSettings) -> Source:
    """Hole probability, EUV brightness or the field, on longitude and sine latitude."""
    wants_holes = (
        "chd" in variables and not settings.detect and settings.values not in ("brightness", "field")
    )
    names = [name for name, variable in variables.items() if variable.shape == variables["Data"].shape[-2:]]
    name = pick_name(settings.variable or ("chd" if wants_holes else "Data"), names)
    # Half precision stores −9999 as −10000.
    encoding = Encoding(fills=(float(np.squeeze(attrs.get("no_data_val", _NO_DATA))), _NO_DATA - 1))
    pixels = Pixels(variables[name], encoding=encoding)
    if name == "chd":
        pixels = pixels.derived(partial(_where_seen, Pixels(variables["Data"], encoding=encoding)))
    return Source(
        shared_layout(from_sine(variables["dim2"].values), from_radians(variables["dim1"].values)),
        np.array([_mean_time(text_of(attrs, "map_info"))]),
        pixels,
        meaning={"chd": "mask", "Data": "brightness"}.get(name),
        hinted="chd" not in variables,  # A magnetogram has the same layout, with the field in `Data`.
        scale="linear" if name == "Data" else None,
        variable=name,
    )


def _where_seen(euv: Pixels, probability: np.ndarray) -> np.ndarray:
    """No hole can be ruled out where there was no EUV, whatever `chd` holds there."""
    return np.where(np.isnan(euv.encoding.floats(euv.read())), np.nan, probability)


def _mean_time(map_info: str) -> np.datetime64:
    """From a table that pandas wrote as JSON, with times as text or as milliseconds since 1970."""
    table = json.loads(map_info or "{}")
    rows = [dict(zip(table["columns"], row, strict=True)) for row in table.get("data", [])]
    time = rows[0].get("date_mean") if rows else None
    if time is None:
        return NO_TIME
    return parse_time(time if isinstance(time, str) else str(np.datetime64(round(time), "ms")))


def _model(variables: Variables, settings: ReadSettings) -> Source:
    """`Data` on colatitude and longitude, in radians, as POT3D, MAS and HipFT write it."""
    maps, third = variables["Data"], variables.get("dim3", variables["dim1"])
    # HipFT numbers its realisations 1, 2, 3 in `dim3`. In a model of the corona that is a coordinate.
    is_stack = len(maps.shape) > 2
    is_numbered = third.shape == maps.shape[:-2] and third.shape < (MAX_MAPS,)
    if is_stack and not (is_numbered and np.array_equal(third.values, np.arange(maps.shape[0]) + 1)):
        raise InputError("'Data' is a volume, but a map has two dimensions. Save one shell of it.")
    colatitude, lon = from_radians(variables["dim2"].values), from_radians(variables["dim1"].values)
    dims, axes = ("time", "lat", "lon"), Axes(0 if is_stack else None)
    if colatitude.max() > lon.max():  # Files differ in which scale is which.
        colatitude, lon, dims, axes = lon, colatitude, ("time", "lon", "lat"), Axes(axes.time, -1, -2)
    is_colatitude = abs(colatitude - 90).max() < 90 + _GHOSTS_WITHIN_DEG and colatitude.max() > 90
    if not (is_colatitude and 180 < lon.max() - _GHOSTS_WITHIN_DEG < 360):
        raise InputError(
            "dim1 and dim2 are not colatitude, 0 to π, and longitude, 0 to 2π. Give a map of the whole Sun."
        )
    # Ghost cells lie beyond the poles and the seam, and repeat what is inside.
    rows, columns = (colatitude >= 0) & (colatitude <= 180), (lon >= 0) & (lon <= 360)
    pixels = Pixels(maps, axes).realisation(settings.realisation).derived(partial(_inside, rows, columns))
    return Source(shared_layout(90 - colatitude[rows], lon[columns], dims), np.array([NO_TIME]), pixels)


def _inside(rows: np.ndarray, columns: np.ndarray, maps: np.ndarray) -> np.ndarray:
    return maps[:, rows][..., columns]
