"""What a map's numbers mean: by its units and channel, and by the numbers, which can overrule a header.

People leave the header as it is when they make a mask from an image, or open field from a magnetogram.
"""

import re

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

LONGEST_EUV_A = 400
_HELIUM_A = 300, 310  # He II, from the chromosphere.
_LEAST_EUV_A = 90  # A smaller number without a unit is in nanometres.
_ANGSTROMS = {"nm": 10, "nanometer": 10, "nanometers": 10, "nanometre": 10, "-9": 10, "um": 1e4, "m": 1e10}
_GAUSS = {
    **dict.fromkeys(("g", "gs", "gauss", "mx/cm2", "mxcm-2", "maxwell/cm2"), 1.0),
    **dict.fromkeys(("t", "tesla"), 1e4),
    **dict.fromkeys(("kg", "kilogauss"), 1e3),
    **dict.fromkeys(("mt", "millitesla"), 10.0),
    **dict.fromkeys(("ut", "μt", "microtesla"), 1e-2),
    **dict.fromkeys(("nt", "nanotesla"), 1e-5),
}
_BRIGHTNESS = re.compile(r"(dn|adu|ct|counts?|ph|photons?|erg|w)\b")
_MOST_HOLES = 100
_NEARLY_NONE, _LIKELY = 0.05, 0.5  # Chances of a hole.


def gauss_per(units: str | None) -> float | None:
    """The size of a unit of magnetic field, or None for any other unit."""
    return _GAUSS.get(re.sub(r"[\s^*(){}]", "", (units or "").casefold()).replace("²", "2"))


def interpret_units(units: str | None) -> tuple[str | None, str | None]:
    """The meaning and the scale of numbers in these units, as far as the units tell."""
    text = (units or "").strip().lower()
    if gauss_per(text):
        return "field", None
    if re.match(r"(log|ln\b|dex)", text):
        return "brightness", "log"
    if _BRIGHTNESS.match(text):
        return "brightness", "linear"
    return None, None


def to_angstroms(text: str, unit: str) -> tuple[float, ...]:
    """The wavelengths in a text such as "304", "30.4 nm", "304_THIN" or "193 195 Å"."""
    stated = np.array(re.findall(r"\d+\.?\d*(?:e-\d+)?", text.lower()), float)
    if found := re.search(rf"(?<![a-z])({'|'.join(_ANGSTROMS)})(?![a-z])", f"{text} {unit}".lower()):
        stated *= _ANGSTROMS[found[1]]
    elif not unit:
        stated[stated < _LEAST_EUV_A] *= 10
    return tuple(stated[stated > 0].round(1).tolist())


def brightness_scale(source: Source, meaning: str | None, settings: ReadSettings) -> str:
    """Linear or log. Raises if the values are no brightness that shows holes, or nobody says which."""
    if meaning not in ("brightness", None):
        raise InputError(
            f"{source.name}: it holds {meaning} values, but holes are detected in EUV brightness. "
            "Leave out --detect, or pass --values brightness if it is brightness after all."
        )
    for channel in source.channels if settings.detect else ():
        if channel > LONGEST_EUV_A or _HELIUM_A[0] <= channel <= _HELIUM_A[1]:
            raise InputError(
                f"{source.name}: its channel, {channel:g} Å, shows the Sun below the corona, where what is "
                "dark is a filament or a sunspot. Detect holes in EUV of the corona, best at 193 or 195 Å."
            )
    scale = settings.scale or source.scale
    if scale is None:
        raise InputError(
            f"{source.name}: it does not say whether its brightness is linear or logarithmic. "
            "State it with --scale linear or --scale log (scale=...)."
        )
    return scale


def meaning_of(values: np.ndarray, fill: float, source: Source, detect: bool) -> str | None:
    """What the source says, unless the numbers show that it was said of what they were computed from."""
    if source.meaning in ("brightness", "field"):
        if not detect and is_binary(values, fill):
            return "mask"
        if source.meaning == "field" and (abs(_marked(values, fill)) == 1).all():
            return "signed"
        return source.meaning
    if source.hinted and detect and not is_binary(values, fill):
        return None
    if source.hinted and source.meaning != "signed" and (values[values < 0] != fill).any():
        return None
    return source.meaning


def meaning_of_disk(values: np.ndarray) -> str:
    """What a disk under a telescope's header holds. Brightness is never next to nothing over most of it."""
    zeros = np.count_nonzero(values == 0)
    if values.size / 2 < zeros < values.size and len(np.unique(values)) <= _MOST_HOLES:
        return "mask" if np.nanmax(values) <= 1 or is_binary(values) else "labels"
    if not ((values < 0) | (values > 1)).any():
        # Chances level off within holes, whereas ever fewer pixels of an image are ever brighter.
        raised, high = np.count_nonzero(values > _NEARLY_NONE), np.count_nonzero(values > _LIKELY)
        if raised < values.size / 2 and high > raised / 3:
            return "mask"
    return "brightness"


def is_binary(values: np.ndarray, fill: float = np.nan) -> bool:
    """Whether all is 0 and 1, or 0 and 255."""
    marked = _marked(values, fill)
    return bool((marked == 1).all() or (marked == 255).all())


def _marked(values: np.ndarray, fill: float) -> np.ndarray:
    return values[(values != 0) & (values != fill) & ~np.isnan(values)]
