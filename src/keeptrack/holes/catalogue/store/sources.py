"""The stored maps: where each came from, which files are known already, and what was left out."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.observations import Row
from keeptrack.holes.records import record

NO_TIME = np.iinfo(np.int64).min
"""NaT, as nanoseconds."""

MAP = record("time_ns digest input magnetogram_time_ns field_digest is_sealed")
"""A sealed map has regions but no observations of its own, so late data cannot complete it."""


class Origin(NamedTuple):
    """A row of `maps`."""

    time_ns: int
    digest: int
    """A hash of the map's content, which tells a changed input from the stored one."""
    input: int
    displacement: int
    """How far the map's place in its input is from its place in time."""
    magnetogram: str | None
    magnetogram_time_ns: int | None
    field_digest: int | None
    format: int
    observers: bytes | None
    detector: int | None
    view_deg: float | None = None
    """If it was learnt only later that the map shows Earth's side: how far from disk centre."""

    @property
    def is_sealed(self) -> bool:
        return self.format == 1


class KnownFile(NamedTuple):
    """A file that need not be opened again while its stamp stays the same."""

    stamp: str
    times: bytes
    """Those of its maps, as 64-bit nanoseconds."""


def maps(database: Database) -> np.ndarray:
    """A MAP record for each stored map, in order of time."""
    query = """SELECT time_ns, digest, input, coalesce(magnetogram_time_ns, ?), coalesce(field_digest, 0),
        format = 1 FROM maps ORDER BY time_ns"""
    return database.array(MAP, query, int(NO_TIME))


def origin_of(database: Database, time_ns: int) -> Origin:
    return origins_between(database, time_ns, time_ns)[0]


def origins_between(database: Database, first_ns: int, last_ns: int) -> list[Origin]:
    query = "SELECT * FROM maps WHERE time_ns BETWEEN ? AND ? ORDER BY time_ns"
    return [Origin(*row) for row in database.rows(query, first_ns, last_ns)]


def put_maps(database: Database, origins: list[Origin], rows: list[Row]) -> None:
    """Store maps, in order of time. One that is stored again keeps what was learnt of its view."""
    span = origins[0].time_ns, origins[-1].time_ns
    query = "SELECT view_deg, time_ns FROM maps WHERE time_ns BETWEEN ? AND ? AND view_deg NOT NULL"
    learnt = database.rows(query, *span)
    if database.path:
        rows = [(time_ns, blobs.shrunk(runs), *underlay) for time_ns, runs, *underlay in rows]
    database.connection.insert("maps", origins, verb="REPLACE")
    database.connection.insert("observations", rows, verb="REPLACE")
    for view_deg, time_ns in learnt:
        set_view(database, time_ns, view_deg)
    database.rows(
        """DELETE FROM removed WHERE time_ns BETWEEN ? AND ?
        AND EXISTS (SELECT 1 FROM maps WHERE time_ns = removed.time_ns)""",
        *span,
    )


def set_view(database: Database, time_ns: int, view_deg: float | None) -> None:
    database.rows("UPDATE maps SET view_deg = ? WHERE time_ns = ?", view_deg, time_ns)


def times_without_observations(database: Database) -> np.ndarray:
    query = """SELECT time_ns FROM maps WHERE format = 1
        AND NOT EXISTS (SELECT 1 FROM observations WHERE time_ns = maps.time_ns)"""
    return database.array(record("time_ns"), query)["time_ns"]


def drop_map(database: Database, time_ns: int) -> None:
    for table in ("maps", "observations"):
        database.rows(f"DELETE FROM {table} WHERE time_ns = ?", time_ns)


def remove_map(database: Database, time_ns: int) -> None:
    """Drop a map, and note it, so that the same file does not bring it back."""
    database.rows("REPLACE INTO removed SELECT time_ns, digest, input FROM maps WHERE time_ns = ?", time_ns)
    drop_map(database, time_ns)


def removed_maps(database: Database) -> dict[int, int]:
    """By time: the digest of each map that the user removed."""
    return dict(database.rows("SELECT time_ns, digest FROM removed"))


def input_number(database: Database, name: str, recipe: dict[str, Any]) -> int:
    """`recipe` says how to read the input again."""
    text = json.dumps(recipe)
    database.rows("INSERT OR IGNORE INTO inputs (name, recipe) VALUES (?, ?)", name, text)
    return database.value("SELECT input FROM inputs WHERE name = ? AND recipe = ?", name, text)


def input_named(database: Database, number: int) -> tuple[str, dict[str, Any]]:
    """An input's name and recipe."""
    ((name, recipe),) = database.rows("SELECT name, recipe FROM inputs WHERE input = ?", number)
    return name, json.loads(recipe)


def known_files(database: Database, role: str) -> dict[str, KnownFile]:
    rows = database.rows("SELECT path, stamp, times FROM files WHERE role = ?", role)
    return {path: KnownFile(stamp, times) for path, stamp, times in rows}


def note_file(database: Database, role: str, path: str, file: KnownFile) -> None:
    database.rows("REPLACE INTO files VALUES (?, ?, ?, ?)", path, role, *file)


def skipped(database: Database) -> list[tuple[str, str]]:
    return database.rows("SELECT name, reason FROM skipped")


def note_skipped(database: Database, entries: list[tuple[str, str]]) -> None:
    database.connection.insert("skipped", entries, verb="INSERT OR IGNORE")


def clear_skipped(database: Database, names: Iterable[str]) -> None:
    database.rows(
        "DELETE FROM skipped WHERE name IN (SELECT value FROM json_each(?))", json.dumps(list(names))
    )


def copy_notes(source: Database, target: Database, with_files: bool) -> None:
    """All that is not a row for each map: inputs, what was left out, and the user's corrections."""
    for table in ("inputs", "skipped", "removed", "corrections", "meant", *["files"] * with_files):
        target.connection.insert(table, source.rows(f"SELECT * FROM {table}"))
