"""HMI and MDI as JSOC serves them: synoptic charts, daily frames and full-disk magnetograms."""

from dataclasses import replace

import numpy as np

from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.heliographic import is_carrington_time, is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_BAD_HMI_BITS = 0xFFFEFB00  # What JSOC keeps out of its own synoptic charts.
# MDI's are no time (1), over a tenth missing (4 to 6), an error on board (7), unlikely statistics (11),
# and those from 16 up but for quick-look (30).
_BAD_MDI_BITS = 0xBFFF08F2
_WRONG_SINE_SPAN = 2.5
_SAME_MERIDIAN_DEG = 1e-3


def recognises(image: Image) -> bool:
    return image.header.mentions("HMI", "MDI")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    flaw = header.bad_quality(_BAD_MDI_BITS if header.mentions("MDI") else _BAD_HMI_BITS)
    if not is_heliographic(header):
        return replace(generic.describe(image, settings), flaw=flaw)
    source = generic.describe(replace(image, header=_standard(header, image.shape[0])), settings, chart=True)
    if not (source.meaning or source.units):
        source = replace(source, meaning="field")
    return replace(source, times=np.array([header.time("T_OBS", "T_ROT", lenient=True)]), flaw=flaw)


def _standard(header: Header, rows: int) -> Header:
    """The header with true longitudes, whether it is raw, corrected or corrected by half.

    JSOC's first axis is Carrington time, 360° × rotation − longitude. Columns always run west.
    """
    fixed = Header(header)
    reference, step = header.require("CRVAL1"), header.number("CDELT1")
    if step is None:
        return fixed
    if _is_time(reference, step, header.number("CARRTIME")):
        reference = -reference
    fixed.update(CRVAL1=reference, CDELT1=abs(step))
    # MDI's small charts run from pole to pole like all others, but give the step of a grid with 288 rows.
    sine_span = rows * (header.number("CDELT2") or 0)
    wrong_spans = [_WRONG_SINE_SPAN, np.degrees(_WRONG_SINE_SPAN)]
    if header.mentions("MDI") and np.isclose(sine_span, wrong_spans, rtol=1e-3).any():
        fixed["CDELT2"] = header.require("CDELT2") * 2 / _WRONG_SINE_SPAN
    return fixed


def _is_time(reference: float, step: float, chart_time: float | None) -> bool:
    """Whether the reference value is still Carrington time, and not yet a longitude."""
    if is_carrington_time(reference):
        return True
    if chart_time is None:
        return step < 0
    if _same_meridian(reference, chart_time):
        return True
    return step < 0 and not _same_meridian(reference, -chart_time)


def _same_meridian(one: float, other: float) -> bool:
    return abs((one - other + 180) % 360 - 180) < _SAME_MERIDIAN_DEG
