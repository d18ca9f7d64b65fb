"""ADAPT's ensembles of the radial field."""

from dataclasses import replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import from_sine, shared_layout
from keeptrack.holes.readers.ensembles import member_or_mean
from keeptrack.holes.readers.instruments.heliographic import wrapped
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_CARRINGTON_FIXED, _CENTRAL_MERIDIAN = 0, 1
_SINE_LATITUDE = 1
_NO_DATA = -9999.0


def recognises(image: Image) -> bool:
    return image.header.text("MODEL").upper() == "ADAPT" or "LNGTYPE" in image.header


def describe(image: Image, settings: ReadSettings) -> Source:
    header, (rows, columns) = image.header, image.shape
    if not np.isclose(columns * (header.number("CDELT1") or 360 / columns), 360, rtol=1e-3):
        raise InputError(
            f"its header contradicts the image: {columns} columns do not make 360°. Correct CDELT1."
        )
    lon = _left_edge(header) + (np.arange(columns) + 0.5) * 360 / columns
    heights = (np.arange(rows) + 0.5) * 2 / rows - 1
    in_sines = header.number("LATTYPE") == _SINE_LATITUDE
    lat = from_sine(heights) if in_sines else heights * 90
    encoding = replace(image.encoding, fills=(header.number("MISSING") or _NO_DATA,))
    return Source(
        shared_layout(lat, wrapped(lon)),
        np.array([header.time("MAPTIME", lenient=settings.time is not None)]),
        member_or_mean(image.pixels, image.planes, encoding, settings),
        meaning="field",
        units=header.text("BUNIT") or "G",
    )


def _left_edge(header: Header) -> float:
    """A map that follows Earth is placed by CRLNGEDG, because its WCS need not move with it."""
    kind, edge = header.number("LNGTYPE") or _CARRINGTON_FIXED, header.number("CRLNGEDG")
    if kind == _CARRINGTON_FIXED and (edge is None or header.number("CRVAL1") is not None):
        return header.require("CRVAL1") + (0.5 - header.require("CRPIX1")) * header.require("CDELT1")
    if kind == _CENTRAL_MERIDIAN and edge is None:
        return header.require("CRLNGEDG", "MAPLON") - 180
    return header.require("CRLNGEDG")
