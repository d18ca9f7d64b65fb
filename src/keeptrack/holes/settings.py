"""Every setting of hole tracking, in one validated object."""

from collections.abc import Mapping
from typing import TypeAlias

from pydantic import Field

from keeptrack._util.files import PathLike
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.published.settings import PublishedSettings
from keeptrack.holes.readers import ReadSettings


class Settings(PersistentSettings, PublishedSettings, ReadSettings):
    """How maps are read, and how their holes are detected and tracked. `docs/settings.md` lists them."""

    hole_threshold: float = Field(0.7, ge=0, lt=1)
    """A pixel is a hole above this value."""


GivenSettings: TypeAlias = Settings | Mapping[str, object] | PathLike | None

OBSERVING = frozenset({*ReadSettings.model_fields, "hole_threshold"})
"""The settings that make observations of inputs. The others make a solution of observations."""

DESCRIBING = frozenset(
    {
        *("variable", "br_variable", "values", "fill", "scale", "view", "view_deg"),
        *("time", "cadence_hours", "lat_range", "lon_range", "lat_spacing", "range_marks"),
    }
)
"""Those that describe the files given, and so may differ from one day's files to the next's."""
