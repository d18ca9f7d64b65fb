"""Which frames their header marks as bad."""

import re

from keeptrack.holes.readers.instruments.image import Header
from keeptrack.holes.readers.meanings import LONGEST_EUV_A

SUVI = ("SUVI", "SOLAR ULTRAVIOLET IMAGER")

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
    ("AIA",): {"IMG_TYPE": "DARK", "ACS_ECLP": "YES"},
    ("EIT",): {"OBJECT": "DARK|LAMP"},
    # Its compression is lossy, so the zeros of a lost segment blur into the pixels around them.
    ("EUVI",): {"NMISSING": _IS_SET, "SEB_PROG": "^(DARK|LED)$"},
    # Not DEGRADED, which is set on images that are fit for use, for a few lesser pixels.
    SUVI: {"EMPTY": _IS_SET, "ECLIPSE": _IS_SET, "SCI_OBJ": "^(?!.*LONG).*SHORT"},
}
_LEAST_EXPOSURE_S = 0.3  # Usual ones take 1 to 16 s. Those meant for flares show only noise in holes.


def flaw_of(header: Header, channels: tuple[float, ...]) -> str | None:
    """The keyword that marks a frame as bad, with its value."""
    text = header.text("QUALITY").lower()
    quality = int(text, 16) if text.startswith("0x") else int(header.number("QUALITY") or 0)
    bad_bits = next((bits for name, bits in _BAD_QUALITY_BITS.items() if header.mentions(name)), 0)
    if quality & bad_bits:
        return f"QUALITY = {quality & 0xFFFFFFFF:#x}"
    for names, patterns in _BAD_VALUES.items():
        for key, pattern in patterns.items():
            if header.mentions(*names) and re.search(pattern, header.text(key).upper()):
                return f"{key} = {header.text(key)}"
    exposure_s = header.number("EXPTIME", "XPOSURE") or 0
    if 0 < exposure_s < _LEAST_EXPOSURE_S and any(channel < LONGEST_EUV_A for channel in channels):
        return f"an exposure of {exposure_s:g} s, too short to show holes"
    return None
