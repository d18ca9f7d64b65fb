"""SunPy maps. They go by their metadata, so that a map and its file give the same result."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.pixels import Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming

if TYPE_CHECKING:
    from sunpy.map import GenericMap


def open_object(given: "GenericMap", settings: ReadSettings) -> Source:
    image = as_image(given)
    name = f"the SunPy map of {image.header.text('DATE-OBS', 'T_OBS', 'MAPTIME') or 'unknown date'}"
    with blaming(name):
        return replace(instruments.describe(image, settings), name=name)


def as_image(given: "GenericMap") -> Image:
    header = Header({key.upper(): value for key, value in given.meta.items()})
    values = given.data
    if np.any(given.mask) or np.ma.is_masked(values):
        values = as_float(np.ma.masked_array(values, given.mask))
    # SunPy scales blank pixels like any others, in single or in double precision.
    blanks, factor, offset = header.scaling()
    fills = {
        float(real(blank) * real(factor) + real(offset)) for blank in blanks for real in (np.float32, float)
    }
    return Image(header, Pixels(values, encoding=Encoding(fills=tuple(fills - {0}))))
