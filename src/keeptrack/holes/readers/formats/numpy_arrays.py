"""NumPy arrays and their files. They hold (rows, columns) or (time, rows, columns), and nothing else."""

import math
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.lib import format as npy

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import stated_layout
from keeptrack.holes.readers.cube import pick_name
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.pixels import Axes, InFile, InMemory, Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming, check_count
from keeptrack.holes.readers.times import NO_TIME

MAX_ARCHIVE_BYTES = 2_000_000_000


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    if not path.lower().endswith(".npz"):
        shape = np.load(path, mmap_mode="r", allow_pickle=False).shape
        return [_describe(shape, InFile(partial(_read, path, None), _frames(shape)), settings)]
    with zipfile.ZipFile(path) as archive:
        shapes = {member.removesuffix(".npy"): _shape(archive, member) for member in archive.namelist()}
    names = [name for name, shape in shapes.items() if len(shape) >= 2]
    if len(names) != 1 and settings.variable is None:
        raise InputError(f"it holds several arrays or none: {', '.join(names)}. Choose one with --variable.")
    name = pick_name(settings.variable or names[0], names)
    frames = _frames(shapes[name])
    source = _describe(shapes[name], InFile(partial(_read, path, name), frames), settings)
    return [replace(source, variable=name)]


def open_object(array: np.ndarray, settings: ReadSettings) -> Source:
    with blaming("the array"):
        return _describe(array.shape, InMemory(unmasked(array), _axes(array.ndim)), settings)


def unmasked(array: np.ndarray) -> np.ndarray:
    """NaN in place of whatever a masked array hides."""
    if not np.ma.is_masked(array):
        return np.asarray(array)
    return np.where(np.ma.getmaskarray(array), np.nan, as_float(np.asarray(array)))


def _describe(shape: tuple[int, ...], pixels: Pixels, settings: ReadSettings) -> Source:
    times = np.full(len(_frames(shape)), NO_TIME)
    return Source(stated_layout(shape, pixels, settings), times, pixels)


def _frames(shape: tuple[int, ...]) -> np.ndarray:
    if len(shape) not in (2, 3):
        raise InputError(f"its shape is {shape}. Give (rows, columns) or (time, rows, columns).")
    count = math.prod(shape[:-2])
    check_count(count)
    return np.arange(count)


def _axes(dimensions: int) -> Axes:
    return Axes(0, 1, 2) if dimensions == 3 else Axes(None, 0, 1)


def _shape(archive: zipfile.ZipFile, member: str) -> tuple[int, ...]:
    with archive.open(member) as stream:
        major_version, _ = npy.read_magic(stream)
        if major_version == 1:
            shape, _, dtype = npy.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy.read_array_header_2_0(stream)
    if np.prod(shape, dtype=float) * dtype.itemsize > MAX_ARCHIVE_BYTES:
        raise InputError(f"{member} is too large for .npz, whose limit is 2 GB. Save it as .npy or netCDF.")
    return shape


def _read(path: str, name: str | None, frames: np.ndarray) -> np.ndarray:
    if name is None:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    else:
        with np.load(path, allow_pickle=False) as archive:
            array = archive[name]
    axes = _axes(array.ndim)
    return axes.arrange(np.array(array[axes.key(frames)]))
