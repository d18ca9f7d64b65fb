"""What xarray reads: its own objects, whether in memory, on disk or in Dask, and classic netCDF."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.holes.readers.cube import find_maps
from keeptrack.holes.readers.formats.psi import describe
from keeptrack.holes.readers.pixels import InFile, Key
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

_open_classic = partial(xr.open_dataset, engine="scipy", decode_cf=False, cache=False)


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    if leading_bytes(Path(path)).startswith(b"CDF\x05"):
        raise InputError("it is in the CDF-5 form of netCDF. Convert it with 'nccopy -k nc4'.")
    with _open_classic(path) as dataset:
        found: dict[str, Any] = {str(name): variable for name, variable in dataset.variables.items()}
        for name, maps in found.items():
            if maps.ndim >= 2:
                found[name] = InFile(
                    partial(_read, path, name), maps.shape, maps.dtype, maps.dims, maps.attrs
                )
        return [describe(found, dataset.attrs, settings)]


def _read(path: str, name: str, key: Key) -> np.ndarray:
    with _open_classic(path) as dataset:
        return dataset.variables[name][key].values


def open_object(given: xr.DataArray | xr.Dataset, settings: ReadSettings) -> Source:
    name = str(given.encoding.get("source", f"the {type(given).__name__}"))
    dataset = given if isinstance(given, xr.Dataset) else given.coords
    found = {str(key): variable for key, variable in dataset.variables.items()}
    with blaming(name):
        if isinstance(given, xr.Dataset):
            return replace(describe(found, given.attrs, settings), name=name)
        chosen = "maps" if given.name is None or given.name in given.coords else str(given.name)
        return replace(find_maps(found | {chosen: given.variable}, {}, settings, chosen), name=name)
