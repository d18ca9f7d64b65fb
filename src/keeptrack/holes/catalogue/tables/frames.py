"""The table of maps, and the summary of the holes in them."""

from collections.abc import Callable

import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.sphere import sun

SUMMARY_FORMATS: dict[str | int, Callable[..., str]] = {
    "first_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_seen": "{:%Y-%m-%d %H:%M}".format,
    "last_lat": "{:.1f}".format,
    "last_lon": "{:.1f}".format,
    "last_area_sr": "{:.4f}".format,
}
_STORED_TYPES = {
    "frame": "int64",
    "time": "datetime64[ns]",
    "n_regions": "int64",
    "input": "string",
    "magnetogram": "string",
    "magnetogram_time": "datetime64[ns]",
}


def frames_table(maps: MapRange) -> pd.DataFrame:
    with maps.reading() as database:
        rows = queries.frames(database, maps.span)
        detectors = database.detectors(maps.span.start, maps.span.stop)
    frames = pd.DataFrame(rows, columns=list(_STORED_TYPES)).astype(_STORED_TYPES)
    frames.insert(2, "carrington_rotation", sun.carrington_rotation(maps.days))
    frames.insert(3, "earth_lon", sun.earth_lon(maps.days))
    return frames.assign(detector=pd.array(detectors, "Int64"))


def summary_table(maps: MapRange, rows: int) -> tuple[int, pd.DataFrame]:
    with maps.reading() as database:
        count, table = queries.most_often_seen(database, maps.span, rows)
    columns = ["id", "regions", "first_seen", "last_seen", "last_lat", "last_lon", "last_area_sr"]
    return count, pd.DataFrame(table, columns=columns).astype({"first_seen": "M8[ns]", "last_seen": "M8[ns]"})
