"""What the pixels of each producer's files mean, and which of its frames are bad."""

import re
import zlib
from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.ccd import without_offset
from keeptrack.holes.readers.instruments.flaws import SUVI, flaw_of
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.meanings import is_binary
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, member_or_mean
from keeptrack.holes.sphere.projection import Camera

_WSA_FIELD, _WSA_OPEN = 4, 6
_WSA_PLANES = {"open": _WSA_OPEN, "mask": _WSA_OPEN, "field": _WSA_FIELD, "br": _WSA_FIELD}
_ADAPT_NO_DATA = -9999.0
_PYCATCH_THRESHOLD = 3  # The middle one of five. The others give the uncertainty.
_SUVI_UNLABELLED, _SUVI_HOLE = 0, 6
_LOGARITHMIC_AIA_CHANNELS = (94, 131, 193, 211, 304, 335)  # In Helioviewer. 171 Å gets a square root.
_CORONAGRAPHS = ("LASCO", "COR1", "COR2", "CORONAGRAPH", "METIS", "PUNCH")
_MAGNETOGRAPHS = ("HMI", "MDI", "GONG", "SOLIS")


def is_wsa(image: Image) -> bool:
    return "CARRLONG" in image.header and image.planes > _WSA_OPEN


def is_adapt(image: Image) -> bool:
    return image.header.text("MODEL").upper() == "ADAPT" or "LNGTYPE" in image.header


def is_pycatch(image: Image) -> bool:
    return "PYCATCH" in image.header


def is_helioviewer(header: Header) -> bool:
    return any(key == "HELIOVIEWER" or key.startswith("HV_") for key in header)


def as_product(source: Source, image: Image, settings: ReadSettings) -> Source:
    """The source as its producer means it. Products come before telescopes, whose keywords they copy."""
    header = image.header
    if is_wsa(image):
        return _wsa(source, image, settings)
    if is_adapt(image):
        encoding = replace(image.encoding, fills=(header.number("MISSING") or _ADAPT_NO_DATA,))
        ensemble = replace(source, encoding=encoding, meaning="field", units=source.units or "G")
        return member_or_mean(ensemble, image.planes, settings.realisation)
    source = replace(source, pixels=image.plane(settings.variable))
    name = header.text("EXTNAME").lower()
    if name in ("labels", "coronalholemap") or {"CLASTYPE", "CNBRCLAS"} <= header.keys():
        # SPoCA also numbers active regions, and classes of brightness.
        if (
            re.search("activeregion|armap|segment", f"{name} {image.file_name.lower()}")
            and not settings.values
        ):
            raise InputError("it is from SPoCA, but not a CoronalHoleMap. Say what it holds with --values.")
        return replace(source, meaning="labels")
    if is_pycatch(image):
        return _pycatch(source, settings)
    source = replace(source, flaw=flaw_of(header, source.channels))
    if _is_thematic(image):
        return _thematic(source, image, settings)
    source = _telescope(source, header, settings)
    # No EUV telescope delivers bytes, so these have been stretched even if the header does not say so.
    if is_helioviewer(header) or (image.in_bytes and header.mentions("AIA", "EIT", "EUVI")):
        return _picture(source, header)
    return source


def _telescope(source: Source, header: Header, settings: ReadSettings) -> Source:
    if header.mentions("AIA", "EIT", "EUVI", *SUVI):
        brightness = replace(source, meaning="brightness", scale=source.scale or "linear")
        return without_offset(brightness, header, settings)
    if not isinstance(source.geometry, Camera):
        if header.mentions("GONG") or (header.mentions("HMI", "MDI") and not source.units):
            return replace(source, meaning="field")
    elif settings.detect and header.mentions(*_CORONAGRAPHS, *_MAGNETOGRAPHS):
        raise InputError(
            f"it is from {source.geometry.instrument or 'a magnetograph'}, which does not show the corona "
            "on the disk. Detect holes in EUV, best at 193 or 195 Å."
        )
    return source


def _picture(source: Source, header: Header) -> Source:
    """Helioviewer's greys are not in the units of their header."""
    if source.meaning == "field":
        raise InputError("it is a picture of a magnetogram, not in gauss. Give the FITS file.")
    aia_in_log = header.mentions("AIA") and header.number("WAVELNTH") in _LOGARITHMIC_AIA_CHANNELS
    return replace(source, units=None, scale="log" if aia_in_log or header.mentions("EIT") else None)


def _wsa(source: Source, image: Image, settings: ReadSettings) -> Source:
    wanted = (settings.variable or ("field" if settings.values == "field" else "open")).lower()
    plane = str(_WSA_PLANES.get(wanted, wanted))
    source = replace(source, pixels=image.plane(plane), meaning=None, scale=None, units=None)
    if int(plane) == _WSA_OPEN:  # The header promises 0 or 1, but 1 to 3 tell how the field line was traced.
        return replace(source.derived(partial(_at_least, 1)), meaning="mask")
    if int(plane) == _WSA_FIELD:
        return replace(source, meaning="field", units="G")
    return source


def _pycatch(source: Source, settings: ReadSettings) -> Source:
    """A file for each hole, in which a pixel counts at how many thresholds it lies in the hole."""
    hole = f"{zlib.crc32(source.pixels.read().astype(np.float32).tobytes()):08x}"
    source = replace(source, meaning="mask", scale=None, units=None, hole=hole)
    return source if settings.hole_classes else source.derived(_at_middle_threshold)


def _at_middle_threshold(levels: np.ndarray) -> np.ndarray:
    is_one_threshold = not (levels > 1).any()
    return levels if is_one_threshold else _at_least(_PYCATCH_THRESHOLD, levels)


def _at_least(least: int, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), values, values >= least)


def _is_thematic(image: Image) -> bool:
    """SUVI's thematic maps need not name it, but keep a keyword that only its headers have."""
    names = " ".join([image.file_name, *map(image.header.text, ("FILENAME", "TITLE"))]).lower()
    is_unnamed = image.in_bytes and "YAW_FLIP" in image.header and not image.header.mentions(*SUVI)
    return bool(image.classes) or "thmap" in names or "thematic" in names or is_unnamed


def _thematic(source: Source, image: Image, settings: ReadSettings) -> Source:
    classes = {_SUVI_UNLABELLED: "unlabelled"} | (image.classes or {_SUVI_HOLE: "coronal hole"})
    holes = tuple(number for number, name in classes.items() if re.search("coronal.?hole", name.lower()))
    unlabelled = tuple(number for number, name in classes.items() if re.match("unlabel|empty", name.lower()))
    if settings.hole_classes:
        return replace(source, encoding=replace(source.encoding, fills=(*source.encoding.fills, *unlabelled)))
    if settings.values:
        return source
    if not holes:
        listed = ", ".join(f"{number} {name}" for number, name in classes.items())
        raise InputError(f"none of its classes is a coronal hole: {listed}. Choose with --values class:N.")
    return replace(source.derived(partial(_among, holes, unlabelled), settings.fill), meaning="mask")


def _among(holes: tuple[int, ...], unlabelled: tuple[int, ...], classes: np.ndarray) -> np.ndarray:
    if classes.any() and is_binary(classes):  # A mask that was made of a thematic map.
        return classes
    return np.where(
        np.isnan(classes) | np.isin(classes, unlabelled), np.float32("nan"), np.isin(classes, holes)
    )
