"""A sweep in Matplotlib, for papers and notebooks."""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.report.palette import colour_of
from keeptrack.sweep import Sweep
from keeptrack.sweep.types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_sweep(sweep: Sweep, ax: "Axes | None" = None, beta: float | None = None) -> "Axes":
    """Draw the tracks, numbered at one parameter value and over its trajectory if the sweep has one.

    Args:
        sweep: What to draw. Above three dimensions it is projected on its principal components.
        ax: Where to draw. Flat axes show the two coordinates that spread the most. By default a new figure.
        beta: The nearest parameter value to this is marked. By default the middle one.
    """
    names = axis_names(sweep)
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure().add_subplot(projection="3d" if len(names) == 3 else None)
    solid = ax.name == "3d"
    if solid and len(names) < 3:
        raise InputError("This sweep has fewer than three dimensions. Draw it on flat axes.")
    values = sweep.parameters
    points = drawn(sweep.view.project(sweep.centroids), values)
    kept = [0, 1, 2] if solid else widest_plane(points)
    points = points[..., kept]
    index = (len(values) - 1) // 2 if beta is None else np.abs(values - beta).argmin()

    if sweep.view.paths is not None:
        path = drawn(sweep.view.paths, values)[index][:, kept]
        ax.plot(*path.T, color="0.6", linewidth=0.3, alpha=0.6)
    broken = np.insert(points, [step + 1 for step in sweep.breaks], np.nan, axis=0)
    for track, marked in enumerate(points[index]):
        ax.plot(*broken[:, track].T, color=colour_of(track), label=f"track {track}")
        ax.plot(*marked[:, None], "o", color=colour_of(track), markersize=5)
        place_and_text: list[Any] = [*marked, f" {track}"]  # Solid axes take one more coordinate.
        ax.text(*place_and_text, fontsize="small", verticalalignment="bottom")
    ax.set(**{f"{axis}label": names[place] for axis, place in zip("xyz", kept, strict=False)})
    ax.set_title(f"β from {values[0]:g} to {values[-1]:g}, marked at {values[index]:g}")
    return ax


def axis_names(sweep: Sweep) -> list[str]:
    """The names of the coordinates that `drawn` gives."""
    names = sweep.view.names
    return ["β", *names] if len(names) == 1 else names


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
