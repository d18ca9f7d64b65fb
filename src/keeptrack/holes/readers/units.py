"""What a file's units say about its numbers."""

import re

_GAUSS = {
    **dict.fromkeys(("g", "gs", "gauss", "mx/cm2", "mxcm-2", "maxwell/cm2"), 1.0),
    **dict.fromkeys(("t", "tesla"), 1e4),
    **dict.fromkeys(("kg", "kilogauss"), 1e3),
    **dict.fromkeys(("mt", "millitesla"), 10.0),
    **dict.fromkeys(("ut", "μt", "microtesla"), 1e-2),
    **dict.fromkeys(("nt", "nanotesla"), 1e-5),
}
_BRIGHTNESS = re.compile(r"(dn|adu|ct|counts?|ph|photons?|erg|w)\b")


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
