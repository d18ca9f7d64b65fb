"""SDO's Atmospheric Imaging Assembly."""

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

# Bits 0 to 4: no flat field, orbit, ancillary data, pointing or limb fit.
# 8: under 1% missing. 30: quick-look.
_HARMLESS_BITS = 0x1F | 1 << 8 | 1 << 30


def recognises(image: Image) -> bool:
    return image.header.mentions("AIA")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    flaw = header.bad_quality(~_HARMLESS_BITS)
    if header.text("IMG_TYPE").upper() == "DARK":
        flaw = "IMG_TYPE = DARK"
    if header.text("ACS_ECLP").upper() == "YES":
        flaw = "ACS_ECLP = YES"
    return generic.describe_euv(image, settings, flaw)
