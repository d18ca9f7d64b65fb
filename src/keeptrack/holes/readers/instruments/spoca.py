"""SPoCA's full-disk maps, in which each hole has a number."""

import re
from dataclasses import replace

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def recognises(image: Image) -> bool:
    header = image.header
    return header.text("EXTNAME").lower() == "coronalholemap" or {"CLASTYPE", "CNBRCLAS"} <= header.keys()


def describe(image: Image, settings: ReadSettings) -> Source:
    # The same software also numbers active regions, and classes of brightness.
    others = re.search(
        "activeregion|armap|segment", f"{image.header.text('EXTNAME')} {image.file_name}".lower()
    )
    if others and settings.values is None:
        raise InputError("it is from SPoCA, but not a CoronalHoleMap. Say what it holds with --values.")
    return replace(generic.describe(image, settings), meaning="labels")
