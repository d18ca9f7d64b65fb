"""Opening a catalogue's SQLite file, and reading arrays from it."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.schema import APPLICATION_ID, FORMAT_VERSION, Header
from keeptrack.holes.records import REGION, record
from keeptrack.holes.regions.frames import Regions, starts_of
from keeptrack.holes.sphere import sun

PATIENCE_SECONDS = 600
"""How long a reader waits for a commit, and a commit for a reader."""


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.connection, self.path = connection, path
        self.name = str(path or "the catalogue in memory")
        self._turn = threading.RLock()
        self.close = weakref.finalize(self, connection.close)
        try:
            self._check_format()
            self.header = Header.from_rows(self.rows("SELECT key, value FROM meta"))
        except InputError:
            self.close()
            raise

    @classmethod
    def open(cls, path: Path) -> "Database":
        if not path.is_file():
            raise InputError(f"{path}: there is no such catalogue. Make one with `keeptrack holes track`.")
        # Not read-only: after a kill, it is the first reader that rolls the unfinished batch back.
        with explaining(str(path)):
            return cls(connect(f"{path.absolute().as_uri()}?mode=rw"), path)

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise _no_catalogue(self.name)
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise InputError(
                f"{self.name} has the newer catalogue format {version}, and this release reads up to "
                f"format {FORMAT_VERSION}. Upgrade keeptrack."
            )

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        with explaining(self.name):
            return self.connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: Any) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def array(self, dtype: DTypeLike, query: str, *parameters: Any) -> np.ndarray:
        """Rows as records. NULL becomes NaN."""
        with explaining(self.name):
            return np.fromiter(self.connection.execute(query, parameters), dtype)

    @contextmanager
    def snapshot(self, revision: int | None = None) -> Iterator["Database"]:
        """Hold the file still for several queries. Maps are only ever added, unless its revision changes."""
        with self._turn:
            self.rows("SAVEPOINT reading")
            try:
                if revision not in (None, self.revision()):
                    raise InputError(f"{self.name} has taken a late map since it was opened. Open it again.")
                yield self
            finally:
                self.rows("RELEASE reading")

    def revision(self) -> int:
        return int(self.value("SELECT value FROM meta WHERE key = 'revision'"))

    def frame_count(self) -> int:
        return self.value("SELECT coalesce(max(frame) + 1, 0) FROM frames")

    def first_region(self, frame: int) -> int:
        """How many regions the maps before this one hold."""
        return self.value("SELECT first_region + regions FROM frames WHERE frame = ?", frame - 1) or 0

    def last_id(self, frame: int) -> int:
        """The highest ID in the maps before this one."""
        query = "SELECT id FROM regions INDEXED BY regions_by_id WHERE region < ? ORDER BY id DESC LIMIT 1"
        return self.value(query, self.first_region(frame)) or 0

    def times_ns(self, start: int, stop: int) -> np.ndarray:
        query = "SELECT time_ns FROM frames WHERE frame >= ? AND frame < ? ORDER BY frame"
        return self.array(record("time_ns"), query, start, stop)["time_ns"]

    def memory(self, frame: int) -> bytes | None:
        """What the method remembered before this map, if that was kept."""
        return self.value("SELECT memory FROM memories WHERE frame = ?", frame)

    def regions(self, start: int, stop: int, prefix: str = "") -> Regions:
        """Consecutive maps as they were matched. `prefix` selects tables that were set aside."""
        from keeptrack.holes.regions.codec import decode

        if start >= stop:
            return Regions.none()
        span = "WHERE frame >= ? AND frame < ? ORDER BY frame"
        columns = "time_ns first_region regions digest"
        query = f"SELECT {columns.replace(' ', ', ')} FROM {prefix}frames {span}"
        frames = self.array(record(columns), query, start, stop)
        region_starts, first = starts_of(frames["regions"]), int(frames["first_region"][0])
        query = f"SELECT * FROM {prefix}regions WHERE region >= ? AND region < ? ORDER BY region"
        table = self.array(REGION, query, first, first + int(region_starts[-1]))

        stream = b"".join(
            runs for (runs,) in self.rows(f"SELECT runs FROM {prefix}shapes {span}", start, stop)
        )
        runs, starts = decode(np.frombuffer(stream, np.uint8), *self.header.layout.grid.shape)
        lengths = np.diff(starts)
        if len(lengths) != len(frames) + len(table) or len(table) != region_starts[-1]:
            raise damaged(self.name)
        # Each map stores its unobserved runs, then the runs of each region.
        is_unseen = np.zeros(len(lengths), bool)
        is_unseen[region_starts[:-1] + np.arange(len(frames))] = True
        unseen_runs, times_ns = is_unseen.repeat(lengths), frames["time_ns"].copy()
        return Regions(
            times_ns,
            sun.to_days(times_ns.view("datetime64[ns]")),
            frames["digest"].copy(),
            region_starts,
            table,
            starts_of(lengths[~is_unseen]),
            runs[~unseen_runs],
            starts_of(lengths[is_unseen]),
            runs[unseen_runs],
        )


def connect(uri: str) -> sqlite3.Connection:
    """Transactions are explicit. The journal is SQLite's default, which network file systems support."""
    return sqlite3.connect(uri, PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn what SQLite says of a file into what its user can do."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise _no_catalogue(name) from None
        if code == sqlite3.SQLITE_BUSY:
            raise in_use(name) from None
        if code == sqlite3.SQLITE_CORRUPT:
            raise damaged(name) from None
        if code in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
        ):
            raise InputError(
                f"{name}: {error}. What was stored is safe. Check the free disk space and the permissions, "
                "then run the same command again."
            ) from None
        raise


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut short. Restore a copy, or track the maps again.")


def in_use(name: str) -> InputError:
    return InputError(f"{name} is locked: another run is writing to it. Wait for that run to finish.")


def _no_catalogue(name: str) -> InputError:
    return InputError(f"{name} exists but is not a keeptrack catalogue. Name another file.")
