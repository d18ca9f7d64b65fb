"""What the pixels of each model's and each detector's files mean."""

import re
import zlib
from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.instruments.telescopes import SUVI, as_telescopes, flaw_of
from keeptrack.holes.readers.meanings import is_binary
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_WSA_FIELD, _WSA_OPEN = 4, 6
_WSA_PLANES = {"open": _WSA_OPEN, "mask": _WSA_OPEN, "field": _WSA_FIELD, "br": _WSA_FIELD}
_ADAPT_NO_DATA = -9999.0
_PYCATCH_THRESHOLD = 3  # The middle one of five. The others give the uncertainty.
_SUVI_UNLABELLED, _SUVI_HOLE = 0, 6


def is_wsa(image: Image) -> bool:
    return "CARRLONG" in image.header and image.pixels.count > _WSA_OPEN


def is_adapt(image: Image) -> bool:
    return image.header.text("MODEL").upper() == "ADAPT" or "LNGTYPE" in image.header


def as_product(source: Source, image: Image, settings: ReadSettings) -> Source:
    """The source as its producer means it. Products come before telescopes, whose keywords they copy."""
    header, pixels = image.header, image.pixels
    if is_wsa(image):
        return _wsa(replace(source, meaning=None, scale=None, units=None), image, settings)
    if is_adapt(image):
        encoding = replace(pixels.encoding, fills=(header.number("MISSING") or _ADAPT_NO_DATA,))
        pixels = replace(pixels, encoding=encoding).realisation(settings.realisation)
        return replace(source, pixels=pixels, meaning="field", units=source.units or "G")
    pixels, name = image.plane(settings.variable), header.text("EXTNAME").lower()
    if name in ("labels", "coronalholemap") or {"CLASTYPE", "CNBRCLAS"} <= header.keys():
        # SPoCA also numbers active regions, and classes of brightness.
        if re.search("(?i)activeregion|armap|segment", f"{name} {image.file_name}") and not settings.values:
            raise InputError("it is from SPoCA, but not a CoronalHoleMap. Say what it holds with --values.")
        return replace(source, pixels=pixels, meaning="labels")
    if "PYCATCH" in header:  # A file for each hole.
        hole = f"{zlib.crc32(pixels.read().astype(np.float32).tobytes()):08x}"
        pixels = pixels if settings.hole_classes else pixels.derived(_at_middle_threshold)
        return replace(source, pixels=pixels, meaning="mask", scale=None, units=None, hole=hole)

    source = replace(source, pixels=pixels, flaw=flaw_of(header, source.channels))
    in_bytes = pixels.stored.dtype == np.uint8 and not pixels.encoding.packing
    titles = f"{image.file_name} {header.text('FILENAME')} {header.text('TITLE')}"
    # SUVI's thematic maps need not name it, but keep a keyword that only its headers have.
    is_unnamed = in_bytes and "YAW_FLIP" in header and not header.mentions(SUVI)
    if image.classes or re.search("(?i)thmap|thematic", titles) or is_unnamed:
        return _thematic(source, image, settings)
    return as_telescopes(source, header, in_bytes, settings)


def _wsa(source: Source, image: Image, settings: ReadSettings) -> Source:
    wanted = (settings.variable or ("field" if settings.values == "field" else "open")).lower()
    plane = str(_WSA_PLANES.get(wanted, wanted))
    pixels = image.plane(plane)
    if int(plane) == _WSA_OPEN:  # The header promises 0 or 1, but 1 to 3 tell how the field line was traced.
        return replace(source, pixels=pixels.derived(partial(_at_least, 1)), meaning="mask")
    if int(plane) == _WSA_FIELD:
        return replace(source, pixels=pixels, meaning="field", units="G")
    return replace(source, pixels=pixels)


def _at_middle_threshold(levels: np.ndarray) -> np.ndarray:
    """A pixel of pyCATCH's counts at how many thresholds it lies in the hole."""
    return _at_least(_PYCATCH_THRESHOLD, levels) if (levels > 1).any() else levels


def _at_least(least: int, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), values, values >= least)


def _thematic(source: Source, image: Image, settings: ReadSettings) -> Source:
    classes = {_SUVI_UNLABELLED: "unlabelled"} | (image.classes or {_SUVI_HOLE: "coronal hole"})
    holes = tuple(number for number, name in classes.items() if re.search("coronal.?hole", name.lower()))
    unlabelled = tuple(number for number, name in classes.items() if re.match("unlabel|empty", name.lower()))
    if settings.hole_classes:
        return replace(source, pixels=source.pixels.derived(partial(_without, unlabelled)))
    if settings.values:
        return source
    if not holes:
        listed = ", ".join(f"{number} {name}" for number, name in classes.items())
        raise InputError(f"none of its classes is a coronal hole: {listed}. Choose with --values class:N.")
    pixels = source.pixels.derived(partial(_among, holes, unlabelled), settings.fill)
    return replace(source, pixels=pixels, meaning="mask")


def _without(unlabelled: tuple[int, ...], classes: np.ndarray) -> np.ndarray:
    return np.where(np.isin(classes, unlabelled), np.nan, classes)


def _among(holes: tuple[int, ...], unlabelled: tuple[int, ...], classes: np.ndarray) -> np.ndarray:
    if classes.any() and is_binary(classes):  # A mask that was made of a thematic map.
        return classes
    labelled = _without(unlabelled, classes)
    return np.where(np.isnan(labelled), labelled, np.isin(classes, holes))
