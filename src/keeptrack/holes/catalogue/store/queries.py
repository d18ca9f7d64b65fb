"""The rows behind the tables that users read."""

import json
from typing import Any, Literal

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.observations import observers_of
from keeptrack.holes.catalogue.store.schema import REGION_COLUMNS
from keeptrack.holes.catalogue.store.sources import NO_TIME
from keeptrack.holes.records import LINK, REGION, record
from keeptrack.holes.regions.frames import Regions

_LIST = "(SELECT value FROM json_each(?))"


def keys_of(database: Database, span: range) -> tuple[int, int]:
    """The first region's key, and the one after the last."""
    return database.first_region(span.start), database.first_region(span.stop)


def frames(database: Database, span: range) -> list[Any]:
    """Rows of frame, time, number of regions, input, magnetogram and its time."""
    query = """SELECT frame, time_ns, regions, name, magnetogram, coalesce(magnetogram_time_ns, ?)
        FROM frames JOIN maps USING (time_ns) JOIN inputs USING (input)
        WHERE frame >= ? AND frame < ? ORDER BY frame"""
    return database.rows(query, int(NO_TIME), span.start, span.stop)


def observers(database: Database, frames: np.ndarray) -> list[np.ndarray]:
    """The stated observers of ascending frames, as rows of latitude and longitude."""
    query = f"""SELECT time_ns, observers, view_deg FROM frames JOIN maps USING (time_ns)
        WHERE frame IN {_LIST} ORDER BY frame"""
    with database.unpacking():
        return [observers_of(*look) for look in database.rows(query, _listed(frames))]


def places_in_input(database: Database, span: range) -> np.ndarray:
    """Numbers that sort the maps as their input had them."""
    query = """SELECT frame + displacement FROM frames JOIN maps USING (time_ns)
        WHERE frame >= ? AND frame < ? ORDER BY frame"""
    return database.array(record("place"), query, span.start, span.stop)["place"]


def frames_with_stored_rates(database: Database, span: range) -> np.ndarray:
    """Those whose stored rates stand even where they are NaN: the published method's, of format 1."""
    if database.header.method != "published":
        return np.zeros(0, np.int64)
    query = "SELECT frame FROM frames JOIN maps USING (time_ns) WHERE frame >= ? AND frame < ? AND format = 1"
    return database.array(record("frame"), query, span.start, span.stop)["frame"]


def regions(database: Database, span: range) -> np.ndarray:
    """REGION records."""
    query = f"SELECT {REGION_COLUMNS} FROM regions WHERE region >= ? AND region < ? ORDER BY region"
    return database.array(REGION, query, *keys_of(database, span))


def regions_of_frames(database: Database, frames: np.ndarray) -> np.ndarray:
    """REGION records, for frames that need not be consecutive."""
    query = f"""SELECT {REGION_COLUMNS} FROM (
            SELECT first_region AS start, first_region + regions AS stop FROM frames WHERE frame IN {_LIST}
        ) CROSS JOIN regions ON region >= start AND region < stop ORDER BY region"""
    return database.array(REGION, query, _listed(frames))


def with_runs(database: Database, frames: np.ndarray, times: np.ndarray, table: np.ndarray) -> Regions:
    """Ascending frames with their runs, given their times and their REGION records."""
    rows = database.rows(f"SELECT runs FROM shapes WHERE frame IN {_LIST} ORDER BY frame", _listed(frames))
    region_starts = np.append(np.searchsorted(table["frame"], frames), len(table))
    return database.with_runs(times.view(np.int64), region_starts, table, [runs for (runs,) in rows])


def frame_of_region(database: Database, key: int) -> int:
    return database.value("SELECT frame FROM regions WHERE region = ?", key)


def id_before_correction(database: Database, key: int) -> int | None:
    """The ID that the method gave a region, if a correction has changed it."""
    return database.value("SELECT own_id FROM regions WHERE region = ? AND own_id != id", key)


def frames_around(database: Database, id: int, span: range, frame: int) -> list[int]:
    """Of the frames in `span` that show a hole: the last before `frame`, and the first from it on."""
    start, stop = keys_of(database, span)
    middle = database.first_region(frame)
    query = "SELECT frame FROM regions WHERE id = ? AND region >= ? AND region < ? ORDER BY region {} LIMIT 1"
    found = database.rows(query.format("DESC"), id, start, middle)
    found += database.rows(query.format("ASC"), id, middle, stop)
    return [frame for (frame,) in found]


def lives(database: Database, ids: np.ndarray, stored: int) -> np.ndarray:
    """The `first` and the `last` frame of each hole, among the first `stored` maps."""
    query = """SELECT (SELECT frame FROM regions WHERE id = value ORDER BY region LIMIT 1),
        (SELECT frame FROM regions WHERE id = value AND region < ? ORDER BY region DESC LIMIT 1)
        FROM (SELECT value FROM json_each(?))"""
    return database.array(record("first last"), query, database.first_region(stored), _listed(ids))


def is_cut(database: Database, id: int, frame: int) -> bool:
    query = "SELECT max(cut) FROM regions WHERE id = ? AND region >= ? AND region < ?"
    return bool(database.value(query, id, *keys_of(database, range(frame, frame + 1))))


def closest_relative(database: Database, id: int, frame: int, end: Literal["source", "target"]) -> int | None:
    """The other hole at the far `end` of the strongest link of a hole's regions in one map."""
    near = {"source": "target", "target": "source"}[end]
    query = f"""SELECT far.id FROM regions AS own CROSS JOIN links ON {near} = own.region
        CROSS JOIN regions AS far ON far.region = {end}
        WHERE own.id = ?1 AND own.region >= ?2 AND own.region < ?3 AND far.id != ?1
        ORDER BY overlap DESC, target DESC, source DESC LIMIT 1"""
    return database.value(query, id, *keys_of(database, range(frame, frame + 1)))


def neighbours(database: Database, key: int) -> list[tuple[int, float]]:
    """The regions that are linked to one, and the cost of each link."""
    query = """SELECT region, (1 - overlap) * (id != (SELECT id FROM regions WHERE region = ?1))
        FROM (
            SELECT source AS region, overlap FROM links WHERE target = ?1
            UNION ALL SELECT target, overlap FROM links WHERE source = ?1
        ) CROSS JOIN regions USING (region)"""
    return database.rows(query, key)


def ids(database: Database, span: range) -> np.ndarray:
    query = "SELECT DISTINCT id FROM regions WHERE region >= ? AND region < ?"
    return database.array(record("id"), query, *keys_of(database, span))["id"]


def count_ids(database: Database) -> int:
    """It hops from one ID to the next in their index, so the number of maps does not matter."""
    query = """WITH RECURSIVE hops (found) AS (
            SELECT min(id) FROM regions
            UNION ALL SELECT (SELECT min(id) FROM regions WHERE id > found) FROM hops WHERE found NOT NULL
        ) SELECT count(found) FROM hops"""
    return database.value(query)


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


def _listed(numbers: np.ndarray) -> str:
    """The parameter for a `_LIST`."""
    return json.dumps(numbers.tolist())
