"""SunPy maps. They go by their metadata, so that a map and its file give the same result."""

from dataclasses import replace
from typing import Any

import numpy as np

from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.formats.numpy_arrays import unmasked
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, InMemory, Source, blaming


def open_object(given: Any, settings: ReadSettings) -> Source:
    header = Header({key.upper(): value for key, value in given.meta.items()})
    data = given.data if given.mask is None else np.ma.masked_array(given.data, given.mask)
    pixels = InMemory(unmasked(data), Axes(None, 0, 1))
    name = f"the SunPy map of {header.text('DATE-OBS', 'T_OBS', 'MAPTIME') or 'unknown date'}"
    with blaming(name):
        return replace(instruments.describe(Image(header, data.shape, pixels), settings), name=name)
