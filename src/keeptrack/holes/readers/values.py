"""What a map's numbers mean: which are holes, and whether they could be read in two ways."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.regions.extraction import census

_FILLS = (127, 255, 32_767, 65_535, 999, 9_999)
_SAMPLES = 20_000
_DETECT = "To find holes in brightness, pass --detect (detect_holes in Python)."


def limits_for(
    dtype: np.dtype, meaning: str | None, threshold: float, fill: float
) -> tuple[np.ndarray, bool]:
    """The `limits` and `has_fill` of `find_runs`, for maps of this type."""
    whole = dtype.kind != "f"
    least, greatest = (np.iinfo(dtype).min, np.iinfo(dtype).max) if whole else (-np.inf, np.inf)
    has_fill = least <= fill <= greatest and not (whole and fill % 1)
    above = 0 if whole else threshold
    below, floor = (-above, least) if meaning == "signed" else (least, 0)
    return np.array([above, below, floor, fill if has_fill else 0], dtype), has_fill


def check_mask(values: np.ndarray, fill: float, meaning: str | None) -> None:
    """Refuse a map, of more than zeros and ones, unless it can only be read as a mask."""
    if meaning == "brightness":
        raise InputError(
            f"its header says that it is brightness, not a mask of holes. {_DETECT} "
            "If it was made from such an image, say what it holds with --values mask, labels or class:N."
        )
    if meaning == "field":
        raise InputError("this is a magnetic field, not a mask of holes. Pass it with --br, beside a mask.")
    if meaning is not None:
        return
    least, greatest, observed, faint, fractional, ones, rough = census(values, fill)
    above_one = greatest > 1 + 1e-6
    varied = rough > 0.2 * (observed - faint)
    # Probabilities are near 0 outside holes, and do not reach 1 in one lone pixel as a scaled image does.
    unlike_probabilities = faint < 0.05 * observed or (0 < ones <= 3 and np.nanmedian(values) > 0.01)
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
    if greatest in _FILLS and ones and not ((values > 1) & (values < min(greatest, 100))).any():
        raise InputError(
            f"the value {greatest:g} beside 0 and 1 is ambiguous: it could mean unobserved, or a hole. "
            f"Pass --fill {greatest:g} for the first or --values labels for the second."
        )
    if above_one and faint < 0.25 * observed and rough:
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
    if len(lit) < 0.15 * np.isfinite(some).sum() or not len(lit):
        return False
    dark, quiet = np.percentile(lit, [2, 50])
    has_a_level = dark > 0.05 * quiet and lit.min() < 0.9 * quiet
    high, raised = np.count_nonzero(lit > 0.5), np.count_nonzero(lit > min(2 * quiet, 0.25))
    return bool(has_a_level and high <= raised / 4)
