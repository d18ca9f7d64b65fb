"""What an image under a FITS header is: first its header is repaired, then it is placed and interpreted."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import shared_layout, stated_layout
from keeptrack.holes.readers.instruments import heliographic
from keeptrack.holes.readers.instruments.disk import camera_of, is_disk, time_of_exposure
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.instruments.products import as_product
from keeptrack.holes.readers.instruments.repairs import repaired
from keeptrack.holes.readers.meanings import interpret_units, to_angstroms
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera


def describe(image: Image, settings: ReadSettings) -> Source:
    """A heliographic map, a full-disk image, or bare pixels with stated coordinates."""
    image = repaired(image)
    header = image.header
    time = header.time(lenient=settings.time is not None)
    # By default pyCATCH saves only the part of the disk round the hole.
    geometry = geometry_of(image, time, settings, cut_out="PYCATCH" in header)
    extras = {}
    if isinstance(geometry, Camera):
        observer = geometry.observer
        extras = {"observer_lon": np.array([observer.lon]), "observer_lat": np.array([observer.lat])}
    units = header.text("BUNIT", "PIXLUNIT") or None
    meaning, scale = interpret_units(units)
    source = Source(
        geometry,
        np.array([time]),
        image.pixels,
        meaning=meaning,
        scale=scale,
        units=units,
        channels=to_angstroms(header.text("WAVELNTH", "WAVE_STR", "WAVELEN"), header.text("WAVEUNIT")),
        stonyhurst=heliographic.is_stonyhurst(header),
        component=_component(header),
        extras=extras,
    )
    source = as_product(source, image, settings)
    if isinstance(geometry, Layout) and np.ptp(np.sign(np.diff(geometry.lon))):
        # A map such as GONG's, whose longitude passes 360° in mid-row, is rolled to start at 0°.
        order = np.argsort(geometry.lon)
        pixels = replace(
            source.pixels, steps=(*source.pixels.steps, partial(np.take, indices=order, axis=-1))
        )
        return replace(source, geometry=shared_layout(geometry.lat, geometry.lon[order]), pixels=pixels)
    return source


def geometry_of(image: Image, time: np.datetime64, settings: ReadSettings, cut_out: bool) -> Layout | Camera:
    """Where the pixels of a repaired image lie on the Sun. A `cut_out` may show just a part of the disk."""
    header = image.header
    if is_disk(header):
        return camera_of(image, time_of_exposure(header, time, settings.time), cut_out)
    if heliographic.is_heliographic(header):
        return heliographic.layout_of(image)
    if (kind := header.text("CTYPE1")) and settings.lon_range is None:
        raise InputError(
            f"CTYPE1 is {kind!r}, which is neither Carrington, Stonyhurst nor helioprojective. If it is a "
            "map in Carrington longitude, state --lat-range and --lon-range. A full disk is HPLN-TAN."
        )
    return stated_layout(image.pixels, settings)


def _component(header: Header) -> str:
    """Titles name a field's component as in "Synoptic Chart Of Br Field" or "Synoptic MAP (Ml)"."""
    title = " ".join(map(header.text, ("CONTENT", "BTYPE"))).lower()
    if re.search(r"\b[bm]_?l\b|\b(b_?)?los\b|line.of.sight", title) and "radial" not in title:
        return "line-of-sight"
    if re.search(r"\bb[tp]\b", title):
        return "horizontal"
    return "radial"
