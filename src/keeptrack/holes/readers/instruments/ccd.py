"""Raw frames of a CCD: its offset, and blocks that were lost in telemetry."""

from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack.holes.readers.blanks import solid
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Derived, Source

_LEAST_OFFSET_DN = 500  # EIT's is about 850 and EUVI's 700. Once calibrated, the sky's corners are near 0.
_DARKEST_PERCENT = 1
_OFFSET_WITHIN = 0.1
_SAMPLED_COLUMNS = 256
_LEAST_LEVELS = 100


def repaired(source: Source, settings: ReadSettings, offset_dn: float | None, blocks_lost: bool) -> Source:
    """The source without its offset, which is `offset_dn` if that fits, and with lost blocks unobserved.

    The pixels decide, because people calibrate images and make masks of them under an unchanged header.
    """
    if settings.values not in (None, "brightness"):
        return source
    repair = partial(_repair, source.encoding, settings.fill, offset_dn, blocks_lost)
    return replace(source, pixels=Derived(source.pixels, repair), encoding=Encoding())


def _repair(
    encoding: Encoding, fill: float | None, offset_dn: float | None, blocks_lost: bool, stored: np.ndarray
) -> np.ndarray:
    counts = as_float(*encoding.decode(stored, fill))
    step = max(1, counts.shape[-1] // _SAMPLED_COLUMNS)
    some = counts[0, ::step, ::step]
    lit = some[np.isfinite(some) & (some != 0)]
    if len(lit) < some.size / 2 and len(np.unique(lit)) < _LEAST_LEVELS:
        return counts  # A mask.
    darkest = float(np.percentile(lit, _DARKEST_PERCENT))
    if darkest > _LEAST_OFFSET_DN:
        # Summing on board multiplies the offset, which the header does not always follow.
        if offset_dn is None or abs(darkest / offset_dn - 1) >= _OFFSET_WITHIN:
            offset_dn = darkest
        return np.where(counts == 0, np.nan, counts - offset_dn)
    if blocks_lost:
        return np.where(solid(counts <= 0), np.nan, counts)
    return counts
