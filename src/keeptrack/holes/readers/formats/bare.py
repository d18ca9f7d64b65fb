"""Pixels with neither coordinates nor a time: NumPy's arrays and files, and PNG pictures."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from PIL.PngImagePlugin import PngImageFile

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.holes.readers.cube import find_maps
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.pixels import InFile, Key
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

MAX_ARCHIVE_BYTES = 2_000_000_000


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    start = leading_bytes(Path(path))
    if start.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            members = {name.removesuffix(".npy"): _member(path, archive, name) for name in archive.namelist()}
        arrays = {name: member for name, member in members.items() if len(member.shape) >= 2}
        return [find_maps(arrays, {}, settings, None)]
    if start.startswith(b"\x89PNG"):
        numbered = settings.values == "labels" or bool(settings.hole_classes)
        with PngImageFile(path) as picture:
            maps = _in_file(partial(_read_png, path, numbered), picture.size[::-1], np.dtype("u1"))
    else:
        array = np.load(path, mmap_mode="r")
        maps = _in_file(partial(_read_npy, path), array.shape, array.dtype)
    return [find_maps({"": maps}, {}, settings, "")]


def open_object(array: np.ndarray, settings: ReadSettings) -> Source:
    import xarray as xr

    with blaming("the array"):
        values = as_float(array) if np.ma.is_masked(array) else np.asarray(array)
        return find_maps({"": xr.DataArray(values).variable}, {}, settings, "")


def _in_file(read: Callable[[Key], np.ndarray], shape: tuple[int, ...], dtype: np.dtype) -> InFile:
    return InFile(read, shape, dtype, tuple(f"axis {axis}" for axis in range(len(shape))))


def _member(path: str, archive: zipfile.ZipFile, name: str) -> InFile:
    with archive.open(name) as stream:
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
        )
        shape, _, dtype = read_header(stream)
    if np.prod(shape, dtype=float) * dtype.itemsize > MAX_ARCHIVE_BYTES:
        raise InputError(f"{name} is too large for .npz, whose limit is 2 GB. Save it as .npy or netCDF.")
    return _in_file(partial(_read_npz, path, name), shape, dtype)


def _read_npy(path: str, key: Key) -> np.ndarray:
    return np.array(np.load(path, mmap_mode="r")[key])


def _read_npz(path: str, name: str, key: Key) -> np.ndarray:
    with np.load(path) as archive:
        return archive[name][key].copy()


def _read_png(path: str, numbered: bool, key: Key) -> np.ndarray:
    """With `numbered`, a palette's indices are the values; otherwise its greys are. Clear is unobserved."""
    with PngImageFile(path) as picture:
        if picture.mode not in ("1", "P", "LA", "RGB", "RGBA") or (picture.mode == "P" and numbered):
            return np.asarray(picture)
        red, green, blue, opacity = np.moveaxis(np.asarray(picture.convert("RGBA")), -1, 0)
    if (((red != green) | (red != blue)) & (opacity > 0)).any():
        raise InputError("it is in colour, and which colour is a hole is unknown. Save it in greys.")
    return red if opacity.all() else np.where(opacity > 0, red, np.float32(np.nan))
