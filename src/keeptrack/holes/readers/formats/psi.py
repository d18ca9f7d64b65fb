"""The HDF5 maps of Predictive Science's models: `Data` on colatitude and longitude, in radians."""

from functools import partial

import h5py
import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import from_radians, shared_layout
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import InFile, Source
from keeptrack.holes.readers.times import NO_TIME
from keeptrack.holes.sphere.grid import check_size


def recognises(file: h5py.File) -> bool:
    return all(name in file for name in ("Data", "dim1", "dim2"))


def describe(file: h5py.File, settings: ReadSettings) -> Source:
    first, second = map(from_radians, read_scales(file, "Data"))
    # Files differ in which scale is which. Only longitude reaches well beyond 180°.
    lon_is_first = first.max() > second.max()
    colatitude, lon = (second, first) if lon_is_first else (first, second)
    if not (colatitude.min() > -20 and 90 < colatitude.max() < 200 < lon.max() < 380):
        raise InputError(
            "dim1 and dim2 are not colatitude, 0 to π, and longitude, 0 to 2π. Give a map of the whole Sun."
        )
    # Ghost cells lie beyond the poles and the seam, and repeat what is inside.
    rows = np.flatnonzero((colatitude >= 0) & (colatitude <= 180))
    columns = np.flatnonzero((lon >= 0) & (lon <= 360))
    dims = ("time", "lat", "lon") if lon_is_first else ("time", "lon", "lat")
    inside = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    return Source(
        shared_layout(90 - colatitude[rows], lon[columns], dims),
        np.array([NO_TIME]),
        InFile(partial(read_map, file.filename, "Data", not lon_is_first, inside)),
    )


def read_scales(file: h5py.File, name: str) -> tuple[np.ndarray, np.ndarray]:
    """`dim1` and `dim2`. As Fortran wrote them, `dim1` belongs to the last axis."""
    shape = file[name].shape
    if len(shape) != 2:
        raise InputError(f"{name!r} has {len(shape)} dimensions, but a map has two. Save one shell of it.")
    check_size(*shape)
    if (file["dim2"].shape, file["dim1"].shape) != (shape[:1], shape[1:]):
        raise InputError(
            f"{name!r} has the shape {shape}, but dim2 and dim1 have {file['dim2'].size} and "
            f"{file['dim1'].size} points. Check how the file was written."
        )
    return file["dim1"][()], file["dim2"][()]


def read_map(
    path: str, name: str, transposed: bool, inside: tuple[slice, slice], frames: np.ndarray
) -> np.ndarray:
    with h5py.File(path) as file:
        stored = file[name][()]
    return (stored.T if transposed else stored)[None, *inside]
