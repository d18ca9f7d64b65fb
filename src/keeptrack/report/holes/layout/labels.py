"""Where on a picture to write each hole's ID."""

import numpy as np
import pandas as pd

from keeptrack.report.holes.layout.strips import Strips

MAX_LABELLED = 60
"""Holes in one picture."""

_LABELS_OF_A_HOLE = 4
_STRIPS_FOR_EACH_TRIAL = 5
_SOUNDED_ROWS = (0, 2, 4, 6, 9, 12)  # Above and below a point.
_GREATEST_DEPTH = 15  # Pixels. Greater depths are not told apart.
_DEPTH_TO_REPEAT = 3  # A further piece of a hole is labelled if it is as deep as this.
_NEARLY_DEEPEST = 0.85


def labels_of(strips: Strips) -> pd.DataFrame:
    """Points deep inside each hole's main piece and its other roomy pieces, the largest holes first.

    The columns are `picture`, `id`, `row`, `column`, and the piece's `depth` in pixels.
    """
    labels = _label_of_each_piece(strips.where(strips.ids > 0))
    hole = ["picture", "id"]
    labels["hole_area"] = labels.groupby(hole)["area"].transform("sum")
    labels = labels.sort_values(["picture", "hole_area", "id", "area"], ascending=[True, False, True, False])
    piece_rank = labels.groupby(hole).cumcount()
    hole_rank = (piece_rank == 0).groupby(labels["picture"]).cumsum()
    roomy = (labels["depth"] >= _DEPTH_TO_REPEAT) & (piece_rank < _LABELS_OF_A_HOLE)
    kept = (hole_rank <= MAX_LABELLED) & ((piece_rank == 0) | roomy)
    return labels.loc[kept, [*hole, "row", "column", "depth"]]


def _label_of_each_piece(holes: Strips) -> pd.DataFrame:
    pieces = _parted_at_the_seam(holes)
    areas = np.bincount(pieces, holes.stops - holes.starts)
    tried = _trial_strips(pieces)
    pixels, ids, pieces = (holes.starts[tried] + holes.stops[tried]) // 2, holes.ids[tried], pieces[tried]
    depths = _depths(holes, pixels, ids)
    deepest = np.zeros(len(areas))
    np.maximum.at(deepest, pieces, depths)

    # The middle one of the deep points moves less between maps than the deepest does.
    deep = np.flatnonzero(depths >= _NEARLY_DEEPEST * deepest[pieces])
    deep = deep[np.argsort(pieces[deep], kind="stable")]
    labelled, firsts, counts = np.unique(pieces[deep], return_index=True, return_counts=True)
    chosen = deep[firsts + counts // 2]
    picture, row, column = np.unravel_index(pixels[chosen], holes.shape)
    place = {"picture": picture, "id": ids[chosen], "row": row, "column": column}
    return pd.DataFrame(place | {"depth": deepest[labelled].round().astype(int), "area": areas[labelled]})


def _parted_at_the_seam(holes: Strips) -> np.ndarray:
    """Piece numbers by which a piece at both sides of the picture, but not in its middle, is two."""
    columns = holes.shape[2]
    left = holes.starts % columns
    right = left + holes.stops - holes.starts
    in_the_middle = holes.pieces[(left <= columns // 2) & (right >= columns // 2)]
    apart = (left > columns // 2) & ~np.isin(holes.pieces, in_the_middle)
    return 2 * holes.pieces + apart


def _trial_strips(pieces: np.ndarray) -> np.ndarray:
    """Every few strips of each piece, counted from its middle one."""
    by_piece = np.argsort(pieces, kind="stable")
    counts = np.bincount(pieces)
    middles = counts.cumsum() - (counts + 1) // 2
    from_middle = np.arange(len(pieces)) - middles.repeat(counts)
    return np.sort(by_piece[from_middle % _STRIPS_FOR_EACH_TRIAL == 0])


def _depths(holes: Strips, pixels: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """About how far each pixel lies from the edge of its hole."""
    depths = np.full(len(pixels), float(_GREATEST_DEPTH))
    for rows_away in _SOUNDED_ROWS:
        for rows_down in {rows_away, -rows_away}:
            deeper = np.flatnonzero(depths > rows_away)
            strip, found = holes.under(pixels[deeper], rows_down)
            moved = pixels[deeper] + rows_down * holes.shape[2]
            sideways = np.minimum(moved - holes.starts[strip] + 1, holes.stops[strip] - moved)
            inside = found & (holes.ids[strip] == ids[deeper])
            depths[deeper] = np.minimum(depths[deeper], np.hypot(rows_away, sideways * inside))
    return depths
