"""What xarray reads: its own objects, whether in memory, on disk or in Dask, and classic netCDF."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.holes.readers.cube import Contents
from keeptrack.holes.readers.formats.layouts import describe
from keeptrack.holes.readers.pixels import Axes, InFile, InMemory
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

_open_classic = partial(xr.open_dataset, engine="scipy", decode_cf=False, cache=False)


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    def pixels(name: str, axes: Axes, count: int) -> InFile:
        return InFile(partial(_read, path, name, axes), np.arange(count))

    if leading_bytes(Path(path)).startswith(b"CDF\x05"):
        raise InputError("it is in the CDF-5 form of netCDF. Convert it with 'nccopy -k nc4'.")
    with _open_classic(path) as dataset:
        stored = {str(name): variable for name, variable in dataset.variables.items()}
        return [describe(Contents(stored, dataset.attrs, pixels), settings)]


def _read(path: str, name: str, axes: Axes, frames: np.ndarray) -> np.ndarray:
    with _open_classic(path) as dataset:
        return axes.arrange(dataset.variables[name][axes.key(frames)].values)


def open_object(given: xr.DataArray | xr.Dataset, settings: ReadSettings) -> Source:
    chosen = None
    if isinstance(given, xr.DataArray):
        chosen = str(given.name)
        if given.name is None or given.name in given.coords:
            chosen = "maps"
        stored = {**given.coords.variables, chosen: given.variable}
    else:
        stored = dict(given.variables)
    found = {str(name): _in_utc(variable) for name, variable in stored.items()}

    def pixels(name: str, axes: Axes, count: int) -> InMemory:
        return InMemory(found[name], axes)

    name = str(given.encoding.get("source", f"the {type(given).__name__}"))
    with blaming(name):
        source = describe(Contents(found, given.attrs, pixels, chosen), settings)
    return replace(source, name=name)


def _in_utc(variable: xr.Variable) -> xr.Variable:
    if getattr(variable.dtype, "tz", None) is None or variable.ndim != 1:
        return variable
    return xr.Variable(variable.dims, pd.DatetimeIndex(variable.to_index()).tz_convert(None).to_numpy())
