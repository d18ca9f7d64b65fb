"""Catalogues of formats 1 and 2, made to look like the present one. Their rows stay as they are.

Format 1 (release 0.1) has a solution but no observations. Format 2 (release 0.2) lacks each map's observers
and detector, and the sightings that a correction means.
"""

import json
from typing import Any

import numpy as np

from keeptrack.holes.catalogue.store.blobs import unpack_arrays
from keeptrack.holes.catalogue.store.connection import Connection, damaged
from keeptrack.holes.catalogue.store.schema import (
    FORMAT_VERSION,
    REGION_FIELDS,
    SCHEMA,
    TABLES,
    Header,
    region_column,
)
from keeptrack.holes.records import Kind, State, record
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.sun import NS_PER_DAY

_FORMER_DEFAULTS = {
    "seed_depth": 3.0,
    "grow_depth": 1.3,
    "dark_ratio": 0.5,
    "edge_step": 0.1,
    "smoothing_deg": 1.0,
    "background_deg": 10.0,
    "closing_deg": 2.0,
    "min_unipolarity": 0.2,
    "group_deg": 5.0,
    "clear_polarity": 0.4,
    "memory_days": 6.0,
    "longest_absence_days": 60.0,
    "presence_days": 5.0,
    "merge_pass": 0.9,
    "join_pass": 0.4,
    "split_pass": 0.35,
    "settle_days": 3.0,
    "merge_days": 5.0,
    "merge_reach_deg": 30.0,
    "brief_days": 8.0,
}
"""Those releases stored every setting. One with such a value was not chosen, so it takes today's default."""

_FROM_FORMAT_1 = f"""
ALTER TABLE inputs RENAME TO inputs_1;
ALTER TABLE frames RENAME TO frames_1;
ALTER TABLE memories RENAME TO memories_1;
{SCHEMA};
INSERT INTO inputs SELECT min(input), name, '{{}}' FROM inputs_1 GROUP BY name;
INSERT INTO maps
    SELECT time_ns, digest, inputs.input, displacement, magnetogram, magnetogram_time_ns, NULL, 1,
        NULL, NULL, NULL
    FROM frames_1 JOIN inputs_1 USING (input) JOIN inputs USING (name);
INSERT INTO frames SELECT frame, time_ns, first_region, regions FROM frames_1;
DELETE FROM meta WHERE key = 'magnetic'
"""
_FROM_FORMAT_2 = f"""
ALTER TABLE renames RENAME TO renames_2;
{SCHEMA};
INSERT INTO renames SELECT * FROM renames_2;
DROP TABLE renames_2
"""


def read_header(connection: Connection) -> Header:
    """Of a catalogue in any format."""
    rows = connection.rows("SELECT key, value FROM meta")
    try:
        meta = {key: json.loads(value) for key, value in rows}
        if _format(connection) == 1:
            meta |= {"hindsight": False, "retired": {}}
        if _format(connection) < FORMAT_VERSION:
            outdated = {name: value for name, value in meta["settings"].items() if _is_outdated(name, value)}
            meta["settings"] = {name: meta["settings"][name] for name in meta["settings"].keys() - outdated}
            meta["retired"] |= outdated
        if not isinstance(meta["revision"], int) or meta["method"] not in ("persistent", "published"):
            raise damaged(connection.name)
        return Header.from_meta(meta)
    except (LookupError, ValueError, TypeError, AttributeError):
        raise damaged(connection.name) from None


def readable(connection: Connection, header: Header) -> Connection:
    """A connection that shows the present format, without writing to the file."""
    if _format(connection) == 1:
        with_file, connection = connection, connection.private_copy()
        with_file.close()
        upgrade(connection)
    elif _format(connection) == 2:
        # Temporary names hide the file's own, so nothing is copied however large it is.
        own = ", ".join(_columns(connection, "maps")[:8])
        added = ", ".join(f"{value} AS {name}" for name, _, value in _added_to_maps(header))
        connection.run_script(
            f"""PRAGMA temp_store = MEMORY;
            CREATE TEMP VIEW maps AS SELECT {own}, {added} FROM main.maps;
            CREATE TEMP TABLE meant {TABLES["meant"]}"""
        )
    return connection


def upgrade(connection: Connection) -> None:
    """Bring a catalogue to the present format, within the caller's transaction."""
    if _format(connection) == FORMAT_VERSION:
        return
    header = read_header(connection)
    if _format(connection) == 1:
        _upgrade_format_1(connection, header)
    else:
        connection.run_script(_FROM_FORMAT_2)
        for name, kind, value in _added_to_maps(header):
            connection.rows(f"ALTER TABLE maps ADD COLUMN {name} {kind} DEFAULT {value}")
    connection.insert("meta", header.to_rows(), verb="REPLACE")


def _format(connection: Connection) -> int:
    return connection.value("PRAGMA user_version")


def _columns(connection: Connection, table: str) -> list[str]:
    return [name for (name,) in connection.rows("SELECT name FROM pragma_table_info(?)", table)]


def _is_outdated(name: str, value: Any) -> bool:
    now = Settings.model_fields.get(name)
    return now is not None and (name, value) in _FORMER_DEFAULTS.items() and value != now.default


def _added_to_maps(header: Header) -> list[tuple[str, str, str]]:
    """The name and type of each column that format 3 added, and its value for an older map."""
    detector = "1" if header.settings.detect else "NULL"
    return [("observers", "BLOB", "NULL"), ("detector", "INTEGER", detector), ("view_deg", "REAL", "NULL")]


def _upgrade_format_1(connection: Connection, header: Header) -> None:
    connection.run_script(_FROM_FORMAT_1)
    if header.settings.detect:
        connection.rows("UPDATE maps SET detector = 1")
    present = _columns(connection, "regions")
    added = [region_column(name) for name in REGION_FIELDS if name not in present]
    for definition in (*added, "own_id INTEGER"):
        connection.rows(f"ALTER TABLE regions ADD COLUMN {definition}")
    settings = dict(header.settings) | header.retired
    connection.insert("states", _states(connection, header.method, settings), verb="REPLACE")
    connection.run_script("DROP TABLE inputs_1; DROP TABLE frames_1; DROP TABLE memories_1")


def _states(connection: Connection, method: str, settings: dict[str, float]) -> list[tuple[int, int, int]]:
    """When each hole came into doubt and ended, as (id, frame, state). Doubts that passed were not stored."""
    times_ns = connection.array(record("time_ns"), "SELECT time_ns FROM frames ORDER BY frame")["time_ns"]
    query = (
        """SELECT id, frame, cut FROM regions WHERE region IN (SELECT max(region) FROM regions GROUP BY id)"""
    )
    last = connection.array(record("id frame cut"), query)
    patience_days = settings["window_days" if method == "published" else "longest_absence_days"]
    absence_ns = times_ns[last["frame"]] + round(patience_days * NS_PER_DAY)
    ends = dict(
        zip(last["id"].tolist(), np.searchsorted(times_ns, absence_ns, "right").tolist(), strict=True)
    )

    if method == "published":
        doubts = {id: frame + 1 for id, frame, cut in last.tolist() if not cut}
    else:
        doubts = _persistent_endings(connection, ends, len(times_ns))
    states = [(id, frame, State.DOUBTFUL.value) for id, frame in doubts.items() if frame < ends.get(id, 0)]
    states += [(id, frame, State.ENDED.value) for id, frame in ends.items()]
    return [(id, frame, state) for id, frame, state in states if frame < len(times_ns)]


def _persistent_endings(connection: Connection, ends: dict[int, int], frames: int) -> dict[int, int]:
    """Bring `ends` forward to what the method decided, and return the frame in which each hole went."""
    if not ends:
        return {}
    memory = connection.value("SELECT memory FROM memories_1 WHERE frame = ?", frames)
    if memory is None:
        raise damaged(connection.name)
    remembered = set(unpack_arrays(memory)["parts"]["id"].tolist())
    for id in ends:
        ends[id] = frames if id in remembered else min(ends[id], frames - 1)

    doubts = {}
    query = """SELECT frame, CASE kind WHEN ?1 THEN id ELSE other_id END, decided
        FROM (SELECT * FROM events UNION ALL SELECT * FROM pending_events) WHERE kind IN (?1, ?2)"""
    for frame, id, decided in connection.rows(query, Kind.DEATH.value, Kind.MERGE.value):
        doubts[id] = frame
        if decided >= 0:
            ends[id] = decided
    return doubts
