"""What the holes page says at its top."""

import re
from pathlib import PureWindowsPath

import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.layout.lineage import Lineage
from keeptrack.report.holes.layout.window import Window
from keeptrack.report.holes.page.viewpoints import view_in_words

_NAMED_FILES = 3
_BETWEEN_VIEWS = re.compile(r" and (?=/|[A-Za-z]:\\)")  # A map may be made of several spacecraft's files.


def facts_of(catalogue: Catalogue, lineage: Lineage, views: pd.DataFrame) -> dict[str, str]:
    ends = [f"{pd.Timestamp(time):%Y-%m-%d %H:%M}" for time in catalogue.times[[0, -1]]]
    facts = {
        "Maps": f"{len(catalogue):,}, of {len(catalogue.layout.lon)} × {len(catalogue.layout.lat)} pixels",
        "Time (UTC)": " to ".join(ends[: len(catalogue)]),
        "View": view_in_words(views),
        "Holes": f"{lineage.hole_count:,}",
        "Splits": _count(catalogue.events, "split"),
        "Merges": _count(catalogue.events, "merge"),
        "Method": catalogue.method,
        "Input": _file_names(catalogue.frames["input"]),
        "Magnetograms": _file_names(catalogue.frames["magnetogram"]),
    }
    return {name: fact for name, fact in facts.items() if fact}


def thinning_of(window: Window, lineage: Lineage, maps: int, points: int) -> list[str]:
    """A sentence for each way in which a page of so many maps and points leaves something out."""
    all_maps, all_holes = len(window.catalogue), lineage.hole_count
    rows, columns = window.shape
    notes = []
    if maps < all_maps:
        notes.append(f"The slider shows {maps:,} of the {all_maps:,} maps, evenly spread.")
    if window.coarser_than_grid:
        notes.append(
            f"Maps are drawn at {columns} × {rows} pixels, so the smallest holes may not show on them."
        )
    if len(lineage.tracks) < all_holes:
        notes.append(
            f"The charts and the table show the {len(lineage.tracks):,} largest and longest-lived of the "
            f"{all_holes:,} holes."
        )
    if points < len(lineage.sightings):
        notes.append(f"The time plots show {points:,} of {len(lineage.sightings):,} sightings.")
    if lineage.bridged_maps == 1:
        notes.append("The charts bridge absences of one map.")
    elif lineage.bridged_maps:
        notes.append(f"The charts bridge absences of up to {lineage.bridged_maps:,} maps.")
    return notes


def _count(events: pd.DataFrame, kind: str) -> str:
    provisional = events.loc[events["kind"] == kind, "provisional"]
    settled = f"{(~provisional).sum():,}"
    if provisional.any():
        return f"{settled}, and {provisional.sum():,} provisional"
    return settled


def _file_names(paths: pd.Series) -> str:
    """Never the folders, because the page is passed on. Windows paths split at both kinds of slash."""
    files = (file for joined in paths.dropna().unique() for file in _BETWEEN_VIEWS.split(joined))
    names = [PureWindowsPath(file).name for file in files]
    if len(names) > _NAMED_FILES:
        return f"{len(names):,} files, {names[0]} to {names[-1]}"
    return ", ".join(names)
