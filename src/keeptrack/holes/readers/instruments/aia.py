"""SDO's Atmospheric Imaging Assembly."""

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.instruments.jsoc import quality_flaw
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def recognises(image: Image) -> bool:
    return image.header.mentions("AIA")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    flaw = quality_flaw(header)
    if header.text("IMG_TYPE").upper() == "DARK":
        flaw = "IMG_TYPE = DARK"
    if header.text("ACS_ECLP").upper() == "YES":
        flaw = "ACS_ECLP = YES"
    return generic.describe_euv(image, settings, flaw)
