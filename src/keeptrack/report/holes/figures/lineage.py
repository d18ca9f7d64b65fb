"""The lineage chart."""

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.figures import drawing
from keeptrack.report.holes.layout.lineage import Lineage, lineage_of
from keeptrack.report.holes.layout.window import check_has_maps

_CROWD = 120  # Beyond so many holes there is no room for IDs and markers.
_MARKER_POINTS = 4.5
_MARKERS = {"birth": "o", "death": "X", "split": "^", "merge": "D"}


def plot_lineage(catalogue: Catalogue, ax: Axes | None = None) -> Axes:
    """Draw each hole as a bar through time, dotted while out of view, with its splits and merges.

    Parameters
    ----------
    catalogue
        What to draw.
    ax
        Where to draw. By default a new figure.
    """
    check_has_maps(catalogue)
    lineage = lineage_of(catalogue)
    row_count = max(lineage.tracks["row"].nunique(), 1)
    ax = ax or drawing.new_figure(8, np.clip(1.5 + 0.18 * row_count, 2.5, 10)).add_subplot()
    ax.xaxis_date()
    row_points = ax.bbox.height * drawing.POINTS_PER_INCH / ax.figure.dpi / row_count
    _draw_bars(ax, lineage, drawing.inks_of(catalogue), row_points)
    _draw_events(ax, lineage)
    _name_rows(ax, lineage, row_points)

    first = dates.date2num(catalogue.times[0] - lineage.margin)
    last = dates.date2num(catalogue.times[-1] + lineage.margin)
    ax.set(xlim=(first - 0.03 * (last - first), last + 0.01 * (last - first)), xlabel="Time (UTC)")
    ax.set(ylim=(row_count - 0.3, -0.7), ylabel=_row_title(lineage))
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    return ax


def _draw_bars(ax: Axes, lineage: Lineage, inks: dict[int, str], row_points: float) -> None:
    tracks, hidden, spells, margin = lineage.tracks, lineage.hidden, lineage.spells, lineage.margin
    lives = pd.DataFrame({"id": tracks.index, "start": tracks["first_seen"], "end": tracks["last_seen"]})
    hidden = hidden.assign(start=hidden["start"] - margin)
    spells = spells.assign(start=spells["start"] - margin, end=spells["end"] + margin)

    def draw(stretches: pd.DataFrame, width: float, dotted: bool = False) -> None:
        rows = tracks["row"][stretches["id"]]
        ends = dates.date2num(stretches["start"]), dates.date2num(stretches["end"])
        lines = ax.hlines(rows, *ends, linewidth=width, colors=[inks[id] for id in stretches["id"]])
        if dotted and len(stretches):  # Matplotlib cannot fill the gaps of no lines.
            lines.set(linestyle=":", gapcolor=ax.get_facecolor())

    draw(lives, 0.6)
    draw(hidden, 1.2, dotted=True)
    draw(spells, np.clip(0.55 * row_points, 0.5, 7))


def _draw_events(ax: Axes, lineage: Lineage) -> None:
    """Joins, the legend, and a marker on the row of each hole that appears or vanishes."""
    rows, events, ink = lineage.tracks["row"], lineage.events, ax.xaxis.label.get_color()
    joins = events.dropna(subset="other_id")
    lifted_pen = np.full(len(joins), np.nan)
    x = np.column_stack([dates.date2num(joins["time"]), dates.date2num(joins["other_time"]), lifted_pen])
    y = np.column_stack([rows[joins["id"]], rows[joins["other_id"]], lifted_pen])
    (lines,) = ax.plot(x.ravel(), y.ravel(), ".-", color=ink, linewidth=0.8, markersize=3)
    if len(rows) > _CROWD:
        lines.set(linewidth=0.3, marker="")
        events = events[:0]

    key = []
    if len(lineage.hidden):
        key.append(Line2D([], [], color=ink, linestyle=":", label="out of view"))
    for kind, marker in _MARKERS.items():
        some = events[events["kind"] == kind]
        # A hole's first marker stands before its bar and its last after it, so neither hides the other.
        side = -1 if kind in ("birth", "split") else 1
        beside = offset_copy(ax.transData, ax.figure.figure, side * _MARKER_POINTS / 2, units="points")
        for provisional, group in some.groupby("provisional"):
            times = dates.date2num(group["other_time"].fillna(group["time"]))
            own_rows = rows[group["other_id"].fillna(group["id"])]
            face = ax.get_facecolor() if provisional else ink
            ax.plot(times, own_rows, marker, c=ink, mfc=face, ms=_MARKER_POINTS, mew=0.6, transform=beside)
        if len(some):
            key.append(Line2D([], [], marker=marker, color=ink, linestyle="", ms=_MARKER_POINTS, label=kind))
    if key:
        ax.legend(
            handles=key,
            ncols=len(key),
            loc="lower right",
            bbox_to_anchor=(1, 1),
            borderaxespad=0,
            columnspacing=1,
            frameon=False,
            fontsize="small",
        )


def _name_rows(ax: Axes, lineage: Lineage, row_points: float) -> None:
    tracks = lineage.tracks
    if not lineage.shares_rows:
        ax.set_yticks(tracks["row"], tracks.index, fontsize=np.clip(row_points, 5, 8.5))
        return
    ax.set_yticks([])
    if len(tracks) <= _CROWD:
        for id, track in tracks.iterrows():
            start = dates.date2num(track["first_seen"] - lineage.margin)
            ax.text(start, track["row"], f"{id}  ", ha="right", va="center", size="x-small")


def _row_title(lineage: Lineage) -> str:
    if len(lineage.tracks) < lineage.hole_count:
        return f"The {len(lineage.tracks):,} largest of {lineage.hole_count:,} holes"
    if lineage.shares_rows:
        return "Holes, sharing rows"
    return "ID"
