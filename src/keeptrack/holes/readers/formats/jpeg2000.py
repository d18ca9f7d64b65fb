"""Helioviewer's JPEG 2000 images, which carry their FITS header as XML."""

import html
import re
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.pixels import InFile, Key, Pixels, Thinned
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere.grid import check_size

_MAX_XML_BYTES = 1_000_000
_OF_A_MOVIE = (b"jpch", b"asoc", b"ftbl")


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    header = _header(path)
    with Jpeg2KImageFile(path) as picture:
        shape, bands = (picture.height, picture.width), len(picture.getbands())
    check_size(*shape)
    if bands != 1:
        raise InputError("it is in colour. Give the greyscale image that Helioviewer serves.")
    stored = InFile(partial(_read, path), shape, np.dtype("u1"), shortcut=partial(_read_reduced, path))
    return [instruments.describe(Image(header, Pixels(stored)), settings)]


def _header(path: str) -> Header:
    with Path(path).open("rb") as file:
        xml, kinds = None, []
        for kind, length in _boxes(file):
            kinds.append(kind)
            if kind == b"xml " and xml is None:
                xml = file.read(min(length, _MAX_XML_BYTES))
    if kinds.count(b"jp2c") > 1 or (xml is None and set(kinds).intersection(_OF_A_MOVIE)):
        raise InputError(
            "it is a JPX movie, a format that keeptrack does not read. Get each of its frames as a JP2 file."
        )
    if xml is None:
        raise InputError("it has no header, and may be truncated. Give a file as Helioviewer serves it.")
    # Not an XML parser, because the comments in real files are not always well formed.
    cards = re.findall(r"<([\w-]+)(?: [^<>]*)?>([^<]*)</", xml.decode(errors="replace"))
    header = Header({key.upper(): html.unescape(value) for key, value in cards}, HELIOVIEWER=True)
    return header.without("BLANK|BSCALE|BZERO")


def _boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The kind of each box and the length of its content, with the file at the start of that."""
    size, end = Path(file.name).stat().st_size, 0
    while (start := file.seek(end)) + 8 <= size:
        length, kind = struct.unpack(">I4s", file.read(8))
        if length == 1:
            (length,) = struct.unpack(">Q", file.read(8))
        end = start + length if length else size
        if not file.tell() <= end <= size:
            raise EOFError("it ends within a box")
        yield kind, end - file.tell()


def _read(path: str, key: Key) -> np.ndarray:
    with Jpeg2KImageFile(path) as picture:
        return np.asarray(picture)[None, ::-1]  # FITS counts rows from the bottom.


def _read_reduced(path: str, step: int) -> Thinned | None:
    """A lower resolution of the file's own. Its pixels are centred on every 2nd, 4th … from the top left."""
    halvings = step.bit_length() - 1
    step = 2**halvings
    with Jpeg2KImageFile(path) as picture:
        rows, columns = range(picture.height)[::-step], range(picture.width)[::step]
        picture.reduce = halvings
        try:
            picture.load()
        except OSError:  # The file holds too few resolutions, or is damaged, as the full read will say.
            return None
        values = np.asarray(picture)
    return Thinned(values, rows, columns) if values.shape == (len(rows), len(columns)) else None
