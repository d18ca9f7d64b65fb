"""CHMAP's maps: hole probability, EUV brightness or the field, on longitude and sine latitude."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.coordinates import from_radians, from_sine, shared_layout
from keeptrack.holes.readers.cube import Contents, pick_name
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.formats import psi
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, Derived, Pixels, Source
from keeptrack.holes.readers.times import NO_TIME, parse_time

_NO_DATA = -9999.0
_MEANINGS = {"chd": "mask", "Data": "brightness"}
_SCALES = {"Data": "linear"}
_AXES = Axes(None, 0, 1)


def recognises(contents: Contents) -> bool:
    marked = "chd" in contents.variables or "map_info" in contents.attrs or "no_data_val" in contents.attrs
    return marked and psi.recognises(contents)


def describe(contents: Contents, settings: ReadSettings) -> Source:
    variables, attrs, pixels, _ = contents
    has_holes = "chd" in variables
    wants_holes = has_holes and not settings.detect and settings.values not in ("brightness", "field")
    names = [name for name, variable in variables.items() if len(variable.shape) == 2]
    name = pick_name(settings.variable or ("chd" if wants_holes else "Data"), names)
    lon, sines = psi.read_scales(variables, name)
    no_data = float(np.ravel(attrs.get("no_data_val", _NO_DATA))[0])
    stored = pixels(name, _AXES, 1)
    if name == "chd":
        stored = Derived(stored, partial(_where_seen, pixels("Data", _AXES, 1), no_data))
    return Source(
        shared_layout(from_sine(sines), from_radians(lon)),
        np.array([_mean_time(attrs)]),
        stored,
        Encoding(fills=(no_data, float(np.float16(_NO_DATA)))),  # Half precision stores −9999 as −10000.
        meaning=_MEANINGS.get(name),
        hinted=not has_holes,  # A magnetogram has the same layout, with the field in `Data`.
        scale=_SCALES.get(name),
        variable=name,
    )


def _where_seen(euv: Pixels, no_data: float, probability: np.ndarray) -> np.ndarray:
    """No hole can be ruled out where there was no EUV, whatever `chd` holds there."""
    return np.where(euv.read() == no_data, np.float32(np.nan), probability.astype(np.float32))


def _mean_time(attrs: Mapping[Any, Any]) -> np.datetime64:
    """From a table that pandas wrote as JSON, with times as text or as milliseconds since 1970."""
    table = json.loads(text_of(attrs, "map_info") or "{}")
    if "date_mean" not in table.get("columns", ()) or not table["data"]:
        return NO_TIME
    time = table["data"][0][table["columns"].index("date_mean")]
    if time is None:
        return NO_TIME
    if not isinstance(time, str):
        time = str(np.datetime64(round(time), "ms"))
    return parse_time(time)
