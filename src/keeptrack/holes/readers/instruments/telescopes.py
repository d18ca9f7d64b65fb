"""What each telescope's own frames hold, what raw ones need, and which are bad."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.blanks import solid
from keeptrack.holes.readers.instruments.image import Header
from keeptrack.holes.readers.meanings import LONGEST_EUV_A
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.sphere.projection import Camera

SUVI = "SUVI|SOLAR ULTRAVIOLET IMAGER"
_WITHOUT_HOLES = "LASCO|COR1|COR2|CORONAGRAPH|METIS|PUNCH|HMI|MDI|GONG|SOLIS"
_LOGARITHMIC_AIA_CHANNELS = (94, 131, 193, 211, 304, 335)  # In Helioviewer. 171 Å gets a square root.

_BAD_QUALITY_BITS = {
    # All but: no flat field, orbit, ancillary data, pointing or limb fit (0 to 4), under 1% missing (8),
    # quick-look (30).
    "AIA": ~(0x1F | 1 << 8 | 1 << 30),
    # No time (1), over a tenth missing (4 to 6), an error on board (7), unlikely statistics (11), and those
    # from 16 up but for quick-look (30).
    "MDI": 0xBFFF08F2,
    "HMI": 0xFFFEFB00,  # What JSOC keeps out of its own synoptic charts.
}
_IS_SET = r"^T|^[\d.]*[1-9]"
_BAD_VALUES = {
    "AIA": {"IMG_TYPE": "DARK", "ACS_ECLP": "YES"},
    "EIT": {"OBJECT": "DARK|LAMP"},
    # Its compression is lossy, so the zeros of a lost segment blur into the pixels around them.
    "EUVI": {"NMISSING": _IS_SET, "SEB_PROG": "^(DARK|LED)$"},
    # Not DEGRADED, which is set on images that are fit for use, for a few lesser pixels.
    SUVI: {"EMPTY": _IS_SET, "ECLIPSE": _IS_SET, "SCI_OBJ": "^(?!.*LONG).*SHORT"},
}
_LEAST_EXPOSURE_S = 0.3  # Usual ones take 1 to 16 s. Those meant for flares show only noise in holes.

_EIT_OFFSET_DN = 848.0
_LEAST_OFFSET_DN = 500  # EUVI's is about 700. Once calibrated, the sky's corners are near 0.
_DARKEST_PERCENT = 1
_OFFSET_WITHIN = 0.1
_SAMPLED_COLUMNS = 256
_LEAST_LEVELS = 100


def is_helioviewer(header: Header) -> bool:
    return any(key == "HELIOVIEWER" or key.startswith("HV_") for key in header)


def as_telescopes(source: Source, header: Header, in_bytes: bool, settings: ReadSettings) -> Source:
    """The source as the telescope that its header names would deliver it."""
    if header.mentions(f"AIA|EIT|EUVI|{SUVI}"):
        source = replace(source, meaning="brightness", scale=source.scale or "linear")
        if settings.values in (None, "brightness") and (raw := _ccd(header)):
            source = replace(source, pixels=source.pixels.derived(partial(_repair, *raw), settings.fill))
    elif not isinstance(source.geometry, Camera):
        if header.mentions("GONG") or (header.mentions("HMI|MDI") and not source.units):
            source = replace(source, meaning="field")
    elif settings.detect and header.mentions(_WITHOUT_HOLES):
        raise InputError(
            f"it is from {source.geometry.instrument or 'a magnetograph'}, which does not show the corona "
            "on the disk. Detect holes in EUV, best at 193 or 195 Å."
        )
    # No EUV telescope delivers bytes, so these are a picture's greys even if the header does not say so.
    if not (is_helioviewer(header) or (in_bytes and header.mentions("AIA|EIT|EUVI"))):
        return source
    if source.meaning == "field":
        raise InputError("it is a picture of a magnetogram, not in gauss. Give the FITS file.")
    aia_in_log = header.mentions("AIA") and header.number("WAVELNTH") in _LOGARITHMIC_AIA_CHANNELS
    return replace(source, units=None, scale="log" if aia_in_log or header.mentions("EIT") else None)


def _ccd(header: Header) -> tuple[float, bool] | None:
    """Of a frame that may be raw: the CCD's offset, and whether blocks were lost in telemetry."""
    if header.mentions("EIT"):  # Level 0 counts its lost blocks in a comment.
        in_comment = re.search(r"N_MISSING_BLOCKS\s*=\s*0*[1-9]", header.text("COMMENT").replace("\n", ""))
        return _EIT_OFFSET_DN, bool(in_comment or header.number("MSBLOCKS", "N_MISSING_BLOCKS"))
    if (offset_dn := header.number("BIASMEAN")) and not header.number("OFFSETCR"):
        return offset_dn, bool(header.number("NMISSING"))
    return None


def _repair(offset_dn: float, blocks_lost: bool, counts: np.ndarray) -> np.ndarray:
    """The pixels decide, because people calibrate images and make masks of them under an unchanged header."""
    step = max(1, counts.shape[-1] // _SAMPLED_COLUMNS)
    some = counts[0, ::step, ::step]
    lit = some[np.isfinite(some) & (some != 0)]
    if len(lit) < some.size / 2 and len(np.unique(lit)) < _LEAST_LEVELS:
        return counts  # A mask.
    darkest = float(np.percentile(lit, _DARKEST_PERCENT))
    if darkest > _LEAST_OFFSET_DN:
        # Summing on board multiplies the offset, which the header does not always follow.
        if abs(darkest / offset_dn - 1) >= _OFFSET_WITHIN:
            offset_dn = darkest
        return np.where(counts == 0, np.nan, counts - offset_dn)
    return np.where(solid(counts <= 0), np.nan, counts) if blocks_lost else counts


def flaw_of(header: Header, channels: tuple[float, ...]) -> str | None:
    """The keyword that marks a frame as bad, with its value."""
    text = header.text("QUALITY").lower()
    quality = int(text, 16) if text.startswith("0x") else int(header.number("QUALITY") or 0)
    bad_bits = next((bits for name, bits in _BAD_QUALITY_BITS.items() if header.mentions(name)), 0)
    if quality & bad_bits:
        return f"QUALITY = {quality & 0xFFFFFFFF:#x}"
    for names, patterns in _BAD_VALUES.items():
        for key, pattern in patterns.items():
            if header.mentions(names) and re.search(pattern, header.text(key).upper()):
                return f"{key} = {header.text(key)}"
    exposure_s = header.number("EXPTIME", "XPOSURE") or 0
    if 0 < exposure_s < _LEAST_EXPOSURE_S and any(channel < LONGEST_EUV_A for channel in channels):
        return f"an exposure of {exposure_s:g} s, too short to show holes"
    return None
