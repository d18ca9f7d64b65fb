"""Classic netCDF, in its 32-bit and 64-bit offset forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import netcdf_file

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.cube import find_maps
from keeptrack.holes.readers.formats.netcdf4 import DEFAULT_FILLS
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, InFile, Source


@dataclass(frozen=True)
class _Variable:
    """Holds no view of the mapped file, which could then not be closed."""

    file: netcdf_file
    name: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype
    attrs: dict[str, Any]

    @property
    def values(self) -> np.ndarray:
        return np.array(self.file.variables[self.name].data)


def open_file(path: str, settings: ReadSettings) -> Source:
    def pixels(name: str, axes: Axes, count: int) -> InFile:
        return InFile(partial(_read, path, name, axes), np.arange(count))

    with _mapped(path) as file:
        variables = {name: _variable(file, name) for name in file.variables}
        return find_maps(variables, file._attributes, settings, pixels)


def _variable(file: netcdf_file, name: str) -> _Variable:
    stored = file.variables[name]
    attrs = {**stored._attributes, "_Unsigned": text_of(stored._attributes, "_unsigned")}
    if stored.data.dtype.str[1:] in DEFAULT_FILLS:
        attrs.setdefault("_FillValue", DEFAULT_FILLS[stored.data.dtype.str[1:]])
    return _Variable(file, name, stored.dimensions, stored.data.shape, stored.data.dtype, attrs)


def _read(path: str, name: str, axes: Axes, frames: np.ndarray) -> np.ndarray:
    with _mapped(path) as file:
        return axes.arrange(np.array(file.variables[name].data[axes.key(frames)]))


@contextmanager
def _mapped(path: str) -> Iterator[netcdf_file]:
    with Path(path).open("rb") as stream:
        if stream.read(4) == b"CDF\x05":
            raise InputError("it is in the CDF-5 form of netCDF. Convert it with 'nccopy -k nc4'.")
        stream.seek(0)
        with netcdf_file(stream, mmap=True) as file:
            yield file
