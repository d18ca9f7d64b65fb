"""One module for each kind of file or object. Each is imported only when it is needed."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

_SIGNATURES = {
    b"\x89HDF\r\n\x1a\n": "hdf5",
    b"CDF": "classic_netcdf",
    b"SIMPLE ": "fits",
    b"\x1f\x8b": "fits",  # Gzip
    b"\0\0\0\x0cjP  ": "jpeg2000",
    b"\x89PNG": "png",
    b"\x93NUMPY": "numpy_arrays",
    b"PK\x03\x04": "numpy_arrays",  # Zip
}


def format_of(path: Path) -> str | None:
    """The module that reads a file, going by its first bytes."""
    with path.open("rb") as file:
        start = file.read(16)
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)


def open_file(path: Path, settings: ReadSettings) -> Source:
    """Describe the maps of a file from its header."""
    with blaming(str(path)):
        module = format_of(path)
        if module is None:
            raise InputError(
                "it is empty, damaged or not a map: it does not begin like netCDF, HDF5, FITS, JPEG 2000, "
                "PNG or NumPy. Get a new copy, or leave it out with --skip-unreadable (skip_unreadable=True)."
            )
        absolute = str(path.absolute())
        source = import_module(f"{__name__}.{module}").open_file(absolute, settings)
    return replace(source, name=str(path), path=absolute)
