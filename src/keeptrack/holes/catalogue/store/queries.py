"""The rows behind the tables that users read."""

from typing import Any

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import REGION_COLUMNS
from keeptrack.holes.catalogue.store.sources import NO_TIME
from keeptrack.holes.records import LINK, REGION, record


def keys_of(database: Database, span: range) -> tuple[int, int]:
    """The first region's key, and the one after the last."""
    return database.first_region(span.start), database.first_region(span.stop)


def frames(database: Database, span: range) -> list[Any]:
    """Rows of frame, time, number of regions, input, magnetogram and its time."""
    query = """SELECT frame, time_ns, regions, name, magnetogram, coalesce(magnetogram_time_ns, ?)
        FROM frames JOIN maps USING (time_ns) JOIN inputs USING (input)
        WHERE frame >= ? AND frame < ? ORDER BY frame"""
    return database.rows(query, int(NO_TIME), span.start, span.stop)


def places_in_input(database: Database, span: range) -> np.ndarray:
    """Numbers that sort the maps as their input had them."""
    query = """SELECT frame + displacement FROM frames JOIN maps USING (time_ns)
        WHERE frame >= ? AND frame < ? ORDER BY frame"""
    return database.array(record("place"), query, span.start, span.stop)["place"]


def regions(database: Database, span: range, **equal_to: int) -> np.ndarray:
    """REGION records; only those in which the named columns have these values."""
    conditions = "".join(f" AND {column} = ?" for column in equal_to)
    query = (
        f"SELECT {REGION_COLUMNS} FROM regions WHERE region >= ? AND region < ?{conditions} ORDER BY region"
    )
    return database.array(REGION, query, *keys_of(database, span), *equal_to.values())


def ids(database: Database, span: range) -> np.ndarray:
    query = "SELECT DISTINCT id FROM regions WHERE region >= ? AND region < ?"
    return database.array(record("id"), query, *keys_of(database, span))["id"]


def links(database: Database, span: range) -> np.ndarray:
    """LINK records whose target is in these maps."""
    query = "SELECT * FROM links WHERE target >= ? AND target < ?"
    return database.array(LINK, query, *keys_of(database, span))


def most_often_seen(database: Database, span: range, count: int) -> tuple[int, list[tuple]]:
    """The number of IDs, and rows of id, regions, first time, last time, and last lat, lon and area.

    Counts come from the index of IDs alone, and the rest from each ID's first and last map.
    """
    query = """SELECT id, count(*), min(region), max(region) FROM regions INDEXED BY regions_by_id
        WHERE region >= ? AND region < ? GROUP BY id"""
    counts = database.array(record("id regions first last"), query, *keys_of(database, span))
    seen = """SELECT time_ns, lat, lon, max(area_sr) FROM frames JOIN regions
        ON region >= first_region AND region < first_region + regions
        WHERE frames.frame = (SELECT frame FROM regions WHERE region = ?) AND id = ?"""
    rows = []
    for id, regions, first, last in counts[np.argsort(-counts["regions"], kind="stable")[:count]].tolist():
        rows.append((id, regions, database.value(seen, first, id), *database.rows(seen, last, id)[0]))
    return len(counts), sorted(rows)
