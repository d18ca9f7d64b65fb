"""HMI and MDI as JSOC serves them: synoptic charts, daily frames and full-disk magnetograms."""

from dataclasses import replace

import numpy as np

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.heliographic import is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_QUICK_LOOK = 1 << 30
_MINOR_HMI_FLAGS = 0xFFFF


def recognises(image: Image) -> bool:
    return image.header.mentions("HMI") or image.header.mentions("MDI")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    if not is_heliographic(header):
        return replace(generic.describe(image, settings), flaw=quality_flaw(header, _MINOR_HMI_FLAGS))
    source = generic.describe(replace(image, header=_standard(header, image.shape[0])), settings)
    return replace(
        source,
        times=np.array([header.time("T_OBS", "T_ROT")]),
        meaning=source.meaning or (None if source.units else "field"),
        flaw=quality_flaw(header),
    )


def quality_flaw(header: Header, harmless: int = 0) -> str | None:
    """Every bit of QUALITY reports a fault, but for the one that marks quick-look data."""
    text = header.text("QUALITY").lower()
    bits = (int(text, 16) if text.startswith("0x") else int(header.number("QUALITY") or 0)) & 0xFFFFFFFF
    return f"QUALITY = {bits:#x}" if bits & ~(_QUICK_LOOK | harmless) else None


def _standard(header: Header, rows: int) -> Header:
    """The header with true longitudes, whether it is raw, corrected or corrected by half.

    JSOC's first axis is Carrington time, 360° × rotation − longitude. Columns always run west.
    """
    fixed = Header(header)
    reference, step = header.require("CRVAL1"), header.number("CDELT1")
    chart_time = header.number("CARRTIME")
    if step is None:
        return fixed
    if abs(reference) > 720 or chart_time is None:
        is_time = abs(reference) > 720 or step < 0
    else:
        is_time = _same_meridian(reference, chart_time) or (
            step < 0 and not _same_meridian(reference, -chart_time)
        )
    fixed.update(CRVAL1=-reference if is_time else reference, CDELT1=abs(step))
    # MDI's small charts run from pole to pole like all others, but give the step of a grid with 288 rows.
    sine_span = rows * (header.number("CDELT2") or 0)
    if header.mentions("MDI") and np.isclose(sine_span, [2.5, np.degrees(2.5)], rtol=1e-3).any():
        fixed["CDELT2"] = header.require("CDELT2") * 2 / 2.5
    return fixed


def _same_meridian(one: float, other: float) -> bool:
    return abs((one - other + 180) % 360 - 180) < 1e-3
