"""Every threshold of hole tracking, validated."""

from typing import Annotated

from pydantic import Field

from keeptrack.holes.readers import ReadSettings

Share = Annotated[float, Field(ge=0, le=1)]
Days = Annotated[float, Field(ge=0, le=36_500)]
Degrees = Annotated[float, Field(ge=0, le=90)]


class Settings(ReadSettings):
    """How holes are tracked, and how their maps are read."""

    hole_threshold: float = Field(0.7, ge=0, lt=1)
    """A pixel is a hole above this value."""
    min_area_sr: float = Field(0.005, ge=0, le=12)
    """Smaller regions are dropped."""
    overlap_threshold: Share = 0.1
    """An ID continues only with an overlap above this."""
    link_threshold: Share = 0.2
    """Regions of consecutive maps are linked above this overlap."""

    widen_lon_deg: Degrees = 5.4
    """Published: holes widen along a row by this, over the cosine of latitude, before they are grouped."""
    widen_sine_lat: Share = 0.05
    """Published: holes then widen by this in sine latitude."""
    window_days: Days = 6.0
    """Published: maps up to this old vote and are compared."""
    neighbours: int = Field(15, ge=1, le=10_000)
    """Published: the k of the nearest-neighbour vote."""
    weighted_vote: bool = True
    """Published: neighbours count by 1 / distance, not alike."""
    vote_threshold: Share = 0.1
    """Published: IDs with a smaller share of the vote drop out."""

    group_deg: Degrees = 5.0
    """Persistent: pieces with gaps up to about this wide between them form one region."""
    memory_days: float = Field(6.0, gt=0, le=36_500)
    """Persistent: a track ends once its place has been in view without it for longer than this."""
    longest_absence_days: Days = 60.0
    """Persistent: no track outlives a longer absence, in view or not."""
    return_threshold: Share = 0.3
    """Persistent: the overlap needed rises towards this, the longer a hole has been away."""
    near_deg: Degrees = 6.0
    """Persistent: failing any overlap, a region continues a missing hole whose centroid is this near."""
    settle_maps: int = Field(4, ge=1, le=100_000)
    """Persistent: a split or merge counts once it has lasted this many maps and a third of `settle_days`."""
    settle_days: Days = 3.0
    """Persistent: a split or merge also counts once it has lasted this long."""
    clear_polarity: Share = 0.4
    """Persistent: polarity is clear above this ratio of net to unsigned flux. 1 ignores polarity."""
