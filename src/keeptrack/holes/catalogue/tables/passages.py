"""The table of passages: each hole once for each time that it crosses the disk, at its best view."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.coverage import stacked
from keeptrack.holes.catalogue.map_range import MapRange, batches
from keeptrack.holes.catalogue.tables.regions import describe, history_table
from keeptrack.holes.catalogue.tables.sightings import SIGHTING, Survey
from keeptrack.holes.regions.looks import view_deg
from keeptrack.holes.sphere import sun


def passages_table(survey: Survey) -> pd.DataFrame:
    maps, sightings = survey.maps, survey.sightings
    viewpoints, place = _viewpoints(maps), sightings["frame"].to_numpy() - maps.span.start
    views = sightings[SIGHTING].assign(
        turn=_turns(sightings, _observer_turns(maps, viewpoints)[place]),
        view_deg=view_deg(viewpoints[..., place], sightings["lat"].to_numpy(), sightings["lon"].to_numpy()),
    )
    best = views.loc[views.groupby(["id", "turn"])["view_deg"].idxmin()]
    best = best.assign(passage=best.groupby("id").cumcount() + 1)

    table = pd.concat(history_table(describe(piece)).merge(best, on=SIGHTING) for piece in maps.pieces())
    table = table.assign(whole=~table["cut"]).drop(columns="turn")
    return table.set_index(["id", "passage"]).sort_index().reset_index()


def _viewpoints(maps: MapRange) -> np.ndarray:
    """Of every map, as `Coverage` has them. A map of the whole Sun is judged from Earth."""
    by_batch = (
        maps.viewpoints(frames, maps.shapes_of(frames)) for frames in batches(np.array(maps.span, int))
    )
    viewpoints = stacked([own for batch in by_batch for own in batch])
    earth = [sun.earth_lat(maps.days), sun.earth_lon(maps.days)]
    viewpoints[0] = np.where(np.isnan(viewpoints[0]), earth, viewpoints[0])
    return viewpoints


def _observer_turns(maps: MapRange, viewpoints: np.ndarray) -> np.ndarray:
    """Each map's Carrington rotation as its observer counts it, or as Earth does if there are several."""
    is_alone = np.isnan(viewpoints[1:]).all(axis=(0, 1))
    behind_earth = sun.signed_angle(sun.earth_lon(maps.days) - viewpoints[0, 1]) * is_alone
    return sun.carrington_rotation(maps.days) + np.unwrap(behind_earth, period=360) / 360


def _turns(sightings: pd.DataFrame, observer_turns: np.ndarray) -> pd.Series:
    """A number for each sighting, which rises by one whenever its hole passes behind the Sun."""
    holes = sightings.groupby("id")
    lon = holes["lon"].transform(lambda own: np.unwrap(own, period=360))
    # A cap never passes behind, and its centroid follows the observer. So it has a passage for each rotation.
    lon = lon.mask(holes["polar"].transform("mean") > 0.5, 180.0)
    return np.floor(observer_turns + lon / 360 + 0.5)
