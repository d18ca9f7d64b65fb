"""One module for each kind of file or object. Each is imported only when it is needed."""

import re
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from keeptrack._util.errors import InputError
from keeptrack._util.formats import foreign_format
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

MAP_NAMES = re.compile(r".*\.(nc4?|netcdf|cdf|h5|hdf5?|he5|(fits?|fts)(\.gz|\.fz)?|fz|jp2)", re.I | re.S)
BARE_SUFFIXES = (".png", ".npy", ".npz")
CONVERT = (
    "Save its maps as netCDF, with the coordinates time, lat and lon, or load them in Python and pass them "
    "as an xarray DataArray or a SunPy map."
)
_SIGNATURES = {
    b"\x89HDF\r\n\x1a\n": "hdf5",
    b"CDF": "xarray_objects",
    b"SIMPLE ": "fits",
    b"\x1f\x8b": "fits",  # Gzipped.
    b"\0\0\0\x0cjP  ": "jpeg2000",
    b"\x89PNG": "bare",
    b"\x93NUMPY": "bare",
}
_OBJECTS = {
    "xarray_objects": ("xarray", "DataArray", "Dataset"),
    "fits": ("sunpy.map", "GenericMap"),
    "bare": ("numpy", "ndarray"),
}
_ZIP = b"PK\x03\x04"


def format_of(path: Path) -> str | None:
    """The module that reads a file, going by its first bytes."""
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(_ZIP) and path.suffix.lower() == ".npz":
        return "bare"
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)


def open_file(path: Path, settings: ReadSettings) -> list[Source]:
    """Describe the maps of a file from its headers. FITS with a map in each extension gives several."""
    with blaming(str(path)):
        if path.is_dir() or (module := format_of(path)) is None:
            raise _unknown(path)
        absolute = str(path.absolute())
        sources = import_module(f"{__name__}.{module}").open_file(absolute, settings)
    return [replace(source, name=str(path), path=absolute) for source in sources]


def is_a(given: object, module: str, *classes: str) -> bool:
    """Like `isinstance`, without the import: nothing can come from a library that is not loaded."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(given, tuple(getattr(loaded, name) for name in classes))


def reader_of(given: Any) -> str | None:
    """The module that reads an object. An array of names is a list, and has none."""
    reader = next((reader for reader, kind in _OBJECTS.items() if is_a(given, *kind)), None)
    return None if reader == "bare" and given.dtype.kind in "OU" else reader


def open_object(given: object, settings: ReadSettings) -> Source:
    if (reader := reader_of(given)) is None:
        raise InputError(
            f"An object of type {type(given).__name__} cannot be read as maps. Give file names, a folder, "
            "an xarray DataArray or Dataset, SunPy maps or a NumPy array."
        )
    return import_module(f"{__name__}.{reader}").open_object(given, settings)


def _unknown(path: Path) -> Exception:
    """Only a file that is named like a map, and is nothing else that is known, is called damaged."""
    if foreign := foreign_format(path):
        return InputError(f"it is {foreign}, a format that keeptrack does not read. {CONVERT}")
    if MAP_NAMES.fullmatch(path.name) or path.suffix.lower() in BARE_SUFFIXES or not path.stat().st_size:
        return ValueError("it is empty, or does not begin as its name says")
    return InputError(
        "it is in a format that keeptrack does not read: it is not netCDF, HDF5, FITS, JPEG 2000, PNG or "
        f"NumPy. If it is a packed archive, unpack it first. {CONVERT}"
    )
