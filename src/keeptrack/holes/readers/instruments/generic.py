"""Any FITS image: a heliographic map, a full-disk image, or bare pixels with stated coordinates."""

import re
from dataclasses import replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import stated_layout
from keeptrack.holes.readers.instruments.disk import camera_of, is_disk
from keeptrack.holes.readers.instruments.heliographic import (
    heliographic_layout,
    is_heliographic,
    is_stonyhurst,
)
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.times import STATE_A_TIME, parse_time
from keeptrack.holes.readers.units import interpret_units
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera


def describe(image: Image, settings: ReadSettings) -> Source:
    header, time = image.header, image.header.time()
    extras = {}
    if is_disk(header):
        if np.isnat(time) and settings.time is None:
            raise InputError(STATE_A_TIME)
        camera = camera_of(image, parse_time(settings.time) if np.isnat(time) and settings.time else time)
        extras = {
            "observer_lon": np.array([camera.observer.lon]),
            "observer_lat": np.array([camera.observer.lat]),
        }
        geometry: Layout | Camera = camera
    elif is_heliographic(header):
        geometry = heliographic_layout(image)
    elif kind := header.text("CTYPE1") if settings.lon_range is None else "":
        raise InputError(
            f"CTYPE1 is {kind!r}, which is neither Carrington, Stonyhurst nor helioprojective. "
            "Correct it, or state the coordinates with --lat-range and --lon-range."
        )
    else:
        geometry = stated_layout(*image.shape, settings)
    units = header.text("BUNIT", "PIXLUNIT") or None
    meaning, scale = interpret_units(units)
    return Source(
        geometry,
        np.array([time]),
        image.plane(settings.variable),
        image.encoding,
        meaning=meaning,
        scale=scale,
        units=units,
        stonyhurst=is_stonyhurst(header),
        component=_component(header),
        extras=extras,
    )


def _component(header: Header) -> str:
    """Titles name a field's component as in "Synoptic Chart Of Br Field" or "Synoptic MAP (Ml)"."""
    title = " ".join(map(header.text, ("CONTENT", "BTYPE"))).lower()
    if re.search(r"\b[bm]_?l\b|\b(b_?)?los\b|line.of.sight", title) and "radial" not in title:
        return "line-of-sight"
    return "horizontal" if re.search(r"\bb[tp]\b", title) else "radial"


def describe_euv(image: Image, settings: ReadSettings, flaw: str | None) -> Source:
    """An image or map from an EUV telescope: linear brightness, unless its units say otherwise."""
    source = describe(image, settings)
    return replace(source, meaning="brightness", scale=source.scale or "linear", flaw=flaw)
