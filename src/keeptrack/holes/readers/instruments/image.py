"""An image with FITS keywords, whichever file or object it came from."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.pixels import Pixels
from keeptrack.holes.readers.times import NO_TIME, decode_times, parse_time

# Never DATE, which is when the file was written.
TIME_KEYS = ("DATE-OBS", "DATE_OBS", "T_OBS", "DATE-AVG", "DATE-BEG", "MAPTIME", "OBSTIME", "T_REC")
_NAME_KEYS = ("TELESCOP", "INSTRUME", "DETECTOR", "OBSRVTRY", "OBSERVAT", "MISSION", "CAMERA", "SATELLIT")
_ANGLES_DEG = {"deg": 1.0, "arcmin": 1 / 60, "arcsec": 1 / 3600, "mas": 1 / 3_600_000, "rad": 180 / np.pi}
_STEPS_WITHIN = 0.02
_CLOCK = re.compile(r"\d\d?:\d\d(:[\d.]+)?Z?")
_HAS_CLOCK = re.compile(r":|\dT")


class Header(dict[str, Any]):
    """Keywords in capitals. Of several that a method is given, the first with a usable value counts."""

    def text(self, *keys: str) -> str:
        return next(filter(None, (str(self.get(key, "")).strip() for key in keys)), "")

    def number(self, *keys: str) -> float | None:
        """Numbers are often written as text, and missing ones as nan."""
        for key in keys:
            with suppress(KeyError, TypeError, ValueError):
                if math.isfinite(number := float(self[key])):
                    return number
        return None

    def require(self, *keys: str) -> float:
        if (number := self.number(*keys)) is None:
            raise InputError(f"its header has no {' or '.join(keys)}, which its coordinates need. Add it.")
        return number

    def has(self, key: str) -> bool:
        return self.number(key) is not None

    def without(self, pattern: str) -> "Header":
        return Header({key: value for key, value in self.items() if not re.fullmatch(pattern, key)})

    def mentions(self, names: str) -> bool:
        """Whether a word in the names of the observatory and instrument begins as in "AIA|EIT"."""
        return bool(re.search(f"(?<![A-Z])({names})", " ".join(map(self.text, _NAME_KEYS)).upper()))

    def scaling(self) -> tuple[list[float], float, float]:
        """The stored numbers that are blank, and the factor and the offset of the others."""
        # BLANK means nothing for floating point. STEREO's is 0, which in a mask of its images is no gap.
        blank = self.number("BLANK") if (self.number("BITPIX") or 1) > 0 else None
        return [blank] if blank else [], self.number("BSCALE") or 1.0, self.number("BZERO") or 0.0

    def unit_deg(self, axis: int, default: str) -> float:
        unit = re.sub("[- ]", "", self.text(f"CUNIT{axis}").lower()) or default
        for name, degrees in _ANGLES_DEG.items():
            if unit.startswith(name):
                return degrees
        raise InputError(f"CUNIT{axis} is {unit!r}, which is no angle. Correct it to deg or arcsec.")

    def matrix(self, prefix: str, default: np.ndarray) -> np.ndarray | None:
        given = np.array([[self.number(f"{prefix}{i}_{j}") for j in (1, 2)] for i in (1, 2)], dtype=float)
        return None if np.isnan(given).all() else np.where(np.isnan(given), default, given)

    def steps(self) -> np.ndarray:
        """The change of both coordinates, in their own units, per column and per row.

        Astropy's WCS would refuse units such as "Sine Latitude", and let a stale CD overrule CDELT.
        """
        turned, steps = self.matrix("PC", np.eye(2)), self.matrix("CD", np.zeros((2, 2)))
        if turned is None and steps is not None:
            area = abs((self.number("CDELT1") or 1) * (self.number("CDELT2") or 1))
            if area != 1 and not np.isclose(abs(np.linalg.det(steps)), area, rtol=_STEPS_WITHIN, atol=0):
                raise InputError(
                    "its header contradicts itself: CDELT and the CD matrix give its pixels different sizes. "
                    "Remove the one that was not updated when the image was resized."
                )
        else:
            sizes = np.diag([self.require("CDELT1"), self.require("CDELT2")])
            roll = np.radians(self.number("CROTA2", "CROTA", "CROTA1") or 0)
            rolled = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
            steps = rolled @ sizes if turned is None else sizes @ turned
            if self.number("CROTA2") and abs(steps - rolled @ sizes).max() > _STEPS_WITHIN * abs(sizes).max():
                raise InputError(
                    "its header contradicts itself: CROTA2 and the PC matrix give different rolls. "
                    "Remove the one that was not updated when the image was turned."
                )
        if np.linalg.det(steps) == 0:
            raise InputError("its header gives its pixels no size. Correct CDELT1 and CDELT2.")
        return steps

    def time(self, *preferred: str, lenient: bool = False) -> np.datetime64:
        """The first time that can be read, in UTC, or NaT. Unless `lenient`, raises if none can be."""
        clock = next(filter(_CLOCK.fullmatch, map(self.text, ("TIME-OBS", "TIME_OBS", "MAPTIME"))), "")
        # JSOC writes the start of Julian days for a missing time. GONG's MAPTIME is only a time of day.
        dates = [
            text for text in map(self.text, (*preferred, *TIME_KEYS)) if re.match(r"(?!\d\d?:)\w.{7}", text)
        ]
        texts = [text if _HAS_CLOCK.search(text) else f"{text} {clock}".strip() for text in dates]
        failures = []
        for text in sorted(texts, key=lambda text: not _HAS_CLOCK.search(text)):
            in_tai = self.text("TIMESYS").upper() == "TAI" and not text.endswith(("TAI", "UTC", "Z"))
            try:
                return parse_time(f"{text} TAI" if in_tai else text)
            except InputError as error:
                failures.append(error)
        if modified_julian := self.number("MJD-OBS", "MJD-AVG"):
            return decode_times(np.array([modified_julian]), "mjd")[0]
        if failures and not lenient:
            raise InputError(f"{failures[0]} Or give the time with --time (time=...).")
        return NO_TIME


@dataclass(frozen=True)
class Image:
    header: Header
    pixels: Pixels
    """Its frames are the planes of the cube."""
    file_name: str = ""
    classes: dict[int, str] = field(default_factory=dict)
    """What its numbers stand for, if the file has a table of them."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.stored.shape[-2:]

    def plane(self, wanted: str | None) -> Pixels:
        """One plane, counted from 0. An image with several needs the choice."""
        planes = self.pixels.count
        if wanted is None and planes == 1:
            return self.pixels
        if not str(wanted).isdecimal() or int(str(wanted)) >= planes:
            cause = f"{planes} planes" if wanted is None else f"no map {wanted!r}"
            raise InputError(
                f"it has {cause}. Give --variable an extension's name, or a plane from 0 to {planes - 1}."
            )
        return self.pixels.take(np.array([int(str(wanted))]))
