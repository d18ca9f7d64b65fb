"""STEREO's Extreme Ultraviolet Imager."""

from keeptrack.holes.readers.instruments import ccd, generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def recognises(image: Image) -> bool:
    return image.header.mentions("EUVI")


def describe(image: Image, settings: ReadSettings) -> Source:
    header, flaw = image.header, None
    # Its compression is lossy, so the zeros of a lost segment blur into the pixels around them.
    if missing := header.number("NMISSING"):
        flaw = f"NMISSING = {missing:g}"
    if (program := header.text("SEB_PROG").upper()) in ("DARK", "LED"):
        flaw = f"SEB_PROG = {program}"
    source = generic.describe_euv(image, settings, flaw)
    offset_dn, removed_dn = header.number("BIASMEAN"), header.number("OFFSETCR")
    if offset_dn and not removed_dn:
        return ccd.repaired(source, settings, offset_dn, blocks_lost=bool(missing))
    return source
