"""Adding to a catalogue, in transactions of whole maps.

The writer opens the next transaction as soon as it has committed one. SQLite's reserved lock thus keeps
other writers out for the whole run, lets readers in, and goes with the process if that is killed.
"""

import sqlite3
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import whole_file
from keeptrack.holes.catalogue.store.database import PATIENCE_SECONDS, Database, connect, explaining, in_use
from keeptrack.holes.catalogue.store.schema import SCHEMA, Header, Origin
from keeptrack.holes.records import Matches
from keeptrack.holes.regions.codec import encode
from keeptrack.holes.regions.frames import Regions

CHECKPOINT_MAPS = 1024
"""The method's memory is kept at every multiple of this, so that a late map retracks little."""


class Writer:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._lock(wait_seconds=0)
        self._data_version = database.value("PRAGMA data_version")

    @classmethod
    def create(cls, path: Path | None, header: Header, overwrite: bool) -> "Writer":
        if path is None:
            return cls(Database(_lay_out(connect("file::memory:"), header), None))
        with whole_file(path, overwrite) as scratch, explaining(str(path)):
            with closing(connect(scratch.absolute().as_uri())) as connection:
                _lay_out(connection, header)
            # A killed run's journal would be played back into the new file.
            Path(f"{path}-journal").unlink(missing_ok=True)
        return cls(Database.open(path))

    def append(self, regions: Regions, matches: Matches, origins: list[Origin]) -> None:
        """Store the next maps, whose regions carry their keys and IDs."""
        first_frame = self.database.frame_count()
        frames = range(first_frame, first_frame + len(origins))
        keys = self.database.first_region(first_frame) + regions.region_starts
        columns = regions.times_ns, keys[:-1], np.diff(keys), regions.digests
        self._insert_rows(
            "frames",
            list(zip(frames, *(c.tolist() for c in columns), *zip(*origins, strict=True), strict=True)),
        )

        candidates = matches.candidates[np.argsort(matches.candidates["region"], kind="stable")]
        candidate_starts = np.searchsorted(candidates["region"], keys) * candidates.itemsize
        blobs = _pieces(*encode(regions)), _pieces(candidates, candidate_starts)
        self._insert_rows("shapes", list(zip(frames, *blobs, strict=True)))
        for table, records in (
            ("regions", regions.table),
            ("links", matches.links),
            ("events", matches.events),
        ):
            self._insert_rows(table, records.tolist())

    def input_number(self, name: str, stamp: str) -> int:
        self.database.rows("INSERT OR IGNORE INTO inputs (name, stamp) VALUES (?, ?)", name, stamp)
        self.database.rows("DELETE FROM skipped WHERE name = ?", name)
        return self.database.value("SELECT input FROM inputs WHERE name = ? AND stamp = ?", name, stamp)

    def note_skipped(self, skipped: list[tuple[str, str]]) -> None:
        for name, reason in skipped:
            self.database.rows("INSERT OR IGNORE INTO skipped VALUES (?, ?)", name, reason)

    def save_state(self, memory: bytes | None, pending_events: np.ndarray) -> None:
        self.database.rows("DELETE FROM pending_events")
        self._insert_rows("pending_events", pending_events.tolist())
        if memory is not None:
            self.database.rows(f"DELETE FROM memories WHERE frame % {CHECKPOINT_MAPS}")
            self.database.rows("REPLACE INTO memories VALUES (?, ?)", self.database.frame_count(), memory)

    def set_aside(self, frame: int) -> None:
        """Move the maps from this one on to temporary tables named `old_…`, and forget what came of them."""
        run, region = self.database.rows, self.database.first_region(frame)
        for table, key, first in (
            ("frames", "frame", frame),
            ("shapes", "frame", frame),
            ("regions", "region", region),
        ):
            run(f"DROP TABLE IF EXISTS temp.old_{table}")
            run(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table} WHERE {key} >= {first}")
            run(f"CREATE INDEX temp.old_{table}_by_key ON old_{table} ({key})")
            run(f"DELETE FROM {table} WHERE {key} >= ?", first)
        run("DELETE FROM links WHERE target >= ?", region)
        run("DELETE FROM events WHERE decided >= ?", frame)
        run("DELETE FROM memories WHERE frame > ?", frame)
        run("UPDATE meta SET value = value + 1 WHERE key = 'revision'")

    def commit(self) -> None:
        self.database.rows("COMMIT")
        self._relock()

    def roll_back(self) -> None:
        with suppress(sqlite3.Error, InputError):  # The error that led here matters more.
            self.database.connection.rollback()
            self._relock()

    def close(self) -> None:
        """Let go of the lock. What was not committed is dropped."""
        with suppress(sqlite3.Error):
            self.database.connection.rollback()

    def check_lock(self) -> None:
        if not self.database.connection.in_transaction:
            self._relock()

    def _relock(self) -> None:
        self._lock(wait_seconds=1)
        if self.database.value("PRAGMA data_version") != self._data_version:
            self.close()
            raise in_use(self.database.name)

    def _lock(self, wait_seconds: int) -> None:
        self.database.rows(f"PRAGMA busy_timeout = {wait_seconds * 1000}")
        try:
            self.database.rows("BEGIN IMMEDIATE")
        finally:
            self.database.rows(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000}")

    def _insert_rows(self, table: str, rows: list[tuple]) -> None:
        if rows:
            with explaining(self.database.name):
                marks = ", ".join("?" * len(rows[0]))
                self.database.connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


def _lay_out(connection: sqlite3.Connection, header: Header) -> sqlite3.Connection:
    connection.executescript(SCHEMA)
    connection.executemany("INSERT INTO meta VALUES (?, ?)", header.to_rows())
    connection.commit()
    return connection


def _pieces(array: np.ndarray, byte_starts: np.ndarray) -> list[bytearray]:
    """Byte arrays, which `sqlite3` binds without looking for an adapter."""
    whole, starts = bytearray(array.tobytes()), byte_starts.tolist()
    return [whole[start:stop] for start, stop in pairwise(starts)]
