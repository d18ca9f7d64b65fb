"""The numbered holes on a SunPy map."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.moments import Moment
from keeptrack.holes.catalogue.rasters import runs_where
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.regions.tracing import rings_of
from keeptrack.report.holes.figures import drawing
from keeptrack.report.holes.layout.labels import labels_of
from keeptrack.report.holes.layout.strips import Strips
from keeptrack.report.holes.layout.window import Window

if TYPE_CHECKING:
    from sunpy.map import GenericMap


def plot_on_map(
    catalogue: Catalogue, sunpy_map: "GenericMap", time: Moment | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the holes' outlines and IDs on a SunPy map, leaving out what its observer cannot see.

    Parameters
    ----------
    catalogue
        Whose holes to draw.
    sunpy_map
        An image of the disk or of a part of it, from any observer, or a heliographic map. Its header is
        understood as the readers understand it, so that the outlines lie on the holes that were tracked.
    time
        The catalogue's map nearest to this is drawn, at its Carrington coordinates. By default the SunPy
        map's own time. It must lie within a day, or one step between maps, of the catalogue's.
    ax
        Axes made with `projection=sunpy_map`. By default a new figure. The SunPy map is drawn too, unless
        the axes already show an image.
    """
    from sunpy.map import GenericMap

    from keeptrack.holes.catalogue.sky import repaired

    if not isinstance(sunpy_map, GenericMap):
        raise InputError(
            f"plot_on_map draws on one SunPy map, not on a {type(sunpy_map).__name__}. "
            "Open the image with sunpy.map.Map(file)."
        )
    window, placed = Window(catalogue), repaired(sunpy_map)
    if time is None:
        time = placed.date.utc.isot
    index = int(np.searchsorted(catalogue.times, catalogue.labels(time=time)["time"].values))
    if ax is None:
        ax = drawing.new_figure(7, 6.5).add_subplot(projection=placed)
        placed.plot(axes=ax)
    elif not (ax.images or ax.collections):
        sunpy_map.plot(axes=ax)  # It has the axes' own header, so SunPy leaves its pixels where they are.

    x, y = _pixels(placed, *np.meshgrid(window.layout.lon, window.layout.lat))
    in_view = _between(x, ax.get_xlim()) & _between(y, ax.get_ylim())
    picture = window.strips(np.array([index])).painted()[0] * in_view
    ids = np.unique(picture[picture > 0]).tolist()
    if ids:
        _draw_outlines(ax, placed, catalogue, index, ids, leap=(np.nanmax(x) - np.nanmin(x)) / 2)
    labels = labels_of(Strips.of_picture(picture))
    # Foreshortening would crowd the IDs of a hole's small pieces together.
    labels = labels[~labels["id"].duplicated() | (labels["depth"] >= drawing.DEPTH_TO_FIT)]
    labelled = labels["row"], labels["column"]
    drawing.write_ids(ax, labels, x[labelled], y[labelled])
    ax.text(
        0.01,
        0.01,
        f"Holes of {drawing.minute_of(catalogue.times[index])} UTC",
        transform=ax.transAxes,
        va="bottom",
        size="x-small",
        color="black",
        bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1},
    )
    return ax


def _draw_outlines(
    ax: Axes, placed: "GenericMap", catalogue: Catalogue, index: int, ids: list[int], leap: float
) -> None:
    """A line for each hole. A step of over `leap` pixels goes round the back of a flat map: leave it out."""
    frame = catalogue.span[index]
    shapes = catalogue.shapes(frame, frame + 1)
    holes = [runs_where(shapes, shapes.table["id"] == id) for id in ids]
    outlines = [_in_one_line(rings_of(runs, catalogue.layout.grid)) for runs in holes]
    points = np.column_stack(_pixels(placed, *np.concatenate(outlines).T))
    lines = np.split(points, np.cumsum([len(outline) for outline in outlines]))

    inks = drawing.inks_of(catalogue)
    halo = [patheffects.withStroke(linewidth=2.2, foreground="white")]
    for id, line in zip(ids, lines, strict=False):
        leaps = np.flatnonzero(np.abs(np.diff(line[:, 0])) > leap) + 1
        x, y = np.insert(line, leaps, np.nan, axis=0).T
        ax.plot(x, y, color=inks[id], lw=1.3, label=str(id), path_effects=halo, scalex=False, scaley=False)


def _in_one_line(rings: list[np.ndarray]) -> np.ndarray:
    lifted_pen = np.full((1, 2), np.nan)
    return np.concatenate([lifted_pen, *(np.vstack([ring, lifted_pen]) for ring in rings)])


def _pixels(placed: "GenericMap", lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where Carrington coordinates lie among a map's pixels; NaN behind the limb."""
    from astropy import units
    from astropy.coordinates import SkyCoord
    from astropy.wcs.utils import wcs_to_celestial_frame
    from sunpy.coordinates import HeliographicCarrington, Helioprojective

    wcs = placed.wcs
    frame = wcs_to_celestial_frame(wcs)
    observer = getattr(frame, "observer", None)
    if observer is None:
        observer = placed.observer_coordinate
    # The time is the image's, so that holes turn with the Sun between their own map and the image.
    carrington = HeliographicCarrington(observer=observer, obstime=frame.obstime, rsun=frame.rsun)
    points = SkyCoord(lon * units.deg, lat * units.deg, frame.rsun, frame=carrington).transform_to(frame)
    x, y = wcs.world_to_pixel(points)
    if isinstance(frame, Helioprojective):
        hidden = ~points.is_visible()
        x[hidden] = y[hidden] = np.nan
    return x, y


def _between(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return (values >= min(limits)) & (values <= max(limits))
