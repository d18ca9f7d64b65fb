"""What the figures of holes share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.colours import hole_colours
from keeptrack.report.holes.strips import UNOBSERVED
from keeptrack.report.palette import HOLE_PALETTE

OPACITY_OVER_EUV = 0.35
DEPTH_TO_FIT = 9
"""The depth, in pixels of a window, of a hole that can be seen behind its ID."""

_WHITE, _UNSEEN_GREY, _HATCH_GREY, _BORDER_GREY = 255, 225, 195, 30
_HATCH_PIXELS = 8
_LIFT_POINTS = 9  # From a hole that is too small for its ID.
_TOP_SHARE = 0.9  # Above this height in the axes, such an ID goes below its hole.


def new_figure(width: float, height: float) -> Figure:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def minute_of(time: np.datetime64) -> str:
    return f"{pd.Timestamp(time):%Y-%m-%d %H:%M}"


def inks_of(catalogue: Catalogue) -> dict[int, str]:
    return {id: HOLE_PALETTE[place] for id, place in hole_colours(catalogue).items()}


def write_id(ax: Axes, id: int, x: float, y: float, depth: int) -> None:
    """Write an ID on its hole or, if it would hide the hole, next to it."""
    bottom, top = ax.get_ylim()
    if depth >= DEPTH_TO_FIT:
        lift = 0
    elif (y - bottom) / (top - bottom) > _TOP_SHARE:
        lift = -_LIFT_POINTS
    else:
        lift = _LIFT_POINTS
    ax.annotate(
        str(id),
        (x, y),
        (0, lift),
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
