"""Writing the layer of the solution: regions, IDs, links, events and the method's memory."""

import zlib
from zipfile import BadZipFile

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.schema import REGION_FIELDS
from keeptrack.holes.methods.contract import Memory, Solution
from keeptrack.holes.records import CANDIDATE, EVENT, State

_SET_ASIDE = {
    "frames": ("frame", "frame"),
    "shapes": ("frame", "frame"),
    "regions": ("region", "region"),
    "links": ("target", "region"),
    "events": ("decided", "frame"),
    "states": ("frame", "frame"),
}
"""For each table: the column that orders its rows, and what that column counts."""
_ID_COLUMNS = {
    "regions": ("id", "own_id"),
    "events": ("id", "other_id"),
    "pending_events": ("id", "other_id"),
    "states": ("id",),
    "renames": ("old_id", "new_id"),
}


def append(database: Database, solution: Solution, first_frame: int) -> None:
    """Store the solution of the next maps."""
    regions, insert = solution.regions, database.connection.insert
    frames = range(first_frame, first_frame + len(regions.days))
    keys = database.first_region(first_frame) + regions.region_starts
    columns = regions.times_ns.tolist(), keys[:-1].tolist(), np.diff(keys).tolist()
    insert("frames", list(zip(frames, *columns, strict=True)))

    unseen = blobs.pack_runs(regions.unseen, regions.unseen_starts)
    outlines = blobs.pack_runs(regions.runs, regions.run_starts, groups=regions.region_starts)
    runs = [first + rest for first, rest in zip(unseen, outlines, strict=True)]
    candidates = solution.candidates[np.argsort(solution.candidates["region"], kind="stable")]
    offsets = np.searchsorted(candidates["region"], keys) * candidates.itemsize
    reasons = blobs.split_bytes(candidates, offsets)
    if database.path:
        runs, reasons = list(map(blobs.shrunk, runs)), list(map(blobs.shrunk, reasons))
    insert("shapes", list(zip(frames, runs, reasons, strict=True)))

    known = [name for name in REGION_FIELDS if not np.isnan(regions.table[name]).all()]
    if known:  # Each cell costs alike, and plain masks leave a third of the columns unknown.
        insert(f"regions ({', '.join(known)})", regions.table[known].tolist())
    insert("links", solution.links.tolist())
    insert("events", solution.events.tolist())
    insert("states (frame, id, state)", solution.states.tolist(), verb="REPLACE")


def put_pending_events(database: Database, events: np.ndarray) -> None:
    database.rows("DELETE FROM pending_events")
    database.connection.insert("pending_events", events.tolist())


def pending_events(database: Database) -> np.ndarray:
    """With the IDs that the method gave."""
    return database.array(EVENT, "SELECT * FROM pending_events")


def set_aside(database: Database, frame: int) -> None:
    """Move the solution from this frame on to temporary tables named `old_…`."""
    first = {"frame": frame, "region": database.first_region(frame)}
    for table, (column, counted) in _SET_ASIDE.items():
        later = f"FROM {table} WHERE {column} >= {first[counted]}"
        database.rows(f"DROP TABLE IF EXISTS temp.old_{table}")
        database.rows(f"CREATE TEMP TABLE old_{table} AS SELECT * {later}")
        database.rows(f"CREATE INDEX temp.old_{table}_in_order ON old_{table} ({column})")
        database.rows(f"DELETE {later}")
    database.rows("DELETE FROM memories WHERE frame > ?", frame)
    mark_revised(database)


def mark_revised(database: Database) -> None:
    """Tell open readers that what they have read no longer holds."""
    database.rows("UPDATE meta SET value = value + 1 WHERE key = 'revision'")


def renumber(database: Database, numbers: np.ndarray) -> None:
    """Give the hole with ID i the number `numbers[i]`, wherever it is named."""
    database.rows("CREATE TEMP TABLE numbers (old INTEGER PRIMARY KEY, new INTEGER)")
    database.connection.insert("numbers", list(enumerate(numbers.tolist())))
    for table, columns in _ID_COLUMNS.items():
        for column in columns:  # By way of negative numbers, since no two rows may share a key meanwhile.
            new = f"(SELECT new FROM numbers WHERE old = {column})"
            database.rows(f"UPDATE {table} SET {column} = -{new} WHERE {column} > 0")
            database.rows(f"UPDATE {table} SET {column} = -{column} WHERE {column} < 0")
    database.rows("DROP TABLE temp.numbers")
    for frame in range(database.frame_count()):
        stored = database.value("SELECT candidates FROM shapes WHERE frame = ?", frame)
        candidates = np.frombuffer(blobs.restored(stored), CANDIDATE).copy()
        candidates["id"] = numbers[candidates["id"]]
        database.rows(
            "UPDATE shapes SET candidates = ? WHERE frame = ?", blobs.shrunk(candidates.tobytes()), frame
        )


def last_id(database: Database) -> int:
    """The highest ID that the method has given."""
    uncorrected = (
        "SELECT id FROM regions INDEXED BY regions_by_id WHERE own_id IS NULL ORDER BY id DESC LIMIT 1"
    )
    corrected = "SELECT max(own_id) FROM regions WHERE id IN (SELECT new_id FROM renames)"
    return max(database.value(uncorrected) or 0, database.value(corrected) or 0)


def unended(database: Database) -> dict[int, int]:
    """The `State` of each of the method's IDs that a later map could still continue."""
    query = """SELECT id,
        coalesce((SELECT state FROM states WHERE id = seen.id ORDER BY frame DESC LIMIT 1), ?)
        FROM (SELECT DISTINCT id FROM regions UNION SELECT old_id FROM renames) AS seen
        WHERE id NOT IN (SELECT number FROM corrections WHERE number)"""
    return {id: state for id, state in database.rows(query, State.OPEN.value) if state != State.ENDED}


def save_memory(database: Database, frame: int, revision: int, memory: Memory, keep: bool) -> None:
    """Store what the method remembers before this frame. Unless `keep`, the next memory replaces it."""
    database.rows("DELETE FROM memories WHERE NOT kept OR revision != ?", revision)
    stored = blobs.pack_arrays(memory)
    database.rows("INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?)", frame, revision, keep, stored)


def last_memory_frame(database: Database, frame: int, revision: int) -> int | None:
    """The latest frame, up to this one, from which the method can carry on."""
    return database.value(
        "SELECT max(frame) FROM memories WHERE frame <= ? AND revision = ?", frame, revision
    )


def load_memory(database: Database, frame: int, revision: int) -> Memory | None:
    """None if it is missing, outdated or damaged: it is only a cache."""
    stored = database.value("SELECT memory FROM memories WHERE frame = ? AND revision = ?", frame, revision)
    try:
        return None if stored is None else blobs.unpack_arrays(stored)
    except (BadZipFile, ValueError, zlib.error):
        return None
