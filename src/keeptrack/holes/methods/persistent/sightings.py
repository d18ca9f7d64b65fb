"""How much of each hole a map shows, and where the whole of it lies."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import EVERYWHERE, centroids, radius_deg
from keeptrack.holes.methods.persistent.footprints import Footprints, Look
from keeptrack.holes.methods.persistent.motion import Fix
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.state import TrackerState

CLEAR = 0.7
"""A look of this weight, at 46° from disk centre, is clear: it shows a hole's size and position."""
_LEAST_WEIGHT = 0.1
"""What shows at the very limb is multiplied by no more than ten."""


class Sighting(NamedTuple):
    """All the regions of one hole in one map."""

    area_sr: float
    """With what is hidden of it."""
    visible_fraction: float
    weight: float
    is_cut: bool
    largest: int
    """The place of its largest region in the map."""


def sight(
    state: TrackerState, prints: Footprints, painting: Painting, weight: np.ndarray
) -> dict[int, Sighting]:
    """The sighting of each hole that has regions.

    A look of weight w shows about the share w of a hole. But if the hole has had a better look, its footprint
    or last area says more: what it lacks of that is taken to be hidden, up to the share 1 − w².
    """
    ids, size = painting.ids, state.size
    seen_sr = np.bincount(ids, painting.areas_sr, size).tolist()
    cut_ids, weights = set(ids[painting.is_cut].tolist()), prints.mean(weight).tolist()
    usual_sr = beyond_sr = seen_sr
    if weight is not EVERYWHERE:
        is_known = (state.exposure > 0).astype(float)  # A presumed cap is no measurement.
        usual_sr, beyond_sr = prints.area_on(is_known), prints.area_on(is_known * (weight == 0))

    by_area = painting.areas_sr.argsort(kind="stable")
    sightings = {}
    for id, largest in dict(zip(ids[by_area].tolist(), by_area.tolist(), strict=True)).items():
        seen, usual, is_cut = seen_sr[id], max(usual_sr[id], state.holes[id].area_sr), id in cut_ids
        is_best_look = weights[id] >= state.holes[id].best_look
        if is_best_look and not is_cut:
            whole = seen / max(weights[id], _LEAST_WEIGHT)
        else:
            whole = min(seen + (1 - weights[id] ** 2) * usual, max(seen, usual))
        is_unknown = is_cut and state.holes[id].best_look < CLEAR and not beyond_sr[id]
        visible = np.nan if is_unknown else seen / whole
        sightings[id] = Sighting(float(whole), visible, weights[id], is_cut, largest)
    return sightings


def locate(state: TrackerState, prints: Footprints, look: Look, sightings: dict[int, Sighting]) -> None:
    """Note the centroid and polarity of each hole that is seen, and learn its drift from a clear look."""
    shares = look.cover.take(prints.cells)
    if look.weight is not EVERYWHERE:
        shares = np.maximum(shares, (1 - look.weight.take(prints.cells)) * prints.firmness)
    places = centroids(prints.ids, prints.cells, shares * prints.cell_areas_sr, prints.size).tolist()
    signs = np.sign(prints.area_on(look.sign.astype(float))) if look.sign.any() else [0] * prints.size
    for id, sighting in sightings.items():
        hole = state.holes[id]
        hole.lat, hole.lon = places[id]
        hole.polarity = int(signs[id]) or hole.polarity
        if sighting.weight >= CLEAR and not sighting.is_cut and not hole.is_cap:
            hole.drift.learn(Fix(state.clock.day, hole.lat, hole.lon, radius_deg(hole.area_sr)))
