"""SunPy maps. They go by their metadata, so that a map and its file give the same result."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.formats.numpy_arrays import unmasked
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, InMemory, Source, blaming

if TYPE_CHECKING:
    from sunpy.map import GenericMap


def open_object(given: "GenericMap", settings: ReadSettings) -> Source:
    header = Header({key.upper(): value for key, value in given.meta.items()})
    data = given.data
    if given.mask is not None:
        data = np.ma.masked_array(data, given.mask)
    pixels = InMemory(unmasked(data), Axes(None, 0, 1))
    image = Image(header, data.shape, pixels, _blanks(header), in_bytes=data.dtype == np.uint8)
    name = f"the SunPy map of {header.text('DATE-OBS', 'T_OBS', 'MAPTIME') or 'unknown date'}"
    with blaming(name):
        return replace(instruments.describe(image, settings), name=name)


def _blanks(header: Header) -> Encoding:
    """SunPy scales blank pixels like any others, in single or in double precision."""
    stored = header.encoding()
    factor, offset = stored.packing or (1, 0)
    fills = {
        real(blank) * real(factor) + real(offset) for blank in stored.fills for real in (np.float32, float)
    }
    return Encoding(fills=tuple({float(fill) for fill in fills if fill}))
