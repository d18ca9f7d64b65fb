"""Every tuning number of the persistent method."""

from typing import Annotated

from pydantic import Field

from keeptrack.holes.methods.settings import CommonSettings, Days, Degrees, Share

Angle = Annotated[float, Field(ge=0, le=180)]


class PersistentSettings(CommonSettings):
    """What the persistent method can be told, in the order of its stages."""

    group_deg: Degrees = 5.0
    """Pieces with gaps up to about this wide between them are connected."""
    cut_area_share: Share = 0.2
    """What the edge of the view cuts may be a large hole's tip, and needs this share of `min_area_sr`."""
    speckle_share: Share = 0.004
    """Where lone pixels cover more than this share of the view, pieces under `min_area_sr` are noise."""
    clear_polarity: Share = 0.4
    """Polarity is clear above this ratio of net to unsigned flux. 1 ignores polarity."""

    differential_share: Share = 0.35
    """A hole is expected to drift at this share of the differential rotation, give or take as much."""
    rate_spread_deg_day: float = Field(0.1, gt=0, le=90)
    """Rates differ from hole to hole by this much more, even where the surface does not drift."""
    wander_share: float = Field(0.12, gt=0, le=100)
    """Changes of shape are expected to move a centroid by this share of the hole's radius in a day."""
    search_errors: float = Field(2.5, ge=0, le=100)
    """After an absence, a hole is looked for within this many standard errors of where it is expected."""

    crumb_share: Share = 0.05
    """Less than this share of a hole's last area is a crumb, which does not continue it."""
    return_threshold: Share = 0.3
    """The overlap needed rises from `overlap_threshold` to this while a hole is missing."""
    memory_days: float = Field(6.0, gt=0, le=36_500)
    """A track ends once its place has been in view without it for longer than this."""
    overdue_threshold: Share = 0.7
    """The overlap needed by a hole that has been missing for longer, but from only one map."""
    longest_absence_days: Days = 60.0
    """No track outlives a longer absence, in view or not."""

    whole_share: Share = 0.9
    """A hole is seen whole, and a part can split off, only while this share of its footprint is in view."""

    dense_days: Days = 0.25
    """Territories are redrawn for every map that comes more than this long after the last."""
    redraw_days: Days = 2.0
    """For denser maps they serve this long, unless a hole appears outside them."""
    presence_days: float = Field(5.0, gt=0, le=36_500)
    """Presence is the mean of about this many days in view."""
    greatest_gain: float = Field(0.5, gt=0, le=1)
    """One map makes up at most this share of that mean, however long the step before it."""
    least_presence: float = Field(0.02, gt=0, le=1)
    """A cell that is no longer hole is forgotten below this presence."""
    blur_share: float = Field(0.7, ge=0, le=10)
    """Presence is blurred by a Gaussian whose standard deviation is this share of `group_deg`."""
    least_height: Share = 0.005
    """A hill ends where the blurred presence falls below this."""
    cap_lat_deg: Degrees = 70.0
    """Beyond this latitude lies the polar cap. What has never been seen of it is presumed to be hole."""
    extension_lat_deg: Degrees = 50.0
    """A hill whose peak is nearer to the equator than this is no part of a polar cap."""
    cap_edge_deg: Degrees = 55.0
    """The landscape dips at this latitude, so that an extension without a neck is a hill of its own too."""
    cap_edge_dip: float = Field(0.3, ge=0, lt=1)
    """It dips by this share of its height."""

    merge_pass: Share = 0.9
    """The hills of two holes are joined over a pass higher than this share of the lower peak."""
    join_pass: Share = 0.4
    """A new hill joins its neighbour over a pass higher than this."""
    contrast_power: Share = 0.25
    """That is multiplied by this power of the ratio of the two peaks."""
    split_pass: Share = 0.35
    """A hole stays in one piece over a pass higher than this."""
    reach_deg: Angle = 40.0
    """A new hill further than this from its neighbour's centre needs `merge_pass` too."""
    held_presence: Share = 0.1
    """Between two neighbours, a cell with more presence than this stays with the hole that it was part of."""
    settle_maps: int = Field(4, ge=1, le=100_000)
    """A part splits off once it has been apart for this many redrawings and a third of `settle_days`."""
    settle_days: Days = 3.0
    """It also splits off after two redrawings and this long."""
    merge_width_share: float = Field(0.75, ge=0, le=100)
    """Contact is broad where the cut between two holes is over this share of the smaller one's width."""
    merge_width_deg: Angle = 16.0
    """A cut longer than this is broad for holes of any size."""
    handover_share: Share = 0.25
    """Contact is broad too where one has lost half its area, and the other has gained this share of that."""
    merge_days: Days = 5.0
    """Holes merge after this long in broad contact, and at least two maps."""
    merge_reach_deg: Angle = 30.0
    """Holes whose centres are further apart than this, and than the sum of their radii, do not merge."""

    brief_days: Days = 8.0
    """With hindsight, a part that had an ID of its own for no longer than this was never a hole."""
