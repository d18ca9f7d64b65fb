"""The tables of maps, regions and history, from stored rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import REGION, Reason
from keeptrack.holes.sphere import sun


def read_frames(database: Database, span: range) -> pd.DataFrame:
    rows = queries.frames(database, span)
    types = {"frame": int, "time": "M8[ns]", "n_regions": int, "input": "string", "magnetogram": "string"}
    types["magnetogram_time"] = "M8[ns]"
    frames = pd.DataFrame(rows, columns=list(types)).astype(types)
    days = sun.to_days(frames["time"].to_numpy())
    frames.insert(2, "carrington_rotation", sun.carrington_rotation(days))
    frames.insert(3, "earth_lon", sun.earth_lon(days))
    return frames


def regions_table(records: np.ndarray, times: np.ndarray) -> pd.DataFrame:
    columns: dict[str, Any] = {"region": records["region"], "time": times}
    columns |= {name: records[name] for name in ("id", "area_sr", "lat", "lon", "frame")}
    columns |= _derived(times, records)
    columns |= {name: records[name] for name in REGION.names or () if name not in columns}
    columns["lon_end"] = 360 - (-(records["lon_start"] + records["lon_width_deg"]).round(9) % 360)
    columns["cut"] = records["cut"].astype(bool)
    columns["reason"] = pd.Categorical.from_codes(
        records["reason"], [reason.name.lower() for reason in Reason]
    )
    order = list(columns)
    order.insert(order.index("lon_width_deg"), order.pop())
    return pd.DataFrame({name: columns[name] for name in order})


def history_of(regions: pd.DataFrame) -> pd.DataFrame:
    order = np.lexsort((regions["id"], regions["frame"]))

    def column(name: str) -> np.ndarray:
        return regions[name].to_numpy()[order]

    starts = np.flatnonzero(np.diff(column("frame"), prepend=-1) | np.diff(column("id"), prepend=-1))

    def total(values: np.ndarray) -> np.ndarray:
        """The sum of the known values, if there is one."""
        known = np.add.reduceat(~np.isnan(values), starts)
        return np.where(known, np.add.reduceat(np.nan_to_num(values), starts), np.nan)

    area, lat, lon = column("area_sr"), np.radians(column("lat")), np.radians(column("lon"))
    length = area * column("concentration")
    x, y, z = (
        total(length * axis) for axis in (np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat))
    )
    largest = np.lexsort((-area, column("id"), column("frame")))[starts]
    rows = {"time": column("time")[starts], "id": column("id")[starts], "area_sr": total(area)}
    rows["lat"], rows["lon"] = (
        np.degrees(np.arctan2(z, np.hypot(x, y))),
        np.degrees(np.arctan2(y, x)) % 360 % 360,
    )
    rows["frame"], rows["n_regions"] = column("frame")[starts], np.diff(starts, append=len(order))
    rows["lon_width_deg"] = np.maximum.reduceat(column("lon_width_deg"), starts)
    rows["cut"] = np.logical_or.reduceat(column("cut"), starts)
    rows["visible_fraction"] = np.minimum.reduceat(column("visible_fraction"), starts)
    rows |= {name: column(name)[largest] for name in ("rate_deg_day", "rate_error_deg_day")}
    rows |= {name: total(column(name)) for name in ("net_flux_mx", "unsigned_flux_mx")}
    rows["field_fraction"] = total(area * column("field_fraction")) / rows["area_sr"]
    known = ~np.isnan(rows["net_flux_mx"])  # Signed open field gives polarity without flux.
    rows["polarity"] = np.where(known, np.sign(rows["net_flux_mx"]), column("polarity")[largest]).astype(int)
    return pd.DataFrame(rows | _derived(rows["time"], rows))


def _derived(times: np.ndarray, rows: Any) -> dict[str, np.ndarray]:
    days, repeats = np.unique(sun.to_days(times), return_inverse=True)
    field_cm2 = rows["area_sr"] * np.where(rows["field_fraction"] > 0, rows["field_fraction"], np.nan)
    return {
        "carrington_rotation": sun.carrington_rotation(days)[repeats],
        "stonyhurst_lon": (rows["lon"] - sun.earth_lon(days)[repeats] + 180) % 360 - 180,
        "area_km2": rows["area_sr"] * sun.RADIUS_KM**2,
        "mean_field_g": rows["net_flux_mx"] / (field_cm2 * (sun.RADIUS_KM * 1e5) ** 2),
    }


SUMMARY_FORMATS: dict[str | int, Callable[[Any], str]] = {
    "first_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_lat": "{:.1f}".format,
    "last_lon": "{:.1f}".format,
    "last_area_sr": "{:.4f}".format,
}


def read_summary(database: Database, span: range, rows: int) -> tuple[int, pd.DataFrame]:
    count, table = queries.most_often_seen(database, span, rows)
    columns = ["id", "regions", "first_seen", "last_seen", "last_lat", "last_lon", "last_area_sr"]
    return count, pd.DataFrame(table, columns=columns).astype({"first_seen": "M8[ns]", "last_seen": "M8[ns]"})
