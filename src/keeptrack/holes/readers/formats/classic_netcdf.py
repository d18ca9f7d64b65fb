"""Classic netCDF, in its 32-bit and 64-bit offset forms."""

from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.holes.readers.cube import Contents
from keeptrack.holes.readers.formats.layouts import describe
from keeptrack.holes.readers.pixels import Axes, InFile
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    def pixels(name: str, axes: Axes, count: int) -> InFile:
        return InFile(partial(_read, path, name, axes), np.arange(count))

    if leading_bytes(Path(path)).startswith(b"CDF\x05"):
        raise InputError("it is in the CDF-5 form of netCDF. Convert it with 'nccopy -k nc4'.")
    with _opened(path) as dataset:
        stored = {str(name): variable for name, variable in dataset.variables.items()}
        return [describe(Contents(stored, dataset.attrs, pixels), settings)]


def _read(path: str, name: str, axes: Axes, frames: np.ndarray) -> np.ndarray:
    with _opened(path) as dataset:
        return axes.arrange(dataset.variables[name][axes.key(frames)].values)


def _opened(path: str) -> xr.Dataset:
    return xr.open_dataset(path, engine="scipy", decode_cf=False, cache=False)
