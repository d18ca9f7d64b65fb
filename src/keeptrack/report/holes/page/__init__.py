"""The HTML report of a catalogue of coronal holes."""

from itertools import chain

import numpy as np
import pandas as pd

from keeptrack._util.files import PathLike, check_destination
from keeptrack.holes.catalogue.outlook import USUAL_DAYS
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.catalogue.wind.measured import Measured
from keeptrack.holes.readers.inputs import Maps
from keeptrack.report.holes.layout.backdrop import MAX_HOURS_APART, backdrop_of
from keeptrack.report.holes.layout.colours import hole_colours
from keeptrack.report.holes.layout.lineage import Lineage, lineage_of
from keeptrack.report.holes.layout.sightings import sightings_of
from keeptrack.report.holes.layout.sources import files_read, rereadable
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.holes.page.columns import columns_of, milliseconds
from keeptrack.report.holes.page.facts import facts_of, thinning_of
from keeptrack.report.holes.page.film import film_of
from keeptrack.report.holes.page.forecasts import passages_of, wind_of
from keeptrack.report.page import write_page

MAX_POINTS = 20_000

_TRACK_COLUMNS = """id name first_seen last_seen duration_days n_frames lat lon max_area_sr polarity
    rate_deg_day rate_error_deg_day origin fate provisional confirmed hole_class next_crossing row colour"""
_POINT_COLUMNS = "id spell time area_sr lat lat_min lat_max net_flux_mx partial visible_fraction"


def write_holes_report(
    catalogue: Catalogue,
    path: PathLike,
    *,
    euv: "Maps | None" = None,
    variable: str | None = None,
    wind: "Measured | None" = None,
    title: str = "Coronal holes",
    overwrite: bool = False,
) -> None:
    """Write one page with the maps through time, the wind forecast, the outlook, the lineage and the tracks.

    A long catalogue is thinned, and the page says how; `catalogue.during(start, end)` shows a part in full.

    Parameters
    ----------
    catalogue
        What to show.
    path
        The HTML file to write. It must be none of the files that are read.
    euv
        Brightness to show beneath the holes: anything that `read_maps` takes.
    variable
        Which variable of `euv`, if it holds several.
    wind
        Measured speeds of the solar wind, as `Catalogue.wind_forecast` takes them. Without them the forecast
        rests on the maps alone.
    title
        The page's heading.
    overwrite
        Whether an existing file may be replaced.
    """
    euv = rereadable(euv)
    wind_file = None if isinstance(wind, pd.Series) else wind
    check_destination(path, overwrite, chain([wind_file], files_read(catalogue.path, euv)))
    window = Window(catalogue)
    at_earth, outlook = wind_of(catalogue, wind), passages_of(catalogue)
    backdrop = backdrop_of(euv, window, variable)
    lineage = lineage_of(catalogue)
    film = film_of(window, backdrop)
    points = _points(catalogue, lineage)
    tracks = lineage.tracks.reset_index()
    # A hole that is too slight for the table of tracks may still have a passage or a stream.
    for table in (tracks, outlook, at_earth.streams):
        table["colour"] = table["id"].map(hole_colours(catalogue))
    data = {
        **film.data(),
        "extent": window.extent,
        "shape": window.shape,
        "total": len(catalogue),
        "span": milliseconds(catalogue.times[[0, -1]]),
        "margin": lineage.margin / np.timedelta64(1, "ms"),
        "sharesRows": lineage.shares_rows,
        "tracks": columns_of(tracks[_TRACK_COLUMNS.split()]),
        "points": columns_of(points[_POINT_COLUMNS.split()]),
        "hidden": columns_of(lineage.hidden),
        "events": columns_of(lineage.events),
        "outlook": columns_of(outlook),
        "forecast": columns_of(at_earth.forecast),
        "measured": columns_of(at_earth.measured),
        "streams": columns_of(at_earth.streams),
    }
    write_page(
        "holes/page.html",
        data,
        path,
        overwrite,
        title,
        facts=facts_of(catalogue, lineage, film.maps),
        wind=at_earth,
        thinning=thinning_of(window, lineage, len(film.maps), len(points)),
        map_count=len(film.maps),
        has_euv=backdrop is not None,
        lacking_euv=(film.maps["image"] < 0).sum(),
        euv_max_hours=MAX_HOURS_APART,
        has_holes=len(tracks) > 0,
        has_polarity=film.holes["polarity"].any(),
        has_flux=points["net_flux_mx"].notna().any(),
        last_time=f"{pd.Timestamp(catalogue.times[-1]):%Y-%m-%d %H:%M}",
        outlook_days=USUAL_DAYS,
        has_outlook=len(outlook) > 0,
    )


def _points(catalogue: Catalogue, lineage: Lineage) -> pd.DataFrame:
    """The sightings to plot: the ends of every spell, and evenly spread ones between."""
    spell = lineage.sightings.to_numpy()
    ends = (np.diff(spell, prepend=0) != 0) | (np.diff(spell, append=0) != 0)
    between = np.arange(len(spell)) % (len(spell) // MAX_POINTS + 1) == 0
    plotted = lineage.sightings[ends | between]
    points = sightings_of(catalogue).loc[plotted.index]
    return points.assign(spell=plotted, time=catalogue.times[points["map"]])
