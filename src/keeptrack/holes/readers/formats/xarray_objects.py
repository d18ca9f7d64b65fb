"""DataArrays and Datasets, whether in memory, on disk or in Dask."""

from dataclasses import replace

import pandas as pd
import xarray as xr

from keeptrack.holes.readers.cube import Contents
from keeptrack.holes.readers.formats.layouts import describe
from keeptrack.holes.readers.pixels import Axes, InMemory
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming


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
