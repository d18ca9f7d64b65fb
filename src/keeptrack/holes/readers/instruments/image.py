"""An image with FITS keywords, whichever file or object it came from."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.source import Pixels
from keeptrack.holes.readers.times import NO_TIME, decode_times, parse_time

# Never DATE, which is when the file was written.
_TIME_KEYS = ("DATE-OBS", "DATE_OBS", "T_OBS", "DATE-AVG", "DATE-BEG", "MAPTIME", "OBSTIME", "T_REC")
_CLOCK = re.compile(r"\d\d?:\d\d(:[\d.]+)?Z?")


class Header(dict[str, Any]):
    """Keywords in capitals. Of several that a method is given, the first with a usable value counts."""

    def text(self, *keys: str) -> str:
        return next(filter(None, (str(self.get(key, "")).strip() for key in keys)), "")

    def number(self, *keys: str) -> float | None:
        """Numbers are often written as text, and missing ones as nan."""
        for key in keys:
            try:
                if math.isfinite(number := float(self[key])):
                    return number
            except (KeyError, TypeError, ValueError):
                continue
        return None

    def require(self, *keys: str) -> float:
        number = self.number(*keys)
        if number is None:
            raise InputError(
                f"its header has no {' or '.join(keys)}, so its coordinates are unknown. Add it."
            )
        return number

    def is_set(self, key: str) -> bool:
        return self.text(key).upper() in ("T", "TRUE") or bool(self.number(key))

    def mentions(self, name: str) -> bool:
        """Whether the keywords that name the observatory and instrument hold this name."""
        return any(name in self.text(key).upper() for key in ("TELESCOP", "INSTRUME", "DETECTOR", "OBSRVTRY"))

    def time(self, *preferred: str) -> np.datetime64:
        """The time of the observation in UTC, or NaT."""
        # JSOC writes the start of Julian days for a missing time. GONG's MAPTIME is only a time of day.
        texts = [self.text(key) for key in (*preferred, *_TIME_KEYS)]
        dates = [
            text for text in texts if text[:1].isalnum() and not _CLOCK.fullmatch(text) and len(text) > 7
        ]
        clock = next(filter(_CLOCK.fullmatch, map(self.text, ("TIME-OBS", "TIME_OBS", "MAPTIME"))), "")
        dates = [date if ":" in date or "T" in date else f"{date} {clock}" for date in dates]
        if dates:
            text = min(dates, key=lambda date: date.endswith(" "))  # A date without a clock comes last.
            in_tai = self.text("TIMESYS").upper() == "TAI" and not text.endswith(("TAI", "UTC", "Z"))
            return parse_time(text + " TAI" * in_tai)
        modified_julian = self.number("MJD-OBS", "MJD-AVG")
        return NO_TIME if modified_julian is None else decode_times(np.array([modified_julian]), "mjd")[0]


@dataclass(frozen=True)
class Image:
    header: Header
    shape: tuple[int, int]
    pixels: Pixels
    """Its frames are the planes of the cube."""
    encoding: Encoding = field(default_factory=Encoding)
    planes: int = 1
    file_name: str = ""

    def plane(self, wanted: str | int | None) -> Pixels:
        """One plane, counted from 0. An image with several needs the choice."""
        if wanted is None and self.planes == 1:
            return self.pixels
        if wanted is None or not str(wanted).isdecimal() or int(wanted) >= self.planes:
            cause = f"it has {self.planes} planes" if wanted is None else f"it has no map {wanted!r}"
            raise InputError(
                f"{cause}. Give --variable the name of an extension, or a plane from 0 to {self.planes - 1}."
            )
        return self.pixels.take(np.array([int(wanted)]))
