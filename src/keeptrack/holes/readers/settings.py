"""What the user can say about the input."""

import re
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from keeptrack.holes.detection.settings import DetectionSettings
from keeptrack.holes.readers.times import parse_time
from keeptrack.holes.sphere.grid import check_size

MEANINGS = ("mask", "labels", "signed", "brightness", "field")


class ReadSettings(DetectionSettings):
    """How maps are read and projected. One settings file serves detection too, so its keys are allowed."""

    variable: str | None = Field(None, coerce_numbers_to_str=True)
    """The variable, FITS extension or WSA plane to read, where a file holds several."""
    values: str | None = None
    """What the numbers mean: mask, labels, signed, class:N (or class:N,M), brightness or field."""
    fill: float | None = None
    """A number that means unobserved, besides those that the file declares."""
    scale: Literal["linear", "log"] | None = None
    """The scale of brightness. It overrides what the file says."""
    view: Literal["earth", "whole"] | None = None
    """Whether maps show the whole Sun, or only Earth's side with zeros for the rest."""
    view_deg: float = Field(65.0, gt=0, le=90)
    """With view = "earth": up to this angle from disk centre, a zero means that there is no hole."""
    skip_unreadable: bool = False
    """Leave out and list files that cannot be read, instead of stopping."""
    keep_flagged: bool = False
    """Use maps that their header marks as bad."""
    realisation: NonNegativeInt | Literal["mean"] = "mean"
    """The member of an ADAPT or HipFT ensemble, counted from 0, or the mean of all."""

    time: str | None = None
    """The time, in UTC, of a file that states none."""
    cadence_hours: float | None = Field(None, gt=0, le=1e5)
    """The step from `time` between the maps of a cube that states no times."""
    lat_range: tuple[float, float] | None = None
    """For a file without coordinates: the latitudes at which its rows begin and end, as stored."""
    lon_range: tuple[float, float] | None = None
    """For a file without coordinates: the Carrington longitudes at which its columns begin and end."""
    lat_spacing: Literal["latitude", "sine"] = "latitude"
    """Whether the rows of `lat_range` are evenly spaced in latitude or in its sine."""
    range_marks: Literal["edges", "centres"] = "edges"
    """Whether the two ranges give the outer edges of the map or the centres of its outer pixels."""

    grid: tuple[int, int] | None = None
    """Columns and rows of a whole-Sun grid to put every map on. Full-disk images get 720 × 360 without it."""
    limb_margin_deg: float = Field(10.0, ge=0, lt=90)
    """In a full-disk image, the surface within this angle of the limb is unobserved."""
    combine_minutes: float = Field(15.0, ge=0, le=1440)
    """Full-disk images from different spacecraft that are at most this far apart make one map."""

    br_variable: str | None = Field(None, coerce_numbers_to_str=True)
    """The variable to read from magnetogram files that hold several."""
    br_max_hours: float = Field(24.0, ge=0, le=1e6)
    """A map gets the magnetogram nearest in time, if it is at most this far away."""

    detect: bool = False
    """Find the holes in maps of EUV brightness."""

    @property
    def hole_classes(self) -> tuple[int, ...]:
        """The numbers of values = "class:3,6"."""
        return tuple(map(int, re.findall(r"-?\d+", self.values or "")))

    @field_validator("values", mode="before")
    @classmethod
    def _known_values(cls, given: object) -> str | None:
        if given is None:
            return None
        text = (",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)).strip().lower()
        numbers = re.sub(r"class(es)?\s*[:=]?", "", text)
        if re.fullmatch(r"\s*-?\d+(\s*,\s*-?\d+)*", numbers):
            return f"class:{','.join(map(str, sorted(set(map(int, numbers.split(','))))))}"
        if text not in MEANINGS:
            raise ValueError(
                f"choose from {', '.join(MEANINGS)}, or class:N or class:N,M for classes of holes"
            )
        return text

    @field_validator("scale", "view", "lat_spacing", "range_marks", "realisation", mode="before")
    @classmethod
    def _any_case(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        text = given.strip().lower()
        return {"logarithmic": "log", "centers": "centres"}.get(text, text)

    @field_validator("time", mode="before")
    @classmethod
    def _iso_time(cls, given: object) -> str | None:
        return None if given is None else str(parse_time(str(given))).rstrip("0").removesuffix(".")

    @field_validator("lat_range", "lon_range", "grid", mode="before")
    @classmethod
    def _pair(cls, given: object) -> object:
        """Pairs are also typed as text: "90,-90" or "720x360"."""
        return re.split(r"\s*[,:x×]\s*|\s+", given.strip().lower()) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.detect and self.values not in (None, "brightness"):
            raise ValueError(f"detect needs brightness, but values is {self.values!r}; leave one of them out")
        if self.lat_range and max(map(abs, self.lat_range)) > 90:
            raise ValueError("lat_range must lie within ±90°")
        if self.lon_range and not 0 < abs(self.lon_range[1] - self.lon_range[0]) <= 360:
            raise ValueError("lon_range must span more than 0° and at most 360°, as in (120, 480)")
        if self.grid:
            if min(self.grid) < 2:
                raise ValueError("grid needs at least 2 columns and 2 rows")
            check_size(self.grid[1], self.grid[0])
        return self
