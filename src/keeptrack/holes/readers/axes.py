"""Recognising latitude, longitude and time among named variables, and reading their values."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import MOST_SINE, from_radians, from_sine
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.times import checked_times, day_comes_first, decode_times, parse_time
from keeptrack.holes.sphere.grid import MOST_LAT_DEG

_FRAME = r"(?:carr(?:ington)?|cr|helio(?:graphic)?|hg[cs]?|stonyhurst|solar|grid)*"
_SUFFIX = r"(?:s|deg|degrees|rad|radians|cent(?:er|re)s?|carr(?:ington)?)?"
_NAMES = {
    "lat": rf"{_FRAME}(?:sine?(?:of)?|s|co)?(?:lat|latitude){_SUFFIX}|crlt|hglt|(?:cos)?theta",
    "lon": rf"{_FRAME}(?:lon|long|lng|longitude){_SUFFIX}|crln|hgln|phi",
    "time": r"(?:obs|valid|map)?(?:time|date|datetime|timestamp|epoch|t|m?jd)s?(?:obs|utc)?|utc",
}
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")

# Angles that may be radians or sines, though nothing says so.
_FULL_TURN = 1.7 * np.pi, 2.04 * np.pi
_MOST_COLATITUDE = 1.02 * np.pi
_LEAST_LATITUDE_SPAN = 1.6
_MOST_RADIANS = 6.5
_ROUND_STEP_DEG = 0.25


Variable: TypeAlias = Any
"""One of xarray's, or an `InFile`."""


def text_of(attrs: Mapping[Any, Any], key: str) -> str:
    """A text attribute, whatever the case of its name; empty if there is none."""
    value = next((value for name, value in attrs.items() if str(name).lower() == key), "")
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def role_of(name: str, variable: Variable) -> str | None:
    """Whether a variable is "lat", "lon" or "time", by its name or else by its attributes."""
    labels = name, text_of(variable.attrs, "standard_name"), text_of(variable.attrs, "long_name")
    for label in labels:
        for role, pattern in _NAMES.items():
            if re.fullmatch(pattern, _letters(label.rpartition("/")[2])):
                return role
    units = text_of(variable.attrs, "units").lower()
    if variable.dtype.kind == "M" or " since " in units:
        return "time"
    if direction := re.fullmatch(r"degrees?_?(?:(n|north)|e|east)", units):
        return "lat" if direction[1] else "lon"
    return None


def describe(name: str, variable: Variable) -> str:
    """The letters of everything that says what a variable is."""
    labels = (text_of(variable.attrs, key) for key in ("standard_name", "long_name", "units"))
    return " ".join(map(_letters, (name, *labels)))


def encoding_of(variable: Variable) -> Encoding:
    return Encoding.of(variable.dtype, variable.attrs, variable.encoding)


def numbers_of(variable: Variable) -> np.ndarray:
    """A coordinate's values, unpacked; integers stay integers unless one is missing."""
    values, fill = encoding_of(variable).decode(np.ravel(variable.values))
    return as_float(values, fill) if (values == fill).any() else values


def longitudes(name: str, variable: Variable) -> np.ndarray:
    values = numbers_of(variable).astype(float)
    return _degrees(name, variable, values, _FULL_TURN[0] < np.ptp(values) < _FULL_TURN[1], "radians")


def latitudes(name: str, variable: Variable) -> np.ndarray:
    values, words = numbers_of(variable).astype(float), describe(name, variable)
    reach = np.abs(values).max()
    # A title such as "latitude, uniform in sine latitude" does not make degrees sines.
    if re.search(r"sine?(of)?(lat|deg)|\bslat|costheta| sine?$", words) and reach <= MOST_SINE:
        return from_sine(values)
    like_radians = reach < _MOST_COLATITUDE and np.ptp(values) > _LEAST_LATITUDE_SPAN
    values = _degrees(name, variable, values, like_radians, "radians or sines")
    if "colat" in words or "polarangle" in words:
        return 90 - values
    if _letters(name) != "theta" or "latitude" in words or "north" in words or values.min() < -1:
        return values
    if values.max() <= MOST_LAT_DEG:
        raise InputError(f"{name!r} could be latitude or colatitude. Rename it 'lat' or 'colatitude'.")
    return 90 - values


def times_of(name: str, variable: Variable) -> np.ndarray | None:
    """UTC times, or None if the variable holds bare numbers, which only count the frames."""
    if variable.dtype.kind in "iuf":
        units = text_of(variable.attrs, "units")
        if _letters(name) in ("jd", "mjd") and " since " not in units:
            units = name
        if not units:
            return None
        calendar = text_of(variable.attrs, "calendar") or "standard"
        return decode_times(numbers_of(variable), units, calendar)
    if getattr(variable.dtype, "tz", None):
        return checked_times(variable.to_index().tz_convert(None).to_numpy(), from_fractions=False)
    values = np.asarray(variable.values)
    if values.dtype == "S1":  # Classic netCDF spells text out along a last axis.
        values = np.ascontiguousarray(values).view(f"S{values.shape[-1]}")
    if values.dtype.kind == "M":
        stored_as = np.dtype(variable.encoding.get("dtype", int))
        return checked_times(values.ravel(), from_fractions=stored_as.kind == "f")
    if (calendar := getattr(values.flat[0], "calendar", "standard")) not in _REAL_CALENDARS:
        raise InputError(f"its calendar is {calendar!r}, which has no real dates. Use the standard one.")
    texts = values.ravel().astype(str).tolist()
    day_first = day_comes_first(texts)
    return np.array([parse_time(text, day_first) for text in texts])


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _degrees(name: str, variable: Variable, angles: np.ndarray, doubtful: bool, likely: str) -> np.ndarray:
    """Without a unit they are degrees, unless their span is `doubtful` and they are small and fractional."""
    if re.search("deg|°", f"{name} {text_of(variable.attrs, 'units')}".lower()):
        return angles
    if re.search(r"rad(ians?)?\b", describe(name, variable)):
        return from_radians(angles)
    if doubtful and np.abs(angles).max() < _MOST_RADIANS and (angles % _ROUND_STEP_DEG).any():
        raise InputError(
            f"{name!r} runs from {angles.min():.3g} to {angles.max():.3g}, like {likely}, but does not "
            "say so. Set its 'units' attribute to 'radians', 'sine latitude' or 'degrees'."
        )
    return angles
