"""The tuning numbers of the persistent method."""

from pydantic import Field

from keeptrack.holes.methods.settings import CommonSettings, Days, Degrees, Share


class PersistentSettings(CommonSettings):
    """What the persistent method can be told."""

    group_deg: Degrees = 5.0
    """Pieces with gaps up to about this wide between them form one region."""
    memory_days: float = Field(6.0, gt=0, le=36_500)
    """A track ends once its place has been in view without it for longer than this."""
    longest_absence_days: Days = 60.0
    """No track outlives a longer absence, in view or not."""
    return_threshold: Share = 0.3
    """The overlap needed rises towards this, the longer a hole has been away."""
    near_deg: Degrees = 6.0
    """Failing any overlap, a region continues a missing hole whose centroid is this near."""
    settle_maps: int = Field(4, ge=1, le=100_000)
    """A split or merge counts once it has lasted this many maps and a third of `settle_days`."""
    settle_days: Days = 3.0
    """A split or merge also counts once it has lasted this long."""
    clear_polarity: Share = 0.4
    """Polarity is clear above this ratio of net to unsigned flux. 1 ignores polarity."""
