"""What the persistent method can be told."""

from pydantic import Field

from keeptrack.holes.methods.settings import CommonSettings, Days, Degrees, Share


class PersistentSettings(CommonSettings):
    """In the order of the stages that use them."""

    group_deg: Degrees = 5.0
    """Pieces with gaps up to about this wide between them are connected."""
    clear_polarity: Share = 0.4
    """Polarity is clear above this ratio of net to unsigned flux. 1 ignores polarity."""
    presence_days: float = Field(5.0, gt=0, le=36_500)
    """Presence is the mean of about this many days in view."""
    return_deg: float = Field(10.0, gt=0, le=90)
    """A missing hole may come back this far from where it is expected."""
    join_pass: Share = 0.45
    """A new peak joins its neighbour's hill over a saddle higher than this share of the lower peak."""
    split_pass: Share = 0.35
    """A hole stays in one piece over a saddle higher than this."""
    settle_days: Days = 3.0
    """A part of a hole splits off after this long on a hill of its own, and at least two maps."""
    merge_pass: Share = 0.9
    """Holes that touch are in broad contact if their saddle is higher than this share of the lower peak."""
    merge_days: Days = 5.0
    """Holes merge after this long in broad contact, and at least two maps."""
    merge_reach_deg: float = Field(30.0, ge=0, le=180)
    """Holes whose centres are further apart than this, and than the sum of their radii, do not merge."""
    memory_days: float = Field(6.0, gt=0, le=36_500)
    """A track ends once its place has been in view without it for longer than this."""
    longest_absence_days: Days = 60.0
    """No track outlives a longer absence, in view or not."""
    brief_days: Days = 8.0
    """With hindsight, a part that had an ID of its own for no longer than this was never a hole."""
