"""CHMAP's HDF5 maps: hole probability and EUV brightness on longitude and sine latitude."""

import json
from functools import partial

import h5py
import numpy as np

from keeptrack.holes.readers.coordinates import from_radians, from_sine, shared_layout
from keeptrack.holes.readers.cube import pick_name
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.formats import psi
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Derived, InFile, Source
from keeptrack.holes.readers.times import NO_TIME, parse_time

_NO_DATA = -9999.0
_MEANINGS = {"chd": "mask", "Data": "brightness"}


def recognises(file: h5py.File) -> bool:
    return psi.recognises(file) and ("chd" in file or "map_info" in file.attrs or "no_data_val" in file.attrs)


def describe(file: h5py.File, settings: ReadSettings) -> Source:
    wants_brightness = settings.detect or settings.values == "brightness" or "chd" not in file
    names = [name for name, item in file.items() if isinstance(item, h5py.Dataset) and item.ndim == 2]
    name = pick_name(settings.variable or ("Data" if wants_brightness else "chd"), names)
    lon, sines = psi.read_scales(file, name)
    no_data = float(np.ravel(file.attrs.get("no_data_val", _NO_DATA))[0])
    # Half precision stores −9999 as −10000.
    stored_no_data = (
        float(np.array(no_data).astype(file[name].dtype)) if file[name].dtype.kind == "f" else no_data
    )
    whole = slice(None), slice(None)
    pixels = InFile(partial(psi.read_map, file.filename, name, False, whole))
    seen_in_euv = partial(_where_seen, file.filename, no_data)
    return Source(
        shared_layout(from_sine(sines), from_radians(lon)),
        np.array([_mean_time(file)]),
        Derived(pixels, seen_in_euv) if name == "chd" else pixels,
        Encoding(fills=(stored_no_data,)),
        meaning=_MEANINGS.get(name),
        scale="linear" if name == "Data" else None,
        variable=name,
    )


def _where_seen(path: str, no_data: float, probability: np.ndarray) -> np.ndarray:
    """No hole can be ruled out where there was no EUV, whatever `chd` holds there."""
    with h5py.File(path) as file:
        return np.where(file["Data"][()] == no_data, np.float32(np.nan), probability.astype(np.float32))


def _mean_time(file: h5py.File) -> np.datetime64:
    """From a table that pandas wrote as JSON, with times as text or as milliseconds since 1970."""
    table = json.loads(file.attrs.get("map_info", "{}"))
    if "date_mean" not in table.get("columns", ()) or not table["data"]:
        return NO_TIME
    time = table["data"][0][table["columns"].index("date_mean")]
    if time is None:
        return NO_TIME
    return parse_time(time if isinstance(time, str) else str(np.datetime64(round(time), "ms")))
