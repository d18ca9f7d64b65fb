"""Helioviewer's JPEG 2000 images, which carry their FITS header as XML."""

import html
import re
import struct
from functools import partial
from pathlib import Path

import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import InFile, Source
from keeptrack.holes.sphere.grid import check_size

_MAX_XML_BYTES = 1_000_000


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    with Jpeg2KImageFile(path) as picture:
        shape, bands = (picture.height, picture.width), len(picture.getbands())
    check_size(*shape)
    if bands != 1:
        raise InputError("it is in colour. Give the greyscale image that Helioviewer serves.")
    header = Header({**_header(path), "HELIOVIEWER": True})
    return [instruments.describe(Image(header, shape, InFile(partial(_read, path)), in_bytes=True), settings)]


def _header(path: str) -> Header:
    with Path(path).open("rb") as file:
        while len(start := file.read(8)) == 8:
            length, kind = struct.unpack(">I4s", start)
            if kind == b"xml ":
                wanted = _MAX_XML_BYTES
                if length:  # A box of length 0 runs to the end of the file.
                    wanted = min(length - 8, wanted)
                xml = file.read(wanted)
                if not file.peek(1) and len(xml) < length - 8:
                    raise EOFError("it ends within its header")
                # Not an XML parser, because the comments in real files are not always well formed.
                cards = re.findall(r"<([\w-]+)(?: [^<>]*)?>([^<]*)</", xml.decode(errors="replace"))
                return Header({key.upper(): html.unescape(value) for key, value in cards})
            if length < 8:
                break
            file.seek(length - 8, 1)
    raise InputError("it has no header, and may be truncated. Give a file as Helioviewer serves it.")


def _read(path: str, frames: np.ndarray) -> np.ndarray:
    with Jpeg2KImageFile(path) as picture:
        return np.asarray(picture)[None, ::-1]  # FITS counts rows from the bottom.
