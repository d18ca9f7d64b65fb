"""Where each map came from, which files are known already, and what was left out."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import record

NO_TIME = np.iinfo(np.int64).min
"""NaT, as nanoseconds."""

MAP = record("time_ns digest input magnetogram_time_ns field_digest format")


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


class KnownFile(NamedTuple):
    """A file that need not be opened again while its stamp stays the same."""

    stamp: str
    times: bytes
    """Those of its maps, as 64-bit nanoseconds."""


def maps(database: Database) -> np.ndarray:
    """A MAP record for each stored map, in order of time."""
    query = """SELECT time_ns, digest, input, coalesce(magnetogram_time_ns, ?), coalesce(field_digest, 0),
        format FROM maps ORDER BY time_ns"""
    return database.array(MAP, query, int(NO_TIME))


def origins_between(database: Database, first_ns: int, last_ns: int) -> list[Origin]:
    query = "SELECT * FROM maps WHERE time_ns BETWEEN ? AND ? ORDER BY time_ns"
    return [Origin(*row) for row in database.rows(query, first_ns, last_ns)]


def put_origins(database: Database, origins: list[Origin]) -> None:
    database.connection.insert("maps", origins, verb="REPLACE")
    database.rows(
        """DELETE FROM removed WHERE time_ns BETWEEN ? AND ?
        AND EXISTS (SELECT 1 FROM maps WHERE time_ns = removed.time_ns)""",
        origins[0].time_ns,
        origins[-1].time_ns,
    )


def drop_map(database: Database, time_ns: int) -> None:
    for table in ("maps", "observations"):
        database.rows(f"DELETE FROM {table} WHERE time_ns = ?", time_ns)


def remove_map(database: Database, time_ns: int) -> None:
    """Drop a map, and note it, so that the same file does not bring it back."""
    database.rows("REPLACE INTO removed SELECT time_ns, digest, input FROM maps WHERE time_ns = ?", time_ns)
    drop_map(database, time_ns)


def removed_maps(database: Database) -> dict[int, tuple[int, int]]:
    """By time: the digest and the input of each map that the user removed."""
    return {time_ns: (digest, input) for time_ns, digest, input in database.rows("SELECT * FROM removed")}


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


def note_files(database: Database, role: str, files: dict[str, KnownFile]) -> None:
    database.connection.insert("files", [(path, role, *file) for path, file in files.items()], verb="REPLACE")


def skipped(database: Database) -> list[tuple[str, str]]:
    return database.rows("SELECT name, reason FROM skipped")


def note_skipped(database: Database, entries: list[tuple[str, str]]) -> None:
    database.connection.insert("skipped", entries, verb="INSERT OR IGNORE")


def clear_skipped(database: Database, names: Iterable[str]) -> None:
    database.rows(
        "DELETE FROM skipped WHERE name IN (SELECT value FROM json_each(?))", json.dumps(list(names))
    )


def copy_ledger(source: Database, target: Database, with_files: bool) -> None:
    """All that is not a row for each map: inputs, what was left out, and the user's corrections."""
    for table in ("inputs", "skipped", "removed", "corrections", *["files"] * with_files):
        target.connection.insert(table, source.rows(f"SELECT * FROM {table}"))
