"""What the figures of holes share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.layout.colours import hole_colours
from keeptrack.report.holes.layout.strips import UNOBSERVED
from keeptrack.report.palette import HOLE_PALETTE

OPACITY_OVER_EUV = 0.35
POINTS_PER_INCH = 72
DEPTH_TO_FIT = 9
"""The depth, in pixels of a window, of a hole that can be seen behind its ID."""

_WHITE, _UNSEEN_GREY, _HATCH_GREY, _BORDER_GREY = 255, 225, 195, 30
_HATCH_PIXELS = 8
_DIGIT_POINTS, _LINE_POINTS, _GAP_POINTS = 6.5, 9, 5  # An ID's size, and its distance from a small hole.
_SIDES = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)])  # In order of preference.


def new_figure(width: float, height: float) -> Figure:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def minute_of(time: np.datetime64) -> str:
    return f"{pd.Timestamp(time):%Y-%m-%d %H:%M}"


def inks_of(catalogue: Catalogue) -> dict[int, str]:
    return {id: HOLE_PALETTE[place] for id, place in hole_colours(catalogue).items()}


def write_ids(ax: Axes, labels: pd.DataFrame, x: np.ndarray, y: np.ndarray) -> None:
    """Write each label's ID on its hole at (x, y) or, if it would hide the hole or another ID, next to it."""
    ax.apply_aspect()
    to_points = Affine2D().scale(POINTS_PER_INCH / ax.figure.dpi)
    points = np.column_stack([x, y])
    places = (ax.transData + to_points).transform(points)
    room = ax.bbox.transformed(to_points).padded(_LINE_POINTS / 2)
    taken: list[Bbox] = []
    for id, depth, point, place in zip(labels["id"], labels["depth"], points, places, strict=True):
        size = np.array([_DIGIT_POINTS * len(str(id)), _LINE_POINTS])
        offsets = _SIDES * (size / 2 + _GAP_POINTS)
        if depth < DEPTH_TO_FIT:
            offsets = offsets[1:]
        boxes = [Bbox([place + offset - size / 2, place + offset + size / 2]) for offset in offsets]
        faults = [box.count_overlaps(taken) - room.count_contains(box.corners()) for box in boxes]
        best = int(np.argmin(faults))
        taken.append(boxes[best])
        ax.annotate(
            str(id),
            tuple(point),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center",
            size="small",
            weight="bold",
            color="black",
            path_effects=[patheffects.withStroke(linewidth=2, foreground="white")],
        )


def coloured(picture: np.ndarray, inks: Mapping[int, str], greys: np.ndarray | None = None) -> np.ndarray:
    """A picture of IDs as RGB bytes. Over greys, holes are translucent within a solid edge."""
    image = np.full((*picture.shape, 3), _WHITE, np.uint8)
    holes, around = picture > 0, np.pad(picture, 1, "edge")
    sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    own, neighbours = picture[holes], np.array([side[holes] for side in sides])
    opacity = np.ones((len(own), 1))
    if greys is not None:
        image[:] = greys[..., None]
        opacity[(neighbours == own).all(axis=0)] = OPACITY_OVER_EUV

    ids, places = np.unique(own, return_inverse=True)
    colours = _WHITE * np.reshape([to_rgb(inks[id]) for id in ids], (-1, 3))[places]
    colours[(neighbours > own).any(axis=0)] = _BORDER_GREY  # Where two holes touch, on one side only.
    image[holes] = np.rint(opacity * colours + (1 - opacity) * image[holes])

    rows, columns = np.nonzero(picture == UNOBSERVED)
    image[rows, columns] = np.where((rows + columns) % _HATCH_PIXELS, _UNSEEN_GREY, _HATCH_GREY)[:, None]
    return image
