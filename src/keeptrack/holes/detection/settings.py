"""The tuning numbers of detection."""

from typing import Self

from pydantic import Field, model_validator

from keeptrack._util.settings import BaseSettings


class DetectionSettings(BaseSettings):
    """How holes are found in EUV brightness."""

    seed_depth: float = Field(3.0, gt=0, lt=8)
    """A hole needs a seed this many spreads below the quiet Sun, once adjusted for its surroundings."""
    grow_depth: float = Field(1.3, gt=0)
    """The adjusted depth of a hole's edge, where its probability is a half."""
    dark_ratio: float = Field(0.5, gt=0, le=1)
    """In a map with nothing darker than this share of the quiet Sun, a hole must be beyond chance."""
    edge_step: float = Field(0.8, ge=0, le=2)
    """Uncertainties come from moving the edge this many spreads either way: to odds of 1:3 and 3:1."""
    smoothing_deg: float = Field(1.0, ge=0, le=10)
    """Log brightness is averaged this far around each pixel, against noise."""
    background_deg: float = Field(10.0, ge=1, le=180)
    """The quiet Sun's local level is averaged this far around each pixel, twice over."""
    closing_deg: float = Field(2.0, ge=0, le=20)
    """Bright points and inlets up to twice this wide belong to the hole around them."""
    min_unipolarity: float = Field(0.2, ge=0, le=1)
    """Given a magnetogram, dark regions with a lower ratio of net to unsigned flux are filaments."""

    @model_validator(mode="after")
    def _seeds_are_deepest(self) -> Self:
        if self.grow_depth > self.seed_depth:
            raise ValueError("grow_depth must not exceed seed_depth")
        return self
