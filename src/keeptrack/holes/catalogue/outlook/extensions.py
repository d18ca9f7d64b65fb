"""The low parts of holes that reach a pole.

A cap is always on the central meridian, and pulls the centroid of its hole towards the pole. What passes
Earth is the part at low latitudes, and one cap may have several.
"""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import batches
from keeptrack.holes.catalogue.tables.sightings import SIGHTING, Survey, with_views
from keeptrack.holes.catalogue.tables.totals import row_heights
from keeptrack.holes.regions.priors import EXTENSION_LAT_DEG

APART_DEG = 45.0
"""Low parts with this much longitude between them are different extensions."""

_LEAST_AREA_SR = 0.01  # Less is only the ragged edge of a wide cap.


def extensions_of(survey: Survey) -> pd.DataFrame:
    """For each extension in the maps of `coverage`: its hole's sighting moved onto it, with `own_area_sr`."""
    sightings = survey.sightings
    is_extended = sightings["polar"] & (sightings["hole_class"] == "extension")
    holes = sightings[is_extended & sightings["day"].isin(survey.coverage.days)]
    frames = holes["frame"].unique()
    if len(frames) == 0:
        return holes.assign(own_area_sr=0.0)
    parts = pd.concat(_measured(_low_runs(survey, holes, some)) for some in batches(frames))
    parts = parts[parts["own_area_sr"] >= _LEAST_AREA_SR]
    moved = parts.merge(holes.drop(columns=parts.columns.difference(SIGHTING), errors="ignore"), on=SIGHTING)
    return with_views(moved, survey.maps, survey.coverage)


def _low_runs(survey: Survey, holes: pd.DataFrame, frames: np.ndarray) -> pd.DataFrame:
    """These holes' runs at low latitudes in some frames. One is `cut` if it ends at an unobserved pixel."""
    grid, shapes = survey.maps.layout.grid, survey.maps.shapes_of(frames, survey.owners)
    regions = shapes.table
    is_wanted = pd.MultiIndex.from_frame(pd.DataFrame(regions)).isin(
        pd.MultiIndex.from_frame(holes[SIGHTING])
    )
    region = np.arange(len(regions)).repeat(np.diff(shapes.run_starts))
    is_low = row_heights(grid, -EXTENSION_LAT_DEG, EXTENSION_LAT_DEG) > 0
    chosen = is_wanted[region] & is_low[shapes.runs[:, 0]]
    (row, start, stop), owners = shapes.runs[chosen].T, regions[region[chosen]]

    place = np.searchsorted(survey.coverage.days, shapes.days[np.searchsorted(frames, owners["frame"])])
    neighbours = np.array([start - 1, stop]) % len(grid.lon)
    east, west = grid.lon_edges[start], grid.lon_edges[stop]
    columns = {
        "frame": owners["frame"],
        "id": owners["id"],
        "lat": grid.lat[row],
        "east": east,
        "west": west,
        "own_area_sr": row_heights(grid)[row] * np.radians(west - east),
        "cut": ~survey.coverage.observed(place, row, neighbours).all(axis=0),
    }
    return pd.DataFrame(columns).sort_values([*SIGHTING, "east"], ignore_index=True)


def _measured(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each extension, from the runs of each sighting in order of longitude."""
    sighting = runs.groupby(SIGHTING).ngroup()
    wests = runs["west"].groupby(sighting)
    reach = wests.cummax().groupby(sighting).shift().fillna(wests.transform("max") - 360)
    number = (runs["east"] - reach > APART_DEG).groupby(sighting).cumsum()
    # The runs before the first gap carry on from the last extension, across the seam.
    last_number = number.groupby(sighting).transform("max")
    is_past_seam = (number == 0) & (last_number > 0)
    east, west = runs["east"] + 360 * is_past_seam, runs["west"] + 360 * is_past_seam

    area = runs["own_area_sr"]
    runs = runs.assign(east=east, west=west, lat=area * runs["lat"], lon=area * (east + west) / 2)
    groups = runs.groupby([*SIGHTING, number.mask(is_past_seam, last_number)])
    sums = groups[["own_area_sr", "lat", "lon"]].sum()
    lat, lon = sums["lat"] / sums["own_area_sr"], sums["lon"] / sums["own_area_sr"]
    edges = {"east_deg": lon - groups["east"].min(), "west_deg": groups["west"].max() - lon}
    return sums.assign(lat=lat, lon=lon % 360, cut=groups["cut"].any(), **edges).reset_index(SIGHTING)
