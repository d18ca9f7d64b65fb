"""A sweep in Matplotlib, for papers and notebooks."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.report.palette import PALETTE
from keeptrack.sweep import Sweep
from keeptrack.sweep.checks import short_names
from keeptrack.sweep.types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_sweep(sweep: Sweep, ax: "Axes | None" = None, beta: float | None = None) -> "Axes":
    """Draw the tracks, numbered at one parameter value and over its trajectory if the sweep has one.

    Parameters
    ----------
    sweep
        What to draw. Above three dimensions it is projected on its principal components.
    ax
        Where to draw. Flat axes show the two coordinates that spread the most. By default a new figure.
    beta
        The nearest parameter value to this is marked. By default the middle one.
    """
    names = axis_names(sweep)
    if ax is None:
        ax = _new_axes(len(names))
    if ax.name == "3d" and len(names) < 3:
        raise InputError("This sweep has fewer than three dimensions. Draw it on flat axes.")
    values = sweep.parameters
    points = drawn(sweep.view.project(sweep.centroids), values)
    kept = [0, 1, 2] if ax.name == "3d" else widest_plane(points)
    points = points[..., kept]
    index = (len(values) - 1) // 2
    if beta is not None:
        index = int(np.abs(values - beta).argmin())

    if sweep.view.paths is not None:
        path = drawn(sweep.view.paths, values)[index][:, kept]
        ax.plot(*path.T, color="0.6", linewidth=0.3, alpha=0.6)
    broken = np.insert(points, [step + 1 for step in sweep.breaks], np.nan, axis=0)
    for track, colour in enumerate(track_colours(sweep)):
        marked = points[index, track]
        ax.plot(*broken[:, track].T, color=colour, label=f"track {track}")
        ax.plot(*marked[:, None], "o", color=colour, markersize=5)
        place = dict(zip("xyz", marked, strict=False))  # Solid axes take one more coordinate.
        ax.text(**place, s=f" {track}", fontsize="small", verticalalignment="bottom")
    for axis, column in zip("xyz", kept, strict=False):
        ax.set(**{f"{axis}label": names[column].replace("$", r"\$")})
    labels = short_names(values)
    ax.set_title(f"β from {labels[0]} to {labels[-1]}, marked at {labels[index]}")
    return ax


def _new_axes(dimensions: int) -> "Axes":
    import matplotlib.pyplot as plt

    return plt.figure().add_subplot(projection="3d" if dimensions == 3 else None)


def track_colours(sweep: Sweep) -> list[str]:
    """A colour for each track. There are few, so each track takes the one whose nearest use is farthest."""
    places = sweep.view.project(sweep.centroids.mean(axis=0))
    nearest_use = np.full((len(places), len(PALETTE)), np.inf)
    colours = []
    for track, place in enumerate(places):
        choice = nearest_use[track].argmax()
        distances = np.linalg.norm(places - place, axis=1)
        nearest_use[:, choice] = np.minimum(nearest_use[:, choice], distances)
        colours.append(PALETTE[choice])
    return colours


def axis_names(sweep: Sweep) -> list[str]:
    """The names of the coordinates that `drawn` gives."""
    if sweep.view.projected:
        return sweep.view.names
    names = sweep.coordinate_names
    if len(names) == 1:
        return ["β", *names]
    return names


def widest_plane(points: Floats) -> list[int]:
    """The two axes over which (n, K, axes) points cover the most area."""
    centred = (points - points.mean(axis=(0, 1))).reshape(-1, points.shape[2])
    planes = [list(pair) for pair in combinations(range(points.shape[2]), 2)]
    return max(planes, key=lambda plane: np.linalg.svdvals(centred[:, plane]).prod())


def drawn(projected: Floats, parameters: Floats) -> Floats:
    """(n, points, 2 or 3) coordinates to draw at. A single coordinate is drawn against the parameter."""
    if projected.shape[2] > 1:
        return projected
    return np.concatenate(np.broadcast_arrays(parameters[:, None, None], projected), axis=2)
