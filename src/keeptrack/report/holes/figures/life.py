"""One hole's life: its outlines, area, flux and position."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.sphere.projection import cosine_between
from keeptrack.holes.sphere.regrid import cells_under
from keeptrack.report.holes.figures import drawing
from keeptrack.report.holes.layout.sightings import is_partial
from keeptrack.report.holes.layout.strips import UNOBSERVED
from keeptrack.report.holes.layout.window import Window

_PORTRAITS = 6
_PORTRAIT_PIXELS = 300
_SURROUNDINGS = 1.25  # A portrait's reach over the hole's.
_LEAST_REACH_DEG = 12
_GRID_DEG = 15
_FEW_AND_MANY, _MARKER_POINTS = (100, 600), (4, 1.5)  # Markers shrink as sightings grow in number.
_LEAST_RANGE_DEG = 4  # So that a steady hole's jitter does not fill a plot.
_INK, _FILL, _OTHER_HOLES = "#1f4e79", "#9fc3e7", "#b9b2a5"


def plot_life(catalogue: Catalogue, id: int, figure: Figure | None = None) -> Figure:
    """Draw a hole's outline at up to six times, and its area, flux and position at every sighting.

    Parameters
    ----------
    catalogue
        Where the hole is. `catalogue.during(start, end)` shows a part of its life.
    id
        The hole.
    figure
        An empty figure to draw in. By default a new one.
    """
    history = catalogue.track(id).reset_index(drop=True)
    history["partial"] = is_partial(history)
    quantities = {"Area (sr)": history["area_sr"]}
    if history["net_flux_mx"].notna().any():
        quantities["Net flux\n(10²¹ Mx)"] = history["net_flux_mx"] / 1e21
    quantities["Latitude (°)"] = history["lat"]
    quantities["Carrington\nlongitude (°)"] = pd.Series(np.unwrap(history["lon"], period=360))

    figure = figure or drawing.new_figure(9, 2.6 + 1.4 * len(quantities))
    cells = figure.add_gridspec(2, 1, height_ratios=[1.1, len(quantities)])
    portrayed = _portrayed(history)
    portraits = cells[0].subgridspec(1, len(portrayed)).subplots(squeeze=False)[0]
    _draw_portraits(list(portraits), Window(catalogue), portrayed, id)

    plots = cells[1].subgridspec(len(quantities), 1).subplots(sharex=True, squeeze=False)[:, 0]
    for ax, (name, values) in zip(plots, quantities.items(), strict=True):
        _draw_series(ax, history, values)
        for time in portrayed["time"]:
            ax.axvline(time, color="0.85", linewidth=0.8, zorder=0)
        ax.set_ylabel(name)
    _finish_plots(list(plots), history)
    polarity = np.sign((history["polarity"] * history["area_sr"]).sum())
    figure.suptitle(f"Hole {id}" + {1: ", positive", -1: ", negative", 0: ""}[polarity])
    return figure


def _portrayed(history: pd.DataFrame) -> pd.DataFrame:
    """From each of a few equal shares, the one nearest to its middle. Whole ones come first."""
    places = (np.arange(len(history)) + 0.5) * min(_PORTRAITS, len(history)) / len(history)
    ranked = history.assign(share=places // 1, off_middle=abs(places % 1 - 0.5))
    ranked = ranked.sort_values(["partial", "off_middle"])
    return ranked.drop_duplicates("share").sort_index()


def _draw_portraits(axes: list[Axes], window: Window, sightings: pd.DataFrame, id: int) -> None:
    """Each as seen from far above its centroid, with north up, and all to one scale."""
    pictures = window.strips(sightings["frame"].to_numpy() - window.catalogue.span.start).painted()
    centres = sightings[["lat", "lon"]].to_numpy()
    reach_deg = _LEAST_REACH_DEG
    for picture, (lat, lon) in zip(pictures, centres, strict=True):
        rows, columns = np.nonzero(picture == id)
        cosine = cosine_between(lat, lon, window.layout.lat[rows], window.layout.lon[columns]).min(initial=1)
        reach_deg = max(reach_deg, _SURROUNDINGS * np.degrees(np.arccos(cosine)))

    inks = defaultdict(lambda: _OTHER_HOLES, {id: _FILL})
    for ax, picture, centre, time in zip(axes, pictures, centres, sightings["time"], strict=True):
        lat, lon, on_sun = _seen_from_above(centre[0], centre[1], min(reach_deg, 90))
        rows, columns = cells_under(window.layout, lat, lon)
        ids = np.where((rows < 0) | (columns < 0), UNOBSERVED, picture[rows, columns]) * on_sun
        ax.imshow(drawing.coloured(ids, inks), origin="lower")
        for angle in (lat, lon):
            waves = np.ma.masked_where(~on_sun, np.sin(np.pi * angle / _GRID_DEG))
            ax.contour(waves, [0], colors="0.5", linewidths=0.3)
        ax.contour(on_sun, [0.5], colors="0.5", linewidths=0.6)
        ax.contour(ids == id, [0.5], colors=_INK, linewidths=1)
        ax.set(xticks=[], yticks=[])
        ax.set_title(drawing.minute_of(time), size="small")
    axes[0].set_ylabel(f"Grid of {_GRID_DEG}°", size="small")


def _seen_from_above(lat0: float, lon0: float, reach_deg: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The latitude and longitude of each pixel of an orthographic view, and whether it is on the Sun."""
    steps = np.linspace(-1, 1, _PORTRAIT_PIXELS) * np.sin(np.radians(reach_deg))
    west, up = np.meshgrid(steps, steps)
    height_squared = 1 - west**2 - up**2
    height = np.sqrt(height_squared.clip(min=0))
    sin0, cos0 = np.sin(np.radians(lat0)), np.cos(np.radians(lat0))
    lat = np.degrees(np.arcsin((up * cos0 + height * sin0).clip(-1, 1)))
    lon = lon0 + np.degrees(np.arctan2(west, height * cos0 - up * sin0))
    return lat, lon, height_squared > 0


def _draw_series(ax: Axes, history: pd.DataFrame, values: pd.Series) -> None:
    """Lines join sightings in successive maps only."""
    times, partial = history["time"].to_numpy(), history["partial"].to_numpy()
    absences = np.flatnonzero(np.diff(history["frame"]) > 1) + 1
    ax.plot(
        np.insert(times, absences, times[absences]), np.insert(values, absences, np.nan), color=_INK, lw=0.7
    )
    size = np.interp(len(history), _FEW_AND_MANY, _MARKER_POINTS)
    for chosen, face in ((partial, "white"), (~partial, _INK)):
        ax.plot(times[chosen], values[chosen], "o", color=_INK, mfc=face, markersize=size, mew=size / 6)


def _finish_plots(plots: list[Axes], history: pd.DataFrame) -> None:
    area, *_, latitude, longitude = plots
    area.set_ylim(0, 1.1 * history["area_sr"].max())
    if history["partial"].any():
        label = "cut, or hidden towards the limb: only the visible part is measured"
        key = Line2D([], [], color=_INK, marker="o", mfc="white", linestyle="", markersize=4, label=label)
        area.legend(handles=[key], loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)
    for ax in (latitude, longitude):
        low, high = ax.get_ylim()
        spare = max(0, _LEAST_RANGE_DEG - (high - low)) / 2
        ax.set_ylim(low - spare, high + spare)
    longitude.yaxis.set_major_formatter(lambda lon, _: f"{lon % 360:g}")
    if len(history) == 1:
        longitude.set_xlim(history["time"].to_numpy() + np.array([-1, 1], "m8[D]"))
    longitude.xaxis.set_major_formatter(dates.ConciseDateFormatter(longitude.xaxis.get_major_locator()))
    longitude.set_xlabel("Time (UTC)")
