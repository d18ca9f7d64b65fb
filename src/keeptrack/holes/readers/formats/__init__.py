"""One module for each kind of file or object. Each is imported only when it is needed."""

import gzip
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.formats import foreign_format
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

MAP_NAMES = re.compile(r".*\.(nc4?|netcdf|cdf|h5|hdf5?|he5|(fits?|fts)(\.gz|\.fz)?|fz|jp2)", re.I | re.S)
CONVERT = (
    "Save its maps as netCDF, with the coordinates time, lat and lon, or load them in Python and pass them "
    "as an xarray DataArray or a SunPy map."
)

_SIGNATURES = {
    b"\x89HDF\r\n\x1a\n": "hdf5",
    b"CDF": "xarray_objects",
    b"SIMPLE ": "fits",
    b"\0\0\0\x0cjP  ": "jpeg2000",
    b"\x89PNG": "png",
    b"\x93NUMPY": "numpy_arrays",
}
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_ARCHIVES = (_ZIP, b"BZh", b"\xfd7zXZ", b"\x1f\x9d")


def format_of(path: Path) -> str | None:
    """The module that reads a file, going by its first bytes."""
    start = _start(path)
    if start.startswith(_GZIP):
        return "fits"
    if start.startswith(_ZIP) and path.suffix.lower() == ".npz":
        return "numpy_arrays"
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)


def open_file(path: Path, settings: ReadSettings) -> list[Source]:
    """Describe the maps of a file from its headers. FITS with a map in each extension gives several."""
    with blaming(str(path)):
        if path.is_dir() or (module := format_of(path)) is None:
            raise InputError(_why_unknown(path))
        if _start(path).startswith(_GZIP):
            with gzip.open(path) as content:
                if content.read(6) != b"SIMPLE":
                    raise InputError("it is gzipped, which only FITS may be. Unpack it with gunzip.")
        absolute = str(path.absolute())
        sources = import_module(f"{__name__}.{module}").open_file(absolute, settings)
    return [replace(source, name=str(path), path=absolute) for source in sources]


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _why_unknown(path: Path) -> str:
    """Only a file that is named like a map, and is nothing else that is known, is called damaged."""
    if foreign := foreign_format(path):
        return f"it is {foreign}, a format that keeptrack does not read. {CONVERT}"
    if _start(path).startswith(_ARCHIVES):
        return "it is a packed archive, a format that keeptrack does not read. Unpack it first."
    if not _start(path) or MAP_NAMES.fullmatch(path.name) or path.suffix.lower() in (".png", ".npy", ".npz"):
        return (
            "it is empty, damaged or not a map: it does not begin as its name says. "
            "Get a new copy, or leave it out with --skip-unreadable (skip_unreadable=True)."
        )
    return (
        "it is in a format that keeptrack does not read: it is not netCDF, HDF5, FITS, JPEG 2000, PNG or "
        f"NumPy. {CONVERT}"
    )
