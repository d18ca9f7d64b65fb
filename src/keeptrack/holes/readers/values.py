"""What a map's numbers mean: which are holes, and whether they could be read in two ways."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.regions.extraction import census

_FILLS = (127, 255, 32_767, 65_535, 999, 9_999)
_LEAST_FILL = 100
_ROUNDING = 1e-6
_MOST_ROUGH = 0.2  # In a mask: of the pixels that are not faint.
_LEAST_FAINT_IN_PROBABILITIES, _LEAST_FAINT_IN_LABELS = 0.05, 0.25  # Of the observed pixels.
_LONE_PIXELS = 3
_MOST_MEDIAN_PROBABILITY = 0.01

# Brightness that lies between 0 and 1.
_SAMPLES = 20_000
_LEAST_LIT = 0.15
_DARK_PERCENTILE = 2
_DARK_OVER, _DARKEST_UNDER, _RAISED_OVER = 0.05, 0.9, 2  # Times the quiet level.
_RAISED, _HIGH = 0.25, 0.5
_MOST_HIGH = 0.25  # Of the raised pixels.

_DETECT = "To find holes in brightness, pass --detect (detect_holes in Python)."


def limits_for(
    dtype: np.dtype, meaning: str | None, threshold: float, fill: float
) -> tuple[np.ndarray, bool]:
    """The `limits` and `has_fill` of `find_runs`, for maps of this type."""
    if dtype.kind == "f":
        above, least = threshold, -np.inf
        has_fill = not np.isnan(fill)
    else:
        above, least = 0, np.iinfo(dtype).min
        has_fill = least <= fill <= np.iinfo(dtype).max and not fill % 1
    if meaning == "signed":
        below, floor = -above, least
    else:
        below, floor = least, 0
    if not has_fill:
        fill = 0
    return np.array([above, below, floor, fill], dtype), has_fill


def check_mask(values: np.ndarray, fill: float, meaning: str | None) -> None:
    """Refuse a map, of more than zeros and ones, unless it can only be read as a mask."""
    if meaning == "brightness":
        raise InputError(
            f"its header says that it is brightness, not a mask of holes. {_DETECT} "
            "If it was made from such an image, say what it holds with --values mask, labels or class:N."
        )
    if meaning == "field":
        raise InputError(
            "this is a magnetic field, not a mask of holes. Pass it with --br, beside a mask. "
            "If it is a map of open field, which is 0 outside holes, pass --values signed."
        )
    if meaning is not None:
        return
    least, greatest, observed, faint, fractional, ones, rough = census(values, fill)
    above_one = greatest > 1 + _ROUNDING
    varied = rough > _MOST_ROUGH * (observed - faint)
    # Probabilities are near 0 outside holes, and do not reach 1 in one lone pixel as a scaled image does.
    is_scaled = 0 < ones <= _LONE_PIXELS and np.nanmedian(values) > _MOST_MEDIAN_PROBABILITY
    unlike_probabilities = faint < _LEAST_FAINT_IN_PROBABILITIES * observed or is_scaled
    if above_one:
        is_no_mask = bool(fractional or varied)
    else:
        is_no_mask = (varied and unlike_probabilities) or (least >= 0 and _is_dim_brightness(values))
    if is_no_mask:
        raise InputError(
            f"the values run from {least:g} to {greatest:g} like a brightness image or a field, not a mask. "
            f"{_DETECT} If it is a mask, say so with --values mask, labels, signed or class:N."
        )
    if least < 0:
        raise InputError(
            f"the value {least:g} is ambiguous: it could mean unobserved, or negative open field. "
            "Pass --values mask for the first or --values signed for the second."
        )
    if greatest in _FILLS and ones and not ((values > 1) & (values < _LEAST_FILL)).any():
        raise InputError(
            f"the value {greatest:g} beside 0 and 1 is ambiguous: it could mean unobserved, or a hole. "
            f"Pass --fill {greatest:g} for the first or --values labels for the second."
        )
    if above_one and faint < _LEAST_FAINT_IN_LABELS * observed and rough:
        raise InputError(
            f"whole numbers up to {greatest:g} cover most of the map, so they could be classes, labels or "
            f"brightness. Pass --values class:N with the class of holes, or --values labels. {_DETECT}"
        )


def _is_dim_brightness(values: np.ndarray) -> bool:
    """Whether numbers between 0 and 1 are brightness over a detector's full scale.

    That has a quiet level well above zero, darker parts, and ever fewer pixels towards 1. Probabilities
    fade to nothing away from holes, and level off within them.
    """
    step = max(1, round(np.sqrt(values.size / _SAMPLES)))
    some = values[::step, ::step]
    lit = some[some > 0]
    if len(lit) < _LEAST_LIT * np.isfinite(some).sum() or not len(lit):
        return False
    dark, quiet = np.percentile(lit, [_DARK_PERCENTILE, 50])
    has_a_level = dark > _DARK_OVER * quiet and lit.min() < _DARKEST_UNDER * quiet
    high = np.count_nonzero(lit > _HIGH)
    raised = np.count_nonzero(lit > min(_RAISED_OVER * quiet, _RAISED))
    return bool(has_a_level and high <= _MOST_HIGH * raised)
