"""The tables of maps, regions, history and events, from stored rows."""

from collections.abc import Callable
from enum import IntEnum
from typing import TypeAlias

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.arrays import signed_angle
from keeptrack.holes.catalogue.classes import HoleClass
from keeptrack.holes.catalogue.sightings import Groups
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.stretch import Stretch
from keeptrack.holes.records import UNDECIDED, Kind, Reason
from keeptrack.holes.sphere import sun

Columns: TypeAlias = dict[str, np.ndarray]

_FIRST_COLUMNS = ("region", "time", "id", "area_sr", "lat", "lon", "frame")
_SUMS = (
    *("net_flux_mx", "unsigned_flux_mx", "north_flux_mx"),
    # One threshold moves every edge at once, so these add up too.
    *("area_error_sr", "net_flux_error_mx", "unsigned_flux_error_mx"),
)
_MEANS_BY_AREA = ("field_fraction", "unipolarity", "mean_depth", "mean_brightness")
_EXTREMES = {"visible_fraction": np.minimum, "max_depth": np.fmax, "min_brightness": np.fmin}
_OF_SIGHTING = ("area_sr", "lat", "lon", "concentration", "lat_min", "lat_max", "cut", "polarity")

SUMMARY_FORMATS: dict[str | int, Callable[..., str]] = {
    "first_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_lat": "{:.1f}".format,
    "last_lon": "{:.1f}".format,
    "last_area_sr": "{:.4f}".format,
}


def named(codes: np.ndarray, names: type[IntEnum]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index([member.name.lower() for member in names]))


def frames_table(stretch: Stretch) -> pd.DataFrame:
    with stretch.reading() as database:
        rows = queries.frames(database, stretch.span)
    types = {"frame": int, "time": "M8[ns]", "n_regions": int, "input": "string", "magnetogram": "string"}
    types["magnetogram_time"] = "M8[ns]"
    frames = pd.DataFrame(rows, columns=list(types)).astype(types)
    frames.insert(2, "carrington_rotation", sun.carrington_rotation(stretch.days))
    frames.insert(3, "earth_lon", sun.earth_lon(stretch.days))
    return frames


def regions_table(stretch: Stretch) -> pd.DataFrame:
    return _finished(_region_columns(stretch), stretch)


def history_table(stretch: Stretch) -> pd.DataFrame:
    """What neither adds up nor has an extreme is that of the largest region."""
    regions, groups, sightings = _region_columns(stretch), stretch.groups, stretch.sightings
    columns = {name: values[groups.largest] for name, values in regions.items()}
    columns |= {name: sightings[name] for name in _OF_SIGHTING}
    columns |= {name: groups.total(regions[name]) for name in _SUMS}
    columns |= {name: groups.reduce(extreme, regions[name]) for name, extreme in _EXTREMES.items()}
    widest = groups.widest(stretch.regions)
    columns |= {name: regions[name][widest] for name in ("lon_start", "lon_width_deg")}
    for name in _MEANS_BY_AREA:
        columns[name] = _mean_by_area(regions[name], regions["area_sr"], groups)
    has_flux = columns["unsigned_flux_mx"] > 0
    columns["unipolarity"][has_flux] = (
        np.abs(columns["net_flux_mx"][has_flux]) / columns["unsigned_flux_mx"][has_flux]
    )
    columns["n_regions"] = groups.sizes
    return _finished(columns, stretch)


def events_table(stretch: Stretch) -> pd.DataFrame:
    records = stretch.events
    return pd.DataFrame(
        {
            "time": stretch.times[records["frame"] - stretch.span.start],
            "kind": np.array([kind.name.lower() for kind in Kind])[records["kind"]],
            "id": records["id"],
            "other_id": pd.arrays.IntegerArray(records["other_id"].copy(), records["other_id"] == 0),
            "provisional": records["decided"] == UNDECIDED,
            "frame": records["frame"],
        }
    )


def summary_table(stretch: Stretch, rows: int) -> tuple[int, pd.DataFrame]:
    with stretch.reading() as database:
        count, table = queries.most_often_seen(database, stretch.span, rows)
    columns = ["id", "regions", "first_seen", "last_seen", "last_lat", "last_lon", "last_area_sr"]
    return count, pd.DataFrame(table, columns=columns).astype({"first_seen": "M8[ns]", "last_seen": "M8[ns]"})


def _region_columns(stretch: Stretch) -> Columns:
    """The stored columns, and those that a region takes from its sighting."""
    records, sighting = stretch.regions, stretch.groups.of_region
    columns = {name: records[name] for name in records.dtype.names or () if name != "contact"}
    columns |= {name: stretch.sightings[name][sighting] for name in ("hole_class", "complex")}

    as_stored = ~np.isnan(records["rate_deg_day"])
    if stretch.database.header.method == "published":  # In format 1 it stored that it had no rates.
        with stretch.reading() as database:
            as_stored |= np.isin(records["frame"], queries.frames_with_stored_rates(database, stretch.span))
    for name, fitted in zip(("rate_deg_day", "rate_error_deg_day"), stretch.running_rates, strict=True):
        columns[name] = np.where(as_stored, records[name], fitted[sighting])
    return columns


def _mean_by_area(values: np.ndarray, area: np.ndarray, groups: Groups) -> np.ndarray:
    return groups.total(values * area) / groups.total(np.where(np.isnan(values), np.nan, area))


def _finished(columns: Columns, stretch: Stretch) -> pd.DataFrame:
    """Add the columns that follow from others, and put all in order."""
    place = columns["frame"] - stretch.span.start
    field_sr = columns["area_sr"] * np.where(columns["field_fraction"] > 0, columns["field_fraction"], np.nan)
    lon_end = (columns["lon_start"] + columns["lon_width_deg"]).round(9)
    columns = columns | {"time": stretch.times[place], "cut": columns["cut"].astype(bool)}
    columns["polarity"] = columns["polarity"].astype(int)
    derived = {
        "carrington_rotation": sun.carrington_rotation(stretch.days)[place],
        "stonyhurst_lon": signed_angle(columns["lon"] - sun.earth_lon(stretch.days)[place]),
        "area_km2": columns["area_sr"] * sun.RADIUS_KM**2,
        "mean_field_g": columns["net_flux_mx"] / (field_sr * (sun.RADIUS_KM * 1e5) ** 2),
    }
    names = {
        "reason": named(columns["reason"], Reason),
        "hole_class": named(columns["hole_class"], HoleClass),
    }
    table = pd.DataFrame({name: columns[name] for name in _FIRST_COLUMNS} | derived | columns | names)
    # An arc that stops at the seam ends at 360, not at 0.
    table.insert(list(table).index("lon_width_deg"), "lon_end", 360 - (-lon_end % 360))
    return table
