"""STEREO's Extreme Ultraviolet Imager, and SOHO's EIT before it."""

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def recognises(image: Image) -> bool:
    return image.header.mentions("EUVI") or image.header.mentions("EIT")


def describe(image: Image, settings: ReadSettings) -> Source:
    # Blocks lost in telemetry are stored as zeros, which would pass for holes.
    missing = image.header.number("NMISSING")
    return generic.describe_euv(image, settings, f"NMISSING = {missing:g}" if missing else None)
