"""Where the maps of the holes page were seen from, and how much of the Sun they show."""

import numpy as np
import pandas as pd

from keeptrack.holes.sphere import sun
from keeptrack.report.holes.layout.strips import UNOBSERVED
from keeptrack.report.holes.layout.window import Batch, Window

_AT_EARTH_DEG = 3  # The middle of a view, which stands in for an unstated observer, is no surer than this.
_NEARLY_ALL = 0.995


def views_of(window: Window, batch: Batch) -> pd.DataFrame:
    """A row for each map. Its disk is drawn from its observer, or from Earth if it has none or several."""
    days = sun.to_days(window.catalogue.times[batch.indices])
    earth = np.column_stack([sun.earth_lat(days), sun.earth_lon(days)])
    one_sided = np.array([len(viewpoints) == 1 for viewpoints in batch.viewpoints])
    disk = earth.copy()
    for place in np.flatnonzero(one_sided):
        disk[place] = batch.viewpoints[place][0]
    west_deg = sun.signed_angle(disk[:, 1] - earth[:, 1])
    at_earth = np.hypot(west_deg, disk[:, 0] - earth[:, 0]) < _AT_EARTH_DEG
    disk[at_earth] = earth[at_earth]
    return pd.DataFrame(
        {
            "earth_lon": earth[:, 1],
            "disk_lat": disk[:, 0],
            "disk_lon": disk[:, 1],
            "disk_from": np.where(at_earth, "Earth", [_from_earth(angle) for angle in west_deg]),
            "one_sided": one_sided,
            "observed_fraction": _observed_fractions(window, batch),
        }
    )


def view_in_words(views: pd.DataFrame) -> str:
    share = views["observed_fraction"].mean()
    if views["one_sided"].all():
        places = dict.fromkeys(views["disk_from"].iloc[[0, -1]])
        return f"One side of the Sun ({share:.0%}), from {', later '.join(places)}"
    if share < _NEARLY_ALL:
        return f"{share:.0%} of the Sun in a map, on average"
    return "The whole Sun"


def _from_earth(west_deg: float) -> str:
    return f"{abs(west_deg):.0f}° {'west' if west_deg > 0 else 'east'} of Earth"


def _observed_fractions(window: Window, batch: Batch) -> np.ndarray:
    first_lon, last_lon, south, north = window.extent
    rows, columns = window.shape
    row_shares = -np.diff(np.sin(np.radians(np.linspace(north, south, rows + 1)))) / 2
    row_shares *= (last_lon - first_lon) / 360
    unseen = batch.strips.where(batch.strips.ids == UNOBSERVED)
    picture, row, _ = np.unravel_index(unseen.starts, unseen.shape)
    shares = row_shares[row] * (unseen.stops - unseen.starts) / columns
    return row_shares.sum() - np.bincount(picture, shares, len(batch.indices))
