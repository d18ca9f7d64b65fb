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
from keeptrack.holes.readers.times import STATE_A_TIME, parse_time, show_time
from keeptrack.holes.readers.units import interpret_units
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.projection import Camera

_CORONAGRAPHS = ("LASCO", "COR1", "COR2", "CORONAGRAPH", "METIS", "PUNCH")
_LONGEST_EUV_A = 400  # Visible light is beyond it in nanometres too.
_ONE_EXPOSURE = np.timedelta64(1, "h")


def describe(image: Image, settings: ReadSettings, *, chart: bool = False, cut_out: bool = False) -> Source:
    """A `chart` is of a kind that spans the whole Sun. A `cut_out` may show just a part of the disk."""
    header, pixels = image.header, image.plane(settings.variable)
    time = header.time(lenient=settings.time is not None)
    geometry: Layout | Camera
    extras = {}
    if is_disk(header):
        geometry = camera_of(image, _time_of_exposure(header, time, settings), cut_out)
        observer = geometry.observer
        extras = {"observer_lon": np.array([observer.lon]), "observer_lat": np.array([observer.lat])}
        if settings.detect and settings.values is None:
            _check_shows_holes(header)
    elif is_heliographic(header):
        geometry = heliographic_layout(image, chart)
    elif (kind := header.text("CTYPE1")) and settings.lon_range is None:
        raise InputError(
            f"CTYPE1 is {kind!r}, which is neither Carrington, Stonyhurst nor helioprojective. Correct it: a "
            "full disk is HPLN-TAN, and a map of latitude and longitude CRLN-CAR or CRLN-CEA."
        )
    else:
        geometry = stated_layout(image.shape, pixels, settings)
    units = header.text("BUNIT", "PIXLUNIT") or None
    meaning, scale = interpret_units(units)
    if header.text("EXTNAME").upper() == "LABELS":
        meaning = "labels"
    return Source(
        geometry,
        np.array([time]),
        pixels,
        image.encoding,
        meaning=meaning,
        scale=scale,
        units=units,
        stonyhurst=is_stonyhurst(header),
        component=_component(header),
        extras=extras,
    )


def describe_euv(image: Image, settings: ReadSettings, flaw: str | None) -> Source:
    """An image or map from an EUV telescope: linear brightness, unless its units say otherwise."""
    source = describe(image, settings)
    return replace(source, meaning="brightness", scale=source.scale or "linear", flaw=flaw)


def _time_of_exposure(header: Header, time: np.datetime64, settings: ReadSettings) -> np.datetime64:
    """The time places a disk on the Sun, so it must be known, and the same wherever it is stated."""
    if np.isnat(time):
        if settings.time is None:
            raise InputError(STATE_A_TIME)
        return parse_time(settings.time)
    for key in ("DATE_OBS", "T_OBS"):
        other = header.only(key, "TIMESYS").time(lenient=True)
        if ":" in header.text(key) and abs(other - time) > _ONE_EXPOSURE:
            raise InputError(
                f"its header contradicts itself: it was taken at {show_time(time)}, but {key} says "
                f"{show_time(other)}. Correct or remove whichever keyword is wrong."
            )
    return time


def _check_shows_holes(header: Header) -> None:
    wavelength = header.number("WAVELNTH") or 0
    if header.mentions(*_CORONAGRAPHS):
        cause = "it is from a coronagraph, which hides the disk"
    elif header.mentions("HMI", "MDI", "GONG", "SOLIS") or wavelength > _LONGEST_EUV_A:
        cause = "it shows the Sun below the corona, and what is dark there is no coronal hole"
    else:
        return
    raise InputError(f"{cause}. Detect holes in EUV, best at 193 or 195 Å.")


def _component(header: Header) -> str:
    """Titles name a field's component as in "Synoptic Chart Of Br Field" or "Synoptic MAP (Ml)"."""
    title = " ".join(map(header.text, ("CONTENT", "BTYPE"))).lower()
    if re.search(r"\b[bm]_?l\b|\b(b_?)?los\b|line.of.sight", title) and "radial" not in title:
        return "line-of-sight"
    if re.search(r"\bb[tp]\b", title):
        return "horizontal"
    return "radial"
