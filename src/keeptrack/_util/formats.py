"""Naming the formats that we do not read, so that a sound file is never called damaged."""

import zipfile
from pathlib import Path

from keeptrack._util.errors import InputError

_SIGNATURES = {
    b"MATLAB ": "a MATLAB file",
    b"SR\x00\x04": "an IDL save file",
    b"SR\x00\x06": "an IDL save file",
    b"\x0e\x03\x13\x01": "an HDF4 file",
    b"\xcd\xf3": "a file in NASA's CDF",
    b"#ASDF": "an ASDF file",
    b"\xd0\xcf\x11\xe0": "an Excel or other Office file",
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"# vtk DataFile": "a VTK file",
    b"#!TDV": "a binary Tecplot file",
    b"<?xml": "an XML file",
    b"%PDF": "a PDF document",
    b"\x80\x02": "a pickle",
    b"\x80\x03": "a pickle",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
}
_ZIP_MEMBERS = {"xl/workbook.xml": "an Excel workbook (xlsx)", "content.xml": "an OpenDocument file"}
_ZARR_MEMBERS = (".zgroup", ".zarray", "zarr.json")
_SUFFIXES = {
    ".jpx": "a JPX movie",
    ".json": "a JSON file",
    ".mat": "a MATLAB file",
    ".vtu": "a VTK file",
    ".pt": "a PyTorch file",
}


def leading_bytes(path: Path) -> bytes:
    """Enough of the start of a file to know its format by."""
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the name of the file.") from None


def foreign_format(path: Path) -> str | None:
    """What the file is, as in "a MATLAB file", if it is in a known format that no reader takes."""
    if any((path / member).exists() for member in _ZARR_MEMBERS):
        return "a Zarr store"
    if path.is_dir():
        return None
    start = leading_bytes(path)
    for signature, name in _SIGNATURES.items():
        if start.startswith(signature):
            return name
    if start.startswith(b"PK"):
        for member in _zip_members(path):
            if member in _ZIP_MEMBERS:
                return _ZIP_MEMBERS[member]
    return _SUFFIXES.get(path.suffix.lower())


def refuse_foreign(path: Path, way_out: str) -> None:
    """Refuse a file in a known format that no reader takes. `way_out` is a sentence that says what to do."""
    if name := foreign_format(path):
        raise InputError(f"{path} is {name}, a format that keeptrack does not read. {way_out}")


def _zip_members(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except zipfile.BadZipFile:
        return []
