"""The tables of regions and of history."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.tables.rates import RATE_COLUMNS, running_rates
from keeptrack.holes.catalogue.tables.sightings import (
    SIGHTING,
    Survey,
    stored_regions,
    survey_of,
)
from keeptrack.holes.records import Reason
from keeptrack.holes.sphere import sun

_FIRST_COLUMNS = ["region", "time", "id", "area_sr", "lat", "lon", "frame"]
_OF_SIGHTING = ["area_sr", "lat", "lon", "concentration", "lat_min", "lat_max", "cut", "polarity"]
_FLUXES = ["net_flux_mx", "unsigned_flux_mx", "north_flux_mx"]
_ERRORS = ["area_error_sr", "net_flux_error_mx", "unsigned_flux_error_mx"]
_MEANS_BY_AREA = ["field_fraction", "unipolarity", "mean_depth", "mean_brightness"]
_EXTREMES = {"visible_fraction": "min", "max_depth": "max", "min_brightness": "min"}
_LON_RANGE = ["lon_start", "lon_width_deg"]


class Described(NamedTuple):
    """What `regions` and `history` are both made from."""

    regions: pd.DataFrame
    """The stored rows, with the columns that a region takes from its sighting."""
    survey: Survey


def describe(maps: MapRange) -> Described:
    regions = stored_regions(maps)
    survey, sighting = survey_of(maps, regions), regions.groupby(SIGHTING).ngroup().to_numpy()
    with maps.reading() as database:
        is_stored = regions["frame"].isin(queries.frames_with_stored_rates(database, maps.span))
    is_stored |= regions["rate_deg_day"].notna()
    fitted = running_rates(survey)[sighting]
    regions[RATE_COLUMNS] = np.where(is_stored.to_numpy()[:, None], regions[RATE_COLUMNS], fitted)
    shared = {name: survey.sightings[name].array.take(sighting) for name in ("hole_class", "complex")}
    return Described(regions.drop(columns=["contact", "polar"]).assign(**shared), survey)


def regions_table(described: Described) -> pd.DataFrame:
    return _finished(described.regions, described.survey.maps)


def history_table(described: Described) -> pd.DataFrame:
    """What neither adds up nor has an extreme is that of the largest region."""
    regions, sightings = described.regions, described.survey.sightings
    groups = regions.groupby(SIGHTING)
    sighting = groups.ngroup()
    values, area = regions[_MEANS_BY_AREA], regions["area_sr"]
    known_area = values.notna().mul(area, axis=0).groupby(sighting).sum()
    parts = [
        sightings[_OF_SIGHTING],
        groups[_FLUXES + _ERRORS].sum(min_count=1),  # One threshold moves all edges, so errors add up.
        groups.agg(_EXTREMES),
        values.mul(area, axis=0).groupby(sighting).sum(min_count=1) / known_area,
        regions.loc[groups["lon_width_deg"].idxmax(), _LON_RANGE],
        groups.size().to_frame("n_regions"),
    ]
    together = {name: column.to_numpy() for part in parts for name, column in part.items()}
    history = regions.loc[groups["area_sr"].idxmax()].reset_index(drop=True).assign(**together)
    from_flux = history["net_flux_mx"].abs() / history["unsigned_flux_mx"]
    return _finished(
        history.assign(unipolarity=from_flux.fillna(history["unipolarity"])), described.survey.maps
    )


def _finished(table: pd.DataFrame, maps: MapRange) -> pd.DataFrame:
    """Add the columns that follow from others, and put all in order."""
    place = table["frame"].to_numpy() - maps.span.start
    field_sr = table["area_sr"] * table["field_fraction"].where(table["field_fraction"] > 0)
    derived = {
        "carrington_rotation": sun.carrington_rotation(maps.days)[place],
        "stonyhurst_lon": sun.signed_angle(table["lon"] - sun.earth_lon(maps.days)[place]),
        "area_km2": table["area_sr"] * sun.RADIUS_KM**2,
        "mean_field_g": table["net_flux_mx"] / (field_sr * (sun.RADIUS_KM * 1e5) ** 2),
    }
    reasons = pd.Categorical.from_codes(table["reason"], [reason.name.lower() for reason in Reason])
    order = list(dict.fromkeys([*_FIRST_COLUMNS, *derived, *table]))
    order.insert(order.index("lon_width_deg"), "lon_end")
    # An arc that stops at the seam ends at 360, not at 0.
    lon_end = 360 - (-(table["lon_start"] + table["lon_width_deg"]).round(9) % 360)
    return table.assign(time=maps.times[place], reason=reasons, lon_end=lon_end, **derived)[order]
