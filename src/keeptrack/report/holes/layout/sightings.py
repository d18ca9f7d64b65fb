"""What figures need of a catalogue's history, in a fraction of its memory."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue

_WELL_SEEN = 0.8  # Of a hole's area. Some of it is hidden wherever it stands away from disk centre.
_MEASUREMENTS = [
    "area_sr",
    "lat",
    "lon",
    "stonyhurst_lon",
    "lat_min",
    "lat_max",
    "lon_start",
    "lon_width_deg",
    "net_flux_mx",
    "visible_fraction",
]

_known: WeakKeyDictionary[Catalogue, pd.DataFrame] = WeakKeyDictionary()


def sightings_of(catalogue: Catalogue) -> pd.DataFrame:
    """A row for each ID in each map, in order of time. `map` is the map's place in this catalogue."""
    if catalogue not in _known:
        parts = [_slim(piece.history, catalogue.span.start) for piece in catalogue.pieces()]
        _known[catalogue] = pd.concat(parts, ignore_index=True)
    return _known[catalogue]


def is_partial(history: pd.DataFrame) -> pd.Series:
    """Whether the hole was cut, or much of it hidden towards the limb, so that only the rest was measured."""
    return history["cut"] | (history["visible_fraction"] < _WELL_SEEN)


def _slim(history: pd.DataFrame, first_frame: int) -> pd.DataFrame:
    return (
        history[_MEASUREMENTS]
        .astype(np.float32)
        .assign(
            id=history["id"].astype(np.int32),
            map=(history["frame"] - first_frame).astype(np.int32),
            polarity=history["polarity"].astype(np.int8),
            hole_class=history["hole_class"],
            partial=is_partial(history),
        )
    )
