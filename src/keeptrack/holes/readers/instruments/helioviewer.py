"""Helioviewer's pictures, from a file or in a SunPy map. JP2Gen copies the header, but changes the pixels."""

from dataclasses import replace

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.source import Source

_LOGARITHMIC_AIA_CHANNELS = (94, 131, 193, 211, 304, 335)  # 171 Å gets a square root instead.
_ROLL_KEYS = ("SC_ROLL", "CROTA", "CROTA1", "CROTA2")


def recognises(image: Image) -> bool:
    """No EUV telescope delivers bytes, so these have been stretched even if the header does not say so."""
    return _is_marked(image.header) or (image.in_bytes and image.header.mentions("AIA", "EIT", "EUVI"))


def _is_marked(header: Header) -> bool:
    return any(key == "HELIOVIEWER" or key.startswith("HV_") for key in header)


def upright(image: Image) -> Image:
    """The image under a header that describes its pixels."""
    header, (rows, columns) = image.header, image.shape
    if not _is_marked(header):
        return image
    declared = header.number("NAXIS2") or rows, header.number("NAXIS1") or columns
    if declared != image.shape:
        raise InputError(
            f"its header describes {declared[1]:g} × {declared[0]:g} pixels, but the image has {columns} × "
            f"{rows}, so its coordinates contradict it. Get the original, or resize it with SunPy."
        )
    fixed = Header(header)
    if header.mentions("EIT", "LASCO"):
        # These are turned north up: about the Sun's centre, but by half a turn about the picture's.
        fixed = Header({key: value for key, value in header.items() if key not in _ROLL_KEYS})
        if header.number("SC_ROLL") == 180:
            fixed["CRPIX1"] = columns + 1 - header.require("CRPIX1")
            fixed["CRPIX2"] = rows + 1 - header.require("CRPIX2")
    return replace(image, header=fixed, encoding=replace(image.encoding, fills=()))


def as_picture(source: Source, image: Image) -> Source:
    """The source without the units and scale of its header."""
    header = image.header
    if source.meaning == "field":
        raise InputError("it is a picture of a magnetogram, not in gauss. Give the FITS file.")
    aia_in_log = header.mentions("AIA") and header.number("WAVELNTH") in _LOGARITHMIC_AIA_CHANNELS
    if aia_in_log or header.mentions("EIT"):
        return replace(source, units=None, scale="log")
    return replace(source, units=None, scale=None)
