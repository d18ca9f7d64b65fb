"""One map of a catalogue, in Carrington longitude and latitude."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from keeptrack.holes.catalogue.moments import Moment, as_time
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.readers.inputs import Maps
from keeptrack.report.holes.figures import drawing
from keeptrack.report.holes.layout.backdrop import Backdrop, backdrop_of
from keeptrack.report.holes.layout.labels import labels_of
from keeptrack.report.holes.layout.window import Window


def plot_map(
    catalogue: Catalogue, time: Moment | None = None, ax: Axes | None = None, euv: "Maps | None" = None
) -> Axes:
    """Draw one map: each hole in its colour and with its ID, and the unobserved part hatched.

    Parameters
    ----------
    catalogue
        What to draw.
    time
        The map nearest to this is drawn. By default the last.
    ax
        Where to draw. By default a new figure.
    euv
        Brightness to show beneath the holes: anything that `read_maps` takes.
    """
    window = Window(catalogue)
    index = len(catalogue) - 1
    if time is not None:
        index = int(np.abs(catalogue.times - as_time(time)).argmin())
    backdrop = backdrop_of(euv, window)
    ax = ax or drawing.new_figure(8, 4.5).add_subplot()
    draw_map(ax, window, index, backdrop)
    return ax


def draw_map(ax: Axes, window: Window, index: int, backdrop: Backdrop | None) -> None:
    """Like `plot_map`, for those who draw many maps of one window."""
    title = f"{drawing.minute_of(window.catalogue.times[index])} UTC"
    greys = None
    if backdrop and backdrop.image_of_map[index] >= 0:
        greys = backdrop.greys(backdrop.image_of_map[index])
    elif backdrop:
        title += " (no EUV image)"

    strips = window.strips(np.array([index]))
    image = drawing.coloured(strips.painted()[0], drawing.inks_of(window.catalogue), greys)
    ax.imshow(image, extent=window.extent, origin="upper")
    labels = labels_of(strips)
    drawing.write_ids(ax, labels, window.layout.lon[labels["column"]], window.layout.lat[labels["row"]])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 3, 6, 10]))
    ax.xaxis.set_major_formatter(_longitude_tick)
    ax.set(xlabel="Carrington longitude (°)", ylabel="Latitude (°)", title=title)


def _longitude_tick(lon: float, _: float) -> str:
    if lon > 360:
        lon -= 360
    return f"{lon:zg}"
