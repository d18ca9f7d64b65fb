"""A colour for each hole, such that neighbours differ, and above all holes that touch."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.sphere import sun
from keeptrack.report.holes.layout.sightings import sightings_of
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.palette import HOLE_PALETTE
from keeptrack.report.thinning import evenly_spread

_MAPS_SEARCHED_FOR_CONTACTS = 400
_MAPS_SEARCHED_FOR_NEIGHBOURS = 32  # Besides those in which an ID begins or ends.
_LARGEST_HOLES = 300  # Of one map.
_NEIGHBOURS = 12
_NEAR_DEG = 5  # Closeness falls with the square of this plus the gap, and so stays far below a contact's 1.

Closeness = dict[int, dict[int, float]]

_known: WeakKeyDictionary[Catalogue, dict[int, int]] = WeakKeyDictionary()


def hole_colours(catalogue: Catalogue) -> dict[int, int]:
    """Each ID's place in `HOLE_PALETTE`."""
    if catalogue not in _known:
        sightings = sightings_of(catalogue)
        closeness = _neighbours(sightings, len(catalogue))
        _add_contacts(closeness, Window(catalogue))
        sizes = sightings.groupby("id")["area_sr"].sum().sort_values(ascending=False, kind="stable")
        _known[catalogue] = _choose(sizes.index.tolist(), closeness)
    return _known[catalogue]


def _choose(ids: list[int], closeness: Closeness) -> dict[int, int]:
    """Each in turn takes the colour that is furthest away, and then once more, knowing all the others'."""
    colours: dict[int, int] = {}
    for id in ids + ids:
        clashes = [0.0] * len(HOLE_PALETTE)
        for other, weight in closeness[id].items():
            if other in colours:
                clashes[colours[other]] += weight
        in_turn = [(id + step) % len(clashes) for step in range(len(clashes))]
        colours[id] = min(in_turn, key=clashes.__getitem__)
    return colours


def _neighbours(sightings: pd.DataFrame, map_count: int) -> Closeness:
    """How close each hole comes to its nearest neighbours."""
    ids, maps, areas = (sightings[name].to_numpy() for name in ("id", "map", "area_sr"))
    boxes = sightings[["lat_min", "lat_max", "lon_start", "lon_width_deg"]].to_numpy()
    ends = sightings.groupby("id")["map"].agg(["min", "max"]).to_numpy()
    searched = np.union1d(ends, evenly_spread(map_count, _MAPS_SEARCHED_FOR_NEIGHBOURS))
    # With the maps before and after, so that a hole that changes its ID changes its colour too.
    firsts, lasts = np.searchsorted(maps, [searched - 1, searched + 2])

    closeness: Closeness = defaultdict(dict)
    for first, last in zip(firsts, lasts, strict=True):
        rows = first + np.argsort(-areas[first:last])[:_LARGEST_HOLES]
        rows = rows[np.unique(ids[rows], return_index=True)[1]]
        weights = (_gaps_deg(boxes[rows]) + _NEAR_DEG) ** -2.0
        np.fill_diagonal(weights, 0)
        present = ids[rows].tolist()
        for id, row in zip(present, weights, strict=True):
            for place in np.argsort(-row)[:_NEIGHBOURS].tolist():
                other, weight = present[place], float(row[place])
                if weight > closeness[id].get(other, 0):
                    closeness[id][other] = closeness[other][id] = weight
    return closeness


def _add_contacts(closeness: Closeness, window: Window) -> None:
    """Boxes cannot tell a neighbour that touches from one in a bay, so look at the pixels."""
    searched = evenly_spread(len(window.catalogue), _MAPS_SEARCHED_FOR_CONTACTS)
    for batch in window.batches(searched):
        pairs, counts = np.unique(batch.strips.contacts(), axis=0, return_counts=True)
        for (id, other), count in zip(pairs.tolist(), counts.tolist(), strict=True):
            closeness[id][other] = closeness[other][id] = closeness[id].get(other, 0) + count


def _gaps_deg(boxes: np.ndarray) -> np.ndarray:
    """The distance on the map between every two bounding boxes."""
    south, north, start, width = boxes.T
    centre = start + width / 2
    between_centres = np.abs(sun.signed_angle(centre - centre[:, None]))
    across = between_centres - (width + width[:, None]) / 2
    along = np.maximum(south - north[:, None], south[:, None] - north)
    return np.hypot(across.clip(min=0), along.clip(min=0))
