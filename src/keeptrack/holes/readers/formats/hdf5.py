"""HDF5 files, of which netCDF-4 is one kind.

h5py lists the variables, because `xarray.open_dataset` would triple the time of reading daily files.
"""

import math
import threading
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.formats.psi import describe
from keeptrack.holes.readers.pixels import InFile, Key
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import BATCH_PIXELS, Source

SLAB_BYTES = 64_000_000
_INTERNAL = ("DIMENSION_LIST", "REFERENCE_LIST", "CLASS", "_Netcdf4Dimid", "_Netcdf4Coordinates")
_slab_lock = threading.Lock()


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    found = {}

    def collect(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None:
            attrs, dims = _attributes(item), tuple(_dimension(item, axis) for axis in range(item.ndim))
            if not text_of(attrs, "name").startswith("This is a netCDF dimension but not"):
                # Coordinates are read while the file is open, and maps later.
                read = item.__getitem__ if item.ndim < 2 else partial(_read, path, name)
                found[name] = InFile(read, item.shape, item.dtype, dims, attrs)

    with h5py.File(path) as file:
        file.visititems(collect)
        source = describe(found, _attributes(file), settings)
        maps, axis = file[source.variable or "Data"], source.pixels.axes.time
        _check_filters(maps)
        return [
            source if axis is None or not maps.chunks else replace(source, chunk_frames=maps.chunks[axis])
        ]


def _dimension(dataset: h5py.Dataset, axis: int) -> str:
    if dataset.is_scale and axis == 0:
        return dataset.name.lstrip("/")
    if not dataset.is_scale and len(dataset.dims[axis]):
        return dataset.dims[axis][0].name.lstrip("/")
    # Plain HDF5 names no dimensions. Its lengths tell which coordinate goes with which axis.
    length = dataset.shape[axis]
    return f"the axis of length {length}" + "'" * dataset.shape[:axis].count(length)


def _attributes(item: h5py.HLObject) -> dict[str, Any]:
    stated = {key: item.attrs[key] for key in item.attrs if key not in _INTERNAL}
    return {key: np.array(it).squeeze()[()] for key, it in stated.items() if not isinstance(it, h5py.Empty)}


def _check_filters(dataset: h5py.Dataset) -> None:
    stored = dataset.id.get_create_plist()
    for number, *_ in map(stored.get_filter, range(stored.get_nfilters())):
        if not h5py.h5z.filter_avail(number):
            raise InputError(
                f"it is compressed by HDF5 filter {number}, which is not installed. Save it again with zlib, "
                "as 'nccopy -d 4' does."
            )


def _read(path: str, name: str, key: Key) -> np.ndarray:
    """Where a chunk spans more maps than a batch, what was decompressed is kept for the next batches."""
    with h5py.File(path) as file:
        dataset, axis = file[name], len(key) - 1
        if key[-1] is ...:
            return dataset[key]
        frames, back = np.unique(np.r_[key[-1]], return_inverse=True)
        count, chunk = dataset.shape[axis], dataset.chunks[axis] if dataset.chunks else 1
        chunk_pixels = chunk * dataset.size // count
        length = math.ceil(chunk / math.ceil(chunk_pixels * dataset.dtype.itemsize / SLAB_BYTES))
        if length == 1 or chunk_pixels <= BATCH_PIXELS or np.ptp(frames) >= chunk:
            if isinstance(key[-1], slice):
                return dataset[key]
            return dataset[*key[:-1], frames].take(back, axis)
    slab_at = partial(_slab, path, Path(path).stat().st_mtime_ns, name, axis, length)
    with _slab_lock:
        maps = [slab_at(frame - frame % length)[*key[:-1], frame % length] for frame in frames.tolist()]
        if frames[-1] == count - 1:
            _slab.cache_clear()
    return np.stack([maps[index] for index in back], axis)


@lru_cache(maxsize=2)  # Maps and magnetograms alternate.
def _slab(path: str, modified: int, name: str, axis: int, length: int, start: int) -> np.ndarray:
    with h5py.File(path) as file:
        return file[name][*[slice(None)] * axis, start : start + length]
