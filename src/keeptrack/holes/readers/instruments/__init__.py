"""A module for each source of FITS headers, with `recognises(image)` and `describe(image, settings)`."""

from keeptrack.holes.readers.instruments import (
    adapt,
    aia,
    eit,
    euvi,
    generic,
    gong,
    helioviewer,
    jsoc,
    pycatch,
    spoca,
    suvi,
    wsa,
)
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

# Products come before what they are made from, whose keywords they copy.
_IN_ORDER = (wsa, adapt, spoca, pycatch, gong, jsoc, aia, eit, euvi, suvi)


def describe(image: Image, settings: ReadSettings) -> Source:
    module = next((module for module in _IN_ORDER if module.recognises(image)), generic)
    if helioviewer.recognises(image):
        return helioviewer.as_picture(module.describe(helioviewer.upright(image), settings), image)
    return module.describe(image, settings)
