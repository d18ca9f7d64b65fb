"""DataArrays and Datasets, whether in memory, on disk or in Dask."""

from dataclasses import replace

import xarray as xr

from keeptrack.holes.readers.cube import find_maps
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, InMemory, Source, blaming


def open_object(given: xr.DataArray | xr.Dataset, settings: ReadSettings) -> Source:
    chosen = None
    if isinstance(given, xr.DataArray):
        chosen = "maps" if given.name is None or given.name in given.coords else str(given.name)
        stored = {**given.coords.variables, chosen: given.variable}
    else:
        stored = dict(given.variables)
    variables = {str(name): variable for name, variable in stored.items()}

    def pixels(name: str, axes: Axes, count: int) -> InMemory:
        return InMemory(variables[name], axes)

    name = str(given.encoding.get("source", f"the {type(given).__name__}"))
    with blaming(name):
        return replace(find_maps(variables, given.attrs, settings, pixels, chosen), name=name)
