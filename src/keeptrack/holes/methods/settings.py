"""What both methods can be told."""

from typing import Annotated

from pydantic import Field

from keeptrack._util.settings import BaseSettings

Share = Annotated[float, Field(ge=0, le=1)]
Days = Annotated[float, Field(ge=0, le=36_500)]
Degrees = Annotated[float, Field(ge=0, le=90)]


class CommonSettings(BaseSettings):
    """The tuning numbers that both methods have."""

    min_area_sr: float = Field(0.005, ge=0, le=12)
    """Smaller regions are dropped."""
    overlap_threshold: Share = 0.1
    """An ID continues only with an overlap above this."""
    link_threshold: Share = 0.2
    """Regions of consecutive maps are linked above this overlap."""
