"""The rows that kernels fill in and the catalogue stores. `docs/catalogue.md` explains every field."""

from enum import IntEnum

import numpy as np


def record(integers: str, reals: str = "") -> np.dtype:
    """A record type from the names of its integer and real fields."""
    return np.dtype([(name, "<i8") for name in integers.split()] + [(name, "<f8") for name in reals.split()])


REGION = record(
    "region frame id reason cut polarity contact",
    """area_sr lat lon concentration lat_min lat_max lon_start lon_width_deg tilt_deg elongation
    hull_area_deg2 box_lon box_lat box_length_deg box_width_deg box_angle_deg
    net_flux_mx unsigned_flux_mx field_fraction unipolarity
    visible_fraction rate_deg_day rate_error_deg_day
    mean_depth max_depth mean_brightness min_brightness
    north_flux_mx area_error_sr net_flux_error_mx unsigned_flux_error_mx""",
)
LINK = record("target source", "overlap")
EVENT = record("frame kind id other_id decided")
UNDECIDED = -1
"""The `decided` of an event that later maps could still withdraw."""
STATE = record("frame id state")
PARCEL_MEASUREMENTS = (
    "polarity",
    "net_flux_mx",
    "unsigned_flux_mx",
    "north_flux_mx",
    "field_fraction",
    "unipolarity",
)
PARCEL = record("row column", " ".join(("area_sr", *PARCEL_MEASUREMENTS)))
"""A region's first pixel, its area and its field."""
CANDIDATE = np.dtype(
    [
        ("region", "<i8"),
        ("id", "<i4"),
        ("verdict", "<i4"),
        ("vote", "<f4"),
        ("overlap", "<f4"),
        ("distance_deg", "<f4"),
    ]
)


class Reason(IntEnum):
    """Why a region has its ID."""

    NEW = 0
    OVERLAP = 1
    PIECE = 2
    NEAREST = 3
    POLAR = 4
    SPLIT = 5
    SENIOR = 6
    BESIDE = 7
    TERRITORY = 8
    BORDER = 9
    REJOINED = 10


class Verdict(IntEnum):
    """What became of a candidate for a region's ID."""

    CHOSEN = 0
    BEATEN = 1
    TOO_FEW_VOTES = 2
    TOO_LITTLE_OVERLAP = 3
    OPPOSITE_POLARITY = 4
    TAKEN = 5
    MISSING_TOO_LONG = 6
    JUNIOR = 7
    LOW_PASS = 8
    APART = 9
    BRIEF_CONTACT = 10


class Kind(IntEnum):
    """What happened in an event."""

    BIRTH = 0
    DEATH = 1
    SPLIT = 2
    MERGE = 3
    HIDDEN = 4
    RETURN = 5


class State(IntEnum):
    """Whether a later map could continue a hole."""

    OPEN = 0
    DOUBTFUL = 1
    """It has died or merged, unless later maps show otherwise."""
    ENDED = 2


def blank_regions(count: int) -> np.ndarray:
    """Records in which every real number is still unknown."""
    blank = tuple(np.nan if REGION[name].kind == "f" else 0 for name in REGION.names or ())
    return np.array([blank], REGION).repeat(count)
