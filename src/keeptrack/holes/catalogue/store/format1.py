"""Catalogues of format 1, whose maps have a solution but no observations.

Their rows stay as they are. What format 2 adds is worked out from them.
"""

import json

import numpy as np
from pydantic import create_model

from keeptrack.holes.catalogue.store.blobs import unpack_arrays
from keeptrack.holes.catalogue.store.connection import Connection, damaged
from keeptrack.holes.catalogue.store.schema import REGION_FIELDS, SINCE_FORMAT_2, Header, region_column
from keeptrack.holes.records import Kind, State, record
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.sun import NS_PER_DAY

_SET_ASIDE = """
ALTER TABLE inputs RENAME TO inputs_1;
ALTER TABLE frames RENAME TO frames_1;
ALTER TABLE memories RENAME TO memories_1
"""

_CARRY_OVER = """
INSERT INTO inputs SELECT min(input), name, '{}' FROM inputs_1 GROUP BY name;
INSERT INTO maps
    SELECT time_ns, digest, inputs.input, displacement, magnetogram, magnetogram_time_ns, NULL, 1
    FROM frames_1 JOIN inputs_1 USING (input) JOIN inputs USING (name);
INSERT INTO frames SELECT frame, time_ns, first_region, regions FROM frames_1
"""

_CLEAR_AWAY = "DROP TABLE inputs_1; DROP TABLE frames_1; DROP TABLE memories_1"


def migrate(connection: Connection) -> None:
    """Make a catalogue of format 1 one of format 2, within the caller's transaction."""
    meta = {key: json.loads(value) for key, value in connection.rows("SELECT key, value FROM meta")}
    for script in (_SET_ASIDE, SINCE_FORMAT_2, _CARRY_OVER):
        connection.run_script(script)
    present = {name for (name,) in connection.rows("SELECT name FROM pragma_table_info('regions')")}
    added = [region_column(name) for name in REGION_FIELDS if name not in present]
    for definition in (*added, "own_id INTEGER"):
        connection.rows(f"ALTER TABLE regions ADD COLUMN {definition}")
    connection.insert("states", _states(connection, meta["method"], meta["settings"]), verb="REPLACE")
    connection.run_script(_CLEAR_AWAY)

    retired = {key: value for key, value in meta["settings"].items() if key not in Settings.model_fields}
    settings = {key: value for key, value in meta["settings"].items() if key not in retired}
    changed = {"settings": settings, "retired": retired, "hindsight": False}
    connection.insert("meta", [(key, json.dumps(value)) for key, value in changed.items()], verb="REPLACE")
    connection.rows("DELETE FROM meta WHERE key = 'magnetic'")


def own_settings(header: Header) -> Settings:
    """The settings with the retired ones among them, as an unmigrated file has them."""
    fields = {name: (object, value) for name, value in header.retired.items()}
    with_retired = create_model("Settings", __base__=Settings, **fields)  # type: ignore[call-overload]
    return with_retired(**dict(header.settings), **header.retired)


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
