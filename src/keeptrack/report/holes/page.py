"""The HTML report of a catalogue of coronal holes."""

import re
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from keeptrack._util.files import PathLike, check_destination
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.colours import hole_colours
from keeptrack.report.holes.film import film_of, milliseconds
from keeptrack.report.holes.lineage import Lineage, lineage_of
from keeptrack.report.holes.maps import EUV_MAX_HOURS, Backdrop, Window
from keeptrack.report.page import rounded, write_page

MAX_POINTS = 20_000

_NAMED_FILES = 3
_BETWEEN_VIEWS = re.compile(r" and (?=/|[A-Za-z]:\\)")  # A map may be made of several spacecraft's files.
_TRACK_COLUMNS = """id first_seen last_seen duration_days n_frames lat lon max_area_sr polarity rate_deg_day
    origin fate next_crossing row colour"""
_POINT_COLUMNS = "id spell time area_sr lat lat_min lat_max net_flux_mx partial visible_fraction"


def write_holes_report(
    catalogue: Catalogue,
    path: PathLike,
    *,
    euv: Any = None,
    title: str = "Coronal holes",
    overwrite: bool = False,
) -> None:
    """Write one page with the maps through time, the lineage, time plots and the table of tracks.

    `euv` is brightness to show beneath the holes: anything that `read_maps` takes. A long catalogue is
    thinned, and the page says how; `catalogue.during(start, end)` shows a part in full.
    """
    check_destination(path, overwrite)
    window = Window(catalogue)
    backdrop = None if euv is None else Backdrop(euv, window)
    film, lineage = film_of(window, backdrop), lineage_of(catalogue)
    points = _points(catalogue, lineage)
    tracks = lineage.tracks.assign(colour=lineage.tracks.index.map(hole_colours(catalogue))).reset_index()
    data = {
        **film,
        "extent": window.extent,
        "shape": (len(window.layout.lat), len(window.layout.lon)),
        "total": len(catalogue),
        "span": milliseconds(catalogue.times[[0, -1]]),
        "margin": lineage.margin / np.timedelta64(1, "ms"),
        "sharesRows": lineage.shares_rows,
        "tracks": _columns(tracks[_TRACK_COLUMNS.split()]),
        "points": _columns(points[_POINT_COLUMNS.split()]),
        "hidden": _columns(lineage.hidden),
        "events": _columns(lineage.events.fillna({"other_id": 0})),
    }
    write_page(
        "holes.html",
        data,
        path,
        overwrite,
        title,
        facts=_facts(catalogue),
        thinning=_thinning(window, lineage, len(film["maps"]), len(points)),
        lacking_euv=sum(map["image"] < 0 for map in film["maps"]) if backdrop else 0,
        euv_max_hours=EUV_MAX_HOURS,
        map_count=len(film["maps"]),
        has_euv=backdrop is not None,
        has_holes=len(tracks) > 0,
        has_flux=points["net_flux_mx"].notna().any(),
    )


def _points(catalogue: Catalogue, lineage: Lineage) -> pd.DataFrame:
    """The sightings to plot: the ends of every spell, and evenly spread ones between."""
    sightings = lineage.sightings
    spell, stride = sightings["spell"].to_numpy(), len(sightings) // MAX_POINTS + 1
    ends = (np.diff(spell, prepend=0) != 0) | (np.diff(spell, append=0) != 0)
    points = sightings[ends | (np.arange(len(spell)) % stride == 0)]
    reach = catalogue.regions.groupby(["id", "frame"]).agg({"lat_min": "min", "lat_max": "max"})
    points = points.join(reach, on=["id", "frame"])
    return points.assign(partial=points["cut"] | (points["visible_fraction"] < 1))


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    def plain(column: pd.Series) -> Any:
        if column.dtype.kind == "M":
            return milliseconds(column)
        return rounded(column.to_numpy()) if column.dtype.kind == "f" else column.tolist()

    return {name: plain(table[name]) for name in table}


def _facts(catalogue: Catalogue) -> dict[str, str]:
    first, last = (f"{pd.Timestamp(time):%Y-%m-%d %H:%M}" for time in catalogue.times[[0, -1]])
    events, layout = catalogue.events, catalogue.layout

    def count(kind: str) -> str:
        provisional = events.loc[events["kind"] == kind, "provisional"]
        return f"{(~provisional).sum():,}" + f", and {provisional.sum():,} provisional" * bool(
            provisional.any()
        )

    facts = {
        "Maps": f"{len(catalogue):,}, of {len(layout.lon)} × {len(layout.lat)} pixels",
        "Time (UTC)": first if len(catalogue) == 1 else f"{first} to {last}",
        "Holes": f"{len(catalogue.tracks):,}",
        "Splits": count("split"),
        "Merges": count("merge"),
        "Method": catalogue.method,
        "Input": _file_names(catalogue.frames["input"]),
        "Magnetograms": _file_names(catalogue.frames["magnetogram"]),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _file_names(paths: pd.Series) -> str:
    """Never the folders, because the page is passed on. Windows paths split at both kinds of slash."""
    files = (file for joined in paths.dropna().unique() for file in _BETWEEN_VIEWS.split(joined))
    names = [PureWindowsPath(file).name for file in files]
    if len(names) > _NAMED_FILES:
        return f"{len(names):,} files, {names[0]} to {names[-1]}"
    return ", ".join(names)


def _thinning(window: Window, lineage: Lineage, maps: int, points: int) -> list[str]:
    catalogue, layout, bridged = window.catalogue, window.layout, lineage.bridged_maps
    holes, drawn, sightings = len(catalogue.tracks), len(lineage.tracks), len(lineage.sightings)
    notes = {
        f"The slider shows {maps:,} of the {len(catalogue):,} maps, evenly spread.": maps < len(catalogue),
        f"Maps are drawn at {len(layout.lon)} × {len(layout.lat)} pixels, so the smallest holes may not show "
        "on them.": window.coarser_than_grid,
        f"The charts and the table show the {drawn:,} largest and longest-lived of the {holes:,} "
        "holes.": drawn < holes,
        f"The time plots show {points:,} of {sightings:,} sightings.": points < sightings,
        f"The charts bridge absences of up to {bridged:,} map{'s' * (bridged > 1)}.": bridged > 0,
    }
    return [note for note, applies in notes.items() if applies]
