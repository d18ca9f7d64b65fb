"""The table of corrections."""

import pandas as pd

from keeptrack.holes.catalogue.store import corrections
from keeptrack.holes.catalogue.store.database import Database

_TYPES = {
    "correction": "int64",
    "kind": "string",
    "id": "Int64",
    "other_id": "Int64",
    "applied": "bool",
    "time": "datetime64[ns]",
    "lat": "float64",
    "lon": "float64",
    "other_time": "datetime64[ns]",
    "other_lat": "float64",
    "other_lon": "float64",
}


def corrections_table(database: Database) -> pd.DataFrame:
    renames = corrections.first_renames(database)
    rows = []
    for key, kind, place, other_place, _ in corrections.standing(database):
        row = {"correction": key, "kind": kind, "applied": key in renames}
        row |= {"time": pd.Timestamp(place.time_ns), "lat": place.lat, "lon": place.lon}
        if other_place:
            row["other_time"] = pd.Timestamp(other_place.time_ns)
            row["other_lat"], row["other_lon"] = other_place.lat, other_place.lon
        if key in renames and other_place:
            row["id"], row["other_id"] = renames[key].new_id, renames[key].old_id
        elif key in renames:
            row["id"], row["other_id"] = renames[key].old_id, renames[key].new_id
        rows.append(row)
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)
