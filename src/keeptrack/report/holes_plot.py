"""Coronal holes in Matplotlib, for papers and notebooks."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import dates, patheffects, ticker
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from keeptrack.holes.catalogue.moments import as_time
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.colours import hole_colours
from keeptrack.report.holes.lineage import Lineage, lineage_of
from keeptrack.report.holes.maps import UNOBSERVED, Backdrop, Window, check_has_maps
from keeptrack.report.palette import HOLE_PALETTE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPACITY_OVER_EUV = 0.35

_MAX_NAMED = 120
_MARKERS = {"birth": "o", "death": "X", "split": "^", "merge": "D"}


def plot_map(catalogue: Catalogue, time: Any = None, ax: "Axes | None" = None, euv: Any = None) -> "Axes":
    """Draw one map: each hole in its colour and with its ID, and the unobserved part hatched.

    Args:
        catalogue: What to draw.
        time: The map nearest to this is drawn. By default the last.
        ax: Where to draw. By default a new figure.
        euv: Brightness to show beneath the holes: anything that `read_maps` takes.
    """
    window, times = Window(catalogue), catalogue.times
    index = len(times) - 1 if time is None else int(np.abs(times - as_time(time)).argmin())
    backdrop = None if euv is None else Backdrop(euv, window)
    return draw_map(ax or _new_axes(8, 4.5), window, index, backdrop)


def draw_map(ax: "Axes", window: Window, index: int, backdrop: Backdrop | None) -> "Axes":
    """Like `plot_map`, for those who draw many maps of one window."""
    picture, greys = window.picture(index), None
    title = f"{pd.Timestamp(window.catalogue.times[index]):%Y-%m-%d %H:%M} UTC"
    if backdrop and backdrop.image_of_map[index] >= 0:
        greys = backdrop.greys(backdrop.image_of_map[index])
    elif backdrop:
        title += " (no EUV image)"
    ax.imshow(_coloured(picture, hole_colours(window.catalogue), greys), extent=window.extent, origin="upper")

    style: dict[str, Any] = {"ha": "center", "va": "center", "size": "small", "weight": "bold", "color": "k"}
    style["path_effects"] = [patheffects.withStroke(linewidth=2, foreground="white")]
    _, _, south, north = window.extent
    for id, lon, lat, fits in window.labels(picture):
        lift = 0 if fits else -9 if lat > north - 0.1 * (north - south) else 8
        ax.annotate(str(id), (lon, lat), (0, lift), textcoords="offset points", **style)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 3, 6, 10]))
    ax.xaxis.set_major_formatter(lambda lon, _: f"{lon - 360 if lon > 360 else lon:zg}")
    ax.set(xlabel="Carrington longitude (°)", ylabel="Latitude (°)", title=title)
    return ax


def plot_lineage(catalogue: Catalogue, ax: "Axes | None" = None) -> "Axes":
    """Draw each hole as a bar through time, dotted while out of view, with its splits and merges."""
    check_has_maps(catalogue)
    lineage, colours = lineage_of(catalogue), hole_colours(catalogue)
    tracks, margin, rows = lineage.tracks, lineage.margin, lineage.tracks["row"]
    row_count = rows.nunique()
    ax = ax or _new_axes(8, np.clip(1.5 + 0.18 * row_count, 2.5, 10))
    ax.xaxis_date()

    def stretches(ids: Any, starts: pd.Series, ends: pd.Series, height: float, **style: Any) -> None:
        style = {"color": [HOLE_PALETTE[colours[id]] for id in ids]} | style
        ax.hlines(rows[ids], dates.date2num(starts), dates.date2num(ends), linewidth=height, **style)

    hidden, spells = lineage.hidden, lineage.spells
    row_points = ax.bbox.height * 72 / ax.figure.dpi / max(row_count, 1)
    thickness = np.clip(0.55 * row_points, 0.5, 7)
    stretches(tracks.index, tracks["first_seen"], tracks["last_seen"], 0.6)
    stretches(hidden["id"], hidden["start"] - margin, hidden["end"], 1.5, color=ax.get_facecolor())
    stretches(hidden["id"], hidden["start"] - margin, hidden["end"], 1.2, linestyle=":")
    stretches(spells["id"], spells["start"] - margin, spells["end"] + margin, thickness)
    _draw_events(ax, lineage)

    if not lineage.shares_rows:
        ax.set_yticks(rows, tracks.index, fontsize=np.clip(row_points, 5, 8.5))
    else:
        ax.set_yticks([])
        for id, track in tracks.iterrows() if len(tracks) <= _MAX_NAMED else ():
            start = dates.date2num(track["first_seen"] - margin)
            ax.text(start, track["row"], f"{id} ", ha="right", va="center", size="x-small")
    first, last = dates.date2num(catalogue.times[[0, -1]] + np.array([-margin, margin]))
    ax.set(xlim=(first - 0.03 * (last - first), last + 0.01 * (last - first)), xlabel="Time (UTC)")
    ax.set(ylim=(max(row_count, 1) - 0.3, -0.7), ylabel=_row_title(lineage, len(catalogue.tracks)))
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    return ax


def _row_title(lineage: Lineage, total: int) -> str:
    if len(lineage.tracks) < total:
        return f"The {len(lineage.tracks):,} largest of {total:,} holes"
    return "Holes, sharing rows" if lineage.shares_rows else "ID"


def _draw_events(ax: "Axes", lineage: Lineage) -> None:
    """Joins, markers and the legend. A crowded chart has no room for markers."""
    rows, events, ink = lineage.tracks["row"], lineage.events, ax.xaxis.label.get_color()
    joins, crowded = events.dropna(subset="other_id"), len(rows) > _MAX_NAMED
    lifted = np.full(len(joins), np.nan)
    x = np.column_stack([dates.date2num(joins["time"]), dates.date2num(joins["other_time"]), lifted])
    y = np.column_stack([rows[joins["id"]], rows[joins["other_id"]], lifted])
    ax.plot(x.ravel(), y.ravel(), color=ink, linewidth=0.3 if crowded else 0.8)

    key = [Line2D([], [], color=ink, linestyle=":", label="out of view")] if len(lineage.hidden) else []
    for kind, marker in () if crowded else _MARKERS.items():
        some = events[events["kind"] == kind]
        style: dict[str, Any] = {"marker": marker, "color": ink, "linestyle": "", "markersize": 4.5}
        for provisional, group in some.groupby("provisional"):
            face = ax.get_facecolor() if provisional else ink
            ax.plot(dates.date2num(group["time"]), rows[group["id"]], mfc=face, mew=0.6, **style)
        key += [Line2D([], [], label=kind, mew=0.6, **style)] if len(some) else []
    if key:
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
        ax.legend(handles=key, ncols=len(key), frameon=False, fontsize="small", columnspacing=1, **place)


def _coloured(picture: np.ndarray, colours: dict[int, int], greys: np.ndarray | None) -> np.ndarray:
    """RGB bytes. Over an image, holes are translucent within a solid edge."""
    image = np.repeat((np.full(picture.shape, 255, np.uint8) if greys is None else greys)[..., None], 3, 2)
    rows, columns = np.nonzero(picture == UNOBSERVED)
    image[rows, columns] = np.where((rows + columns) % 8, 225, 195)[:, None]

    holes, around = picture > 0, np.pad(picture, 1, "edge")
    sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    edge = np.any([side[holes] != picture[holes] for side in sides], axis=0)
    opacity = np.where(edge | (greys is None), 1, OPACITY_OVER_EUV)[:, None]
    ids, places = np.unique(picture[holes], return_inverse=True)
    inks = 255 * np.reshape([to_rgb(HOLE_PALETTE[colours[id]]) for id in ids], (-1, 3))
    image[holes] = np.rint(opacity * inks[places] + (1 - opacity) * image[holes])
    return image


def _new_axes(width: float, height: float) -> "Axes":
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(width, height), layout="constrained")[1]
