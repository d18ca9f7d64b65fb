"""HMI and MDI as JSOC serves them: synoptic charts, daily frames and full-disk magnetograms."""

from dataclasses import replace

import numpy as np

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.heliographic import is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_BAD_HMI_BITS = 0xFFFEFB00  # What JSOC keeps out of its own synoptic charts.
# MDI's are no time (1), over a tenth missing (4 to 6), an error on board (7), unlikely statistics (11),
# and those from 16 up but for quick-look (30).
_BAD_MDI_BITS = 0xBFFF08F2


def recognises(image: Image) -> bool:
    return image.header.mentions("HMI", "MDI")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    flaw = header.bad_quality(_BAD_MDI_BITS if header.mentions("MDI") else _BAD_HMI_BITS)
    if not is_heliographic(header):
        return replace(generic.describe(image, settings), flaw=flaw)
    source = generic.describe(replace(image, header=_standard(header, image.shape[0])), settings, chart=True)
    return replace(
        source,
        times=np.array([header.time("T_OBS", "T_ROT", lenient=True)]),
        meaning=source.meaning or (None if source.units else "field"),
        flaw=flaw,
    )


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
