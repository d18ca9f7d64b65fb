"""The tuning numbers of the published method."""

from pydantic import Field

from keeptrack.holes.methods.settings import CommonSettings, Days, Degrees, Share


class PublishedSettings(CommonSettings):
    """What the published method can be told."""

    widen_lon_deg: Degrees = 5.4
    """Holes widen along a row by this, over the cosine of latitude, before they are grouped."""
    widen_sine_lat: Share = 0.05
    """Holes then widen by this in sine latitude."""
    window_days: Days = 6.0
    """Maps up to this old vote and are compared."""
    neighbours: int = Field(15, ge=1, le=10_000)
    """The k of the nearest-neighbour vote."""
    weighted_vote: bool = True
    """Neighbours count by 1 / distance, not alike."""
    vote_threshold: Share = 0.1
    """IDs with a smaller share of the vote drop out."""
