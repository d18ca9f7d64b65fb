"""Raw frames of EIT and EUVI: the CCD's offset, and blocks that were lost in telemetry."""

import re
from functools import partial

import numpy as np

from keeptrack.holes.readers.blanks import solid
from keeptrack.holes.readers.instruments.image import Header
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_EIT_OFFSET_DN = 848.0
_LEAST_OFFSET_DN = 500  # EUVI's is about 700. Once calibrated, the sky's corners are near 0.
_DARKEST_PERCENT = 1
_OFFSET_WITHIN = 0.1
_SAMPLED_COLUMNS = 256
_LEAST_LEVELS = 100


def without_offset(source: Source, header: Header, settings: ReadSettings) -> Source:
    """The pixels decide, because people calibrate images and make masks of them under an unchanged header."""
    if settings.values not in (None, "brightness"):
        return source
    if header.mentions("EIT"):
        # Level 0 counts its lost blocks in a comment.
        in_comment = re.search(r"N_MISSING_BLOCKS\s*=\s*0*[1-9]", header.text("COMMENT").replace("\n", ""))
        blocks_lost = bool(in_comment or header.number("MSBLOCKS", "N_MISSING_BLOCKS"))
        return source.derived(partial(_repair, _EIT_OFFSET_DN, blocks_lost), settings.fill)
    if (offset_dn := header.number("BIASMEAN")) and not header.number("OFFSETCR"):
        return source.derived(partial(_repair, offset_dn, bool(header.number("NMISSING"))), settings.fill)
    return source


def _repair(offset_dn: float, blocks_lost: bool, counts: np.ndarray) -> np.ndarray:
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
    if blocks_lost:
        return np.where(solid(counts <= 0), np.nan, counts)
    return counts
