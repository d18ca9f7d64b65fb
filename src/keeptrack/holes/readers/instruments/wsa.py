"""The cubes of the Wang–Sheeley–Arge model. Where their field is open there is a hole."""

from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import shared_layout
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.instruments.heliographic import wrapped
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Derived, Source

_FIELD, _OPEN = 4, 6
_NAMED_PLANES = {"open": _OPEN, "mask": _OPEN, "field": _FIELD, "br": _FIELD}


def recognises(image: Image) -> bool:
    return "CARRLONG" in image.header and image.planes > _OPEN


def describe(image: Image, settings: ReadSettings) -> Source:
    header, (rows, columns) = image.header, image.shape
    step = header.number("GRID") or 360 / columns
    if not np.isclose(columns * step, 360) or not np.isclose([rows * step, (rows - 1) * step], 180).any():
        raise InputError(
            f"its header contradicts the image: {columns} × {rows} cells of {step:g}° are not the whole Sun. "
            "Correct GRID."
        )
    lat = (np.arange(rows) - (rows - 1) / 2) * step
    lon = header.require("CARRLONG") + (np.arange(columns) + 0.5) * step
    usual = "field" if settings.values == "field" else "open"
    wanted = (settings.variable or usual).lower()
    plane = str(_NAMED_PLANES.get(wanted, wanted))
    source = Source(
        shared_layout(lat, wrapped(lon)),
        np.array([header.time("OBSTIME", lenient=settings.time is not None)]),
        image.plane(plane),
        image.encoding,
    )
    if int(plane) == _OPEN:
        open_field = Derived(source.pixels, partial(_is_open, image.encoding))
        return replace(source, pixels=open_field, encoding=Encoding(), meaning="mask")
    if int(plane) == _FIELD:
        return replace(source, meaning="field", units="G")
    return source


def _is_open(encoding: Encoding, stored: np.ndarray) -> np.ndarray:
    """The header promises 0 or 1, but 1 to 3 tell how the open field line was traced."""
    values = as_float(*encoding.decode(stored))
    return np.where(np.isnan(values), values, values > 0)
