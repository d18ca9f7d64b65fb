"""netCDF-4, read through h5py alone: whole blocks at a time, and no import of xarray."""

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.cube import find_maps
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import BATCH_PIXELS, Axes, InFile, Source

SLAB_BYTES = 64_000_000
# What netCDF leaves in parts that were never written, unless the variable names another fill value.
DEFAULT_FILLS = {"f4": 9.969209968386869e36, "f8": 9.969209968386869e36, "i2": -32767, "i4": -2147483647}

_slabs: dict[tuple[str, str], tuple[tuple[int, int], np.ndarray]] = {}
_slabs_lock = threading.Lock()


class _Variable:
    def __init__(self, dataset: h5py.Dataset) -> None:
        self._dataset = dataset
        self.shape, self.dtype = dataset.shape, dataset.dtype
        hidden = ("DIMENSION_LIST", "REFERENCE_LIST")
        stated = {key: dataset.attrs[key] for key in dataset.attrs if key not in hidden}
        self.attrs = {key: value for key, value in stated.items() if not isinstance(value, h5py.Empty)}
        if "_Unsigned" in self.attrs:
            self.attrs["_Unsigned"] = text_of(self.attrs, "_unsigned")
        if self.dtype.str[1:] in DEFAULT_FILLS and dataset.fillvalue == DEFAULT_FILLS[self.dtype.str[1:]]:
            self.attrs.setdefault("_FillValue", dataset.fillvalue)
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


def describe(file: h5py.File, settings: ReadSettings) -> Source:
    variables: dict[str, _Variable] = {}

    def collect(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None:
            variable = _Variable(item)
            if not text_of(variable.attrs, "name").startswith("This is a netCDF dimension but not"):
                variables[name] = variable

    chunk_frames = 1

    def pixels(name: str, axes: Axes, count: int) -> InFile:
        nonlocal chunk_frames
        if axes.time is not None and file[name].chunks:
            chunk_frames = min(file[name].chunks[axes.time], count)
        return InFile(partial(_read, file.filename, name, axes, chunk_frames), np.arange(count))

    file.visititems(collect)
    source = find_maps(variables, dict(file.attrs), settings, pixels)
    return replace(source, chunk_frames=chunk_frames)


def _read(path: str, name: str, axes: Axes, chunk_frames: int, frames: np.ndarray) -> np.ndarray:
    ascending = np.sort(frames)
    with h5py.File(path) as file:
        dataset = file[name]
        long_chunks = chunk_frames * dataset.shape[axes.lat] * dataset.shape[axes.lon] > BATCH_PIXELS
        if chunk_frames > 1 and long_chunks and ascending[-1] - ascending[0] < chunk_frames:
            maps = _read_through_slabs(dataset, axes, chunk_frames, ascending)
        else:
            maps = axes.arrange(dataset[axes.key(ascending)])
    return maps if np.array_equal(frames, ascending) else maps[np.searchsorted(ascending, frames)]


def _read_through_slabs(
    dataset: h5py.Dataset, axes: Axes, chunk_frames: int, frames: np.ndarray
) -> np.ndarray:
    """Where a chunk spans more maps than a batch, keep what was decompressed for the next batches."""
    shape = dataset.shape[axes.lat], dataset.shape[axes.lon]
    slabs_per_chunk = -(-chunk_frames * shape[0] * shape[1] * dataset.dtype.itemsize // SLAB_BYTES)
    length = -(-chunk_frames // slabs_per_chunk)
    starts = frames - frames % chunk_frames % length
    key, modified = (dataset.file.filename, dataset.name), Path(dataset.file.filename).stat().st_mtime_ns
    maps = np.empty((len(frames), *shape), dataset.dtype)
    with _slabs_lock:
        for start in np.unique(starts).tolist():
            if key not in _slabs or _slabs[key][0] != (modified, start):
                # Free this variable's last slab first. One other may stay: maps and magnetograms alternate.
                for stale in {key, *[other for other in _slabs if other != key][:-1]}:
                    _slabs.pop(stale, None)
                stop = min(start + length, (start // chunk_frames + 1) * chunk_frames)
                _slabs[key] = (modified, start), axes.arrange(dataset[axes.key(slice(start, stop))])
            maps[starts == start] = _slabs[key][1][frames[starts == start] - start]
        if frames[-1] == dataset.shape[axes.time] - 1:
            del _slabs[key]
    return maps
