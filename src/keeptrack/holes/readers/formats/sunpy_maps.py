"""SunPy maps. They go by their metadata, so that a map and its file give the same result."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.formats.numpy_arrays import unmasked
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.pixels import Axes, InMemory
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
    data = given.data if given.mask is None else np.ma.masked_array(given.data, given.mask)
    # SunPy scales blank pixels like any others, in single or in double precision.
    stored = header.encoding()
    factor, offset = stored.packing or (1, 0)
    fills = {
        real(blank) * real(factor) + real(offset) for blank in stored.fills for real in (np.float32, float)
    }
    encoding = Encoding(fills=tuple({float(fill) for fill in fills if fill}))
    pixels = InMemory(unmasked(data), Axes(None, 0, 1))
    return Image(header, data.shape, pixels, encoding, in_bytes=data.dtype == np.uint8)
