"""A colour for each hole, such that neighbours differ."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.palette import HOLE_PALETTE

_NEIGHBOURS = 36
_LARGEST_REGIONS = 300
_CHECKS_PER_PIECE = 32

_known: WeakKeyDictionary[Catalogue, dict[int, int]] = WeakKeyDictionary()


def hole_colours(catalogue: Catalogue) -> dict[int, int]:
    """Each ID's place in `HOLE_PALETTE`. Large holes choose first, and avoid their nearest neighbours'."""
    if catalogue not in _known:
        sizes, closeness = _survey(catalogue)
        colours: dict[int, int] = {}
        for id in sorted(sizes, key=lambda id: -sizes[id]):
            clashes = [0.0] * len(HOLE_PALETTE)
            for other, weight in closeness[id].items():
                if other in colours:
                    clashes[colours[other]] += weight
            in_turn = [(id + step) % len(clashes) for step in range(len(clashes))]
            colours[id] = min(in_turn, key=clashes.__getitem__)
        _known[catalogue] = colours
    return _known[catalogue]


def _survey(catalogue: Catalogue) -> tuple[dict[int, float], dict[int, dict[int, float]]]:
    """Each ID's summed area, and how close it comes to others."""
    sizes: dict[int, float] = defaultdict(float)
    closeness: dict[int, dict[int, float]] = defaultdict(dict)
    for piece in catalogue.pieces():
        regions = piece.regions
        for id, area in regions.groupby("id")["area_sr"].sum().items():
            sizes[id] += area
        ids, frames, areas = (regions[name].to_numpy() for name in ("id", "frame", "area_sr"))
        boxes = regions[["lat_min", "lat_max", "lon_start", "lon_width_deg"]].to_numpy()
        for frame in _telling_frames(regions):
            # With the maps before and after, so that a hole that changes its ID changes its colour too.
            rows = np.arange(*np.searchsorted(frames, [frame - 1, frame + 2]))
            rows = rows[np.argsort(-areas[rows])[:_LARGEST_REGIONS]]
            weights = (_gaps_deg(boxes[rows]) + 5) ** -2.0 * (ids[rows] != ids[rows, None])
            nearest = np.argsort(-weights)[:, :_NEIGHBOURS]
            lists = ids[rows], ids[rows][nearest], np.take_along_axis(weights, nearest, axis=1)
            for id, others, theirs in zip(*(array.tolist() for array in lists), strict=True):
                for other, weight in zip(others, theirs, strict=True):
                    if weight > closeness[id].get(other, 0):
                        closeness[id][other] = closeness[other][id] = weight
    return sizes, closeness


def _telling_frames(regions: pd.DataFrame) -> np.ndarray:
    """Where IDs begin and end, which is where they split and merge, and some maps between."""
    frames = regions["frame"]
    ends = frames.groupby(regions["id"]).agg(["min", "max"]).to_numpy().ravel()
    return np.union1d(ends, frames.to_numpy()[:: len(frames) // _CHECKS_PER_PIECE + 1])


def _gaps_deg(boxes: np.ndarray) -> np.ndarray:
    """The distance on the map between every two bounding boxes."""
    south, north, start, width = boxes.T
    centre = start + width / 2
    across = np.abs((centre - centre[:, None] + 180) % 360 - 180) - (width + width[:, None]) / 2
    along = np.maximum(south - north[:, None], south[:, None] - north)
    return np.hypot(across.clip(min=0), along.clip(min=0))
