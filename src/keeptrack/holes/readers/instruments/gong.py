"""GONG's synoptic maps of the radial field. Their step in sine latitude is not marked as such."""

from dataclasses import replace

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.heliographic import is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def recognises(image: Image) -> bool:
    return image.header.mentions("GONG") and is_heliographic(image.header)


def describe(image: Image, settings: ReadSettings) -> Source:
    header = Header(image.header)
    header.setdefault("DATE-OBS", header.text("MAPDATE"))
    return replace(generic.describe(replace(image, header=header), settings), meaning="field")
