"""HDF5 files, of which netCDF-4 is one kind.

h5py lists the variables, because `xarray.open_dataset` would double the time of a run on daily files.
"""

import math
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.cube import Contents
from keeptrack.holes.readers.formats.layouts import describe
from keeptrack.holes.readers.pixels import Axes, InFile
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import BATCH_PIXELS, Source

SLAB_BYTES = 64_000_000

_slabs: dict[tuple[str, str], tuple[tuple[int, int], np.ndarray]] = {}
_slabs_lock = threading.Lock()


class _Variable:
    """A dataset that looks like a variable of xarray's."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._dataset = dataset
        self.shape, self.dtype = dataset.shape, dataset.dtype
        self.attrs, self.encoding = _attributes(dataset), dict[str, Any]()
        self.dims = tuple(self._dimension(axis) for axis in range(dataset.ndim))

    @property
    def values(self) -> np.ndarray:
        return np.asarray(self._dataset[()])

    def _dimension(self, axis: int) -> str:
        if self._dataset.is_scale and axis == 0:
            return self._dataset.name.lstrip("/")
        if not self._dataset.is_scale and len(self._dataset.dims[axis]):
            return self._dataset.dims[axis][0].name.lstrip("/")
        # Plain HDF5 names no dimensions. Its lengths tell which coordinate goes with which axis.
        length = self.shape[axis]
        return f"the axis of length {length}" + "'" * self.shape[:axis].count(length)


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    found: dict[str, _Variable] = {}
    chunk_frames = 1

    def collect(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None:
            variable = _Variable(item)
            if not text_of(variable.attrs, "name").startswith("This is a netCDF dimension but not"):
                found[name] = variable

    def pixels(name: str, axes: Axes, count: int) -> InFile:
        nonlocal chunk_frames
        _check_filters(file[name])
        if axes.time is not None and file[name].chunks:
            chunk_frames = min(file[name].chunks[axes.time], count)
        return InFile(partial(_read, path, name, axes, chunk_frames), np.arange(count))

    with h5py.File(path) as file:
        file.visititems(collect)
        source = describe(Contents(found, _attributes(file), pixels), settings)
    return [replace(source, chunk_frames=chunk_frames)]


def _attributes(item: h5py.HLObject) -> dict[str, Any]:
    internal = ("DIMENSION_LIST", "REFERENCE_LIST", "CLASS", "_Netcdf4Dimid", "_Netcdf4Coordinates")
    stated = {key: item.attrs[key] for key in item.attrs if key not in internal}
    return {key: value for key, value in stated.items() if not isinstance(value, h5py.Empty)}


def _check_filters(dataset: h5py.Dataset) -> None:
    stored = dataset.id.get_create_plist()
    for number, *_ in map(stored.get_filter, range(stored.get_nfilters())):
        if not h5py.h5z.filter_avail(number):
            raise InputError(
                f"it is compressed by HDF5 filter {number}, which is not installed. Save it again with zlib, "
                "as 'nccopy -d 4' does."
            )


def _read(path: str, name: str, axes: Axes, chunk_frames: int, frames: np.ndarray) -> np.ndarray:
    ascending = np.sort(frames)
    with h5py.File(path) as file:
        dataset = file[name]
        long_chunks = chunk_frames * dataset.shape[axes.lat] * dataset.shape[axes.lon] > BATCH_PIXELS
        if chunk_frames > 1 and long_chunks and ascending[-1] - ascending[0] < chunk_frames:
            maps = _read_through_slabs(dataset, axes, chunk_frames, ascending)
        else:
            maps = axes.arrange(dataset[axes.key(ascending)])
    if np.array_equal(frames, ascending):
        return maps
    return maps[np.searchsorted(ascending, frames)]


def _read_through_slabs(
    dataset: h5py.Dataset, axes: Axes, chunk_frames: int, frames: np.ndarray
) -> np.ndarray:
    """Where a chunk spans more maps than a batch, keep what was decompressed for the next batches."""
    shape = dataset.shape[axes.lat], dataset.shape[axes.lon]
    chunk_bytes = chunk_frames * shape[0] * shape[1] * dataset.dtype.itemsize
    slab_frames = math.ceil(chunk_frames / math.ceil(chunk_bytes / SLAB_BYTES))
    starts = frames - frames % chunk_frames % slab_frames
    key, modified = (dataset.file.filename, dataset.name), Path(dataset.file.filename).stat().st_mtime_ns
    maps = np.empty((len(frames), *shape), dataset.dtype)
    with _slabs_lock:
        for start in np.unique(starts).tolist():
            if key not in _slabs or _slabs[key][0] != (modified, start):
                _make_room(key)
                chunk_end = (start // chunk_frames + 1) * chunk_frames
                span = slice(start, min(start + slab_frames, chunk_end))
                _slabs[key] = (modified, start), axes.arrange(dataset[axes.key(span)])
            in_slab = starts == start
            maps[in_slab] = _slabs[key][1][frames[in_slab] - start]
        if frames[-1] == dataset.shape[axes.time] - 1:
            del _slabs[key]
    return maps


def _make_room(key: tuple[str, str]) -> None:
    """Free this variable's last slab. One other may stay, because maps and magnetograms alternate."""
    _slabs.pop(key, None)
    for oldest in list(_slabs)[:-1]:
        del _slabs[oldest]
