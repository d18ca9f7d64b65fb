"""The layer of corrections, and the renames of IDs that they come to in the present solution.

Regions are stored with their corrected ID, and with the method's as `own_id` where that differs.
Events, states and candidates are stored as the method gave them, and renamed as they are read.
"""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import record

JOIN, SEPARATE = "join", "separate"


class Place(NamedTuple):
    """A point inside a hole, in one map, by which a user can tell what a correction is about."""

    time_ns: int
    lat: float
    lon: float


class Correction(NamedTuple):
    correction: int
    kind: str
    place: Place
    """In the hole whose ID is kept, or in the first sighting that is to be another hole."""
    other_place: Place | None
    """In the hole that is joined to it."""
    number: int | None
    """The ID of the hole that is separated."""


class Rename(NamedTuple):
    correction: int
    old_id: int
    new_id: int
    frame: int
    """The first to which it applies."""

    @property
    def is_join(self) -> bool:
        return self.frame == 0


class Meant(NamedTuple):
    """One sighting of a hole that a correction names."""

    time_ns: int
    runs: np.ndarray


def add(database: Database, kind: str, place: Place, other: Place | None, number: int | None) -> int:
    """Store a correction, and return its key."""
    database.connection.insert("corrections", [(None, kind, *place, *(other or (None,) * 3), number, False)])
    return database.value("SELECT max(correction) FROM corrections")


def add_meant(database: Database, correction: int, side: int, sightings: list[Meant]) -> None:
    for time_ns, runs in sightings:
        (stored,) = blobs.pack_runs(runs, np.array([0, len(runs)]))
        database.connection.insert("meant", [(correction, side, time_ns, stored)])


def meant(database: Database, correction: int, side: int) -> list[Meant]:
    """In order of time. Side 0 is the hole that keeps its ID, and side 1 the one that gets another."""
    query = "SELECT time_ns, runs FROM meant WHERE correction = ? AND side = ? ORDER BY time_ns"
    shape = database.header.layout.grid.shape
    with database.unpacking():
        rows = database.rows(query, correction, side)
        return [Meant(time_ns, blobs.unpack_runs([runs], 1, shape)[0]) for time_ns, runs in rows]


def redate(database: Database, old_ns: int, new_ns: int) -> None:
    """Follow a map to which a further view has given another time."""
    for table, column in (("meant", "time_ns"), ("corrections", "time_ns"), ("corrections", "other_time_ns")):
        database.rows(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", new_ns, old_ns)


def withdraw(database: Database, correction: int) -> None:
    """Its row stays, so that its number is never given to another hole."""
    database.rows("UPDATE corrections SET withdrawn = 1 WHERE correction = ?", correction)


def standing(database: Database) -> list[Correction]:
    """The corrections that were not withdrawn, in the order in which they were made."""
    rows = database.rows("SELECT * FROM corrections WHERE NOT withdrawn ORDER BY correction")
    corrections = []
    for key, kind, time_ns, lat, lon, *other, number, _ in rows:
        other_place = Place(*other) if kind == JOIN else None
        corrections.append(Correction(key, kind, Place(time_ns, lat, lon), other_place, number))
    return corrections


def reserved_numbers(database: Database) -> list[int]:
    return [number for (number,) in database.rows("SELECT number FROM corrections WHERE number NOT NULL")]


def highest_number(database: Database) -> int:
    """Of those that are in use, retired or reserved, here or in the catalogue whose numbers it keeps."""
    query = """SELECT max(number) FROM (SELECT max(id) AS number FROM regions
        UNION ALL SELECT old_id FROM renames UNION ALL SELECT number FROM corrections
        UNION ALL SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'highest_number')"""
    return database.value(query) or 0


def ids_in_use(database: Database) -> list[int]:
    """Ascending, with those that joins have retired."""
    return [
        id for (id,) in database.rows("SELECT id FROM regions UNION SELECT old_id FROM renames ORDER BY 1")
    ]


def reserve_numbers(database: Database, highest: int) -> None:
    database.rows("REPLACE INTO meta VALUES ('highest_number', ?)", highest)


def renames(database: Database) -> list[Rename]:
    query = "SELECT correction, old_id, new_id, frame FROM renames ORDER BY correction, rowid"
    return [Rename(*row) for row in database.rows(query)]


def first_renames(database: Database) -> dict[int, Rename]:
    """By the key of each correction that is applied: the rename that stands for it."""
    return {rename.correction: rename for rename in reversed(renames(database))}


def unapplied(database: Database) -> list[int]:
    return sorted({one.correction for one in standing(database)} - first_renames(database).keys())


def separated_ids(database: Database) -> list[int]:
    """Those that only a correction gives, and the method knows nothing of."""
    return [cut.new_id for cut in renames(database) if not cut.is_join and cut.new_id != cut.old_id]


def renamed(ids: np.ndarray, frames: np.ndarray | int, renames: list[Rename]) -> np.ndarray:
    """The method's IDs in these frames, as the corrections leave them."""
    for rename in renames:
        ids = np.where((ids == rename.old_id) & (frames >= rename.frame), rename.new_id, ids)
    return ids


def frames_seen(database: Database, id: int) -> tuple[int, int] | None:
    """The first and the last frame that show a hole."""
    query = "SELECT frame FROM regions WHERE id = ? ORDER BY region {} LIMIT 1"
    first, last = (database.value(query.format(order), id) for order in ("ASC", "DESC"))
    return None if first is None else (first, last)


def regions_of(database: Database, id: int, after: list[Rename]) -> np.ndarray:
    """The regions that have an ID after just these renames: their key, frame, method's ID and area."""
    query = """SELECT region, frame, coalesce(own_id, id), area_sr FROM regions
        WHERE id IN (SELECT ? UNION SELECT new_id FROM renames) ORDER BY region"""
    regions = database.array(record("region frame own_id", "area_sr"), query, id)
    return regions[renamed(regions["own_id"], regions["frame"], after) == id]


def apply(database: Database, rename: Rename) -> None:
    link = _link_between(database, rename.old_id, rename.new_id) if rename.is_join else None
    if link:
        database.rows("INSERT INTO links (source, target, overlap) VALUES (?, ?, 0)", *link)
    database.connection.insert("renames", [(*rename, *(link or (None, None)))])
    _rename_regions(database, rename, first_region=0)


def apply_to_new_regions(database: Database, first_region: int) -> None:
    for rename in renames(database):
        _rename_regions(database, rename, first_region)


def undo(database: Database) -> None:
    """Give every region the method's ID again."""
    database.connection.run_script(
        """UPDATE regions SET id = own_id, own_id = NULL
            WHERE id IN (SELECT new_id FROM renames) AND own_id NOT NULL;
        DELETE FROM links WHERE (target, source) IN (SELECT target, source FROM renames);
        DELETE FROM renames"""
    )


def _rename_regions(database: Database, rename: Rename, first_region: int) -> None:
    first_region = max(first_region, database.first_region(rename.frame))
    query = "UPDATE regions SET own_id = coalesce(own_id, id), id = ? WHERE id = ? AND region >= ?"
    database.rows(query, rename.new_id, rename.old_id, first_region)


def _link_between(database: Database, one: int, other: int) -> tuple[int, int] | None:
    """What the lineage lacks once two IDs are one: a link to the first region of the later."""
    query = (
        "SELECT id, frame, min(region) AS first FROM regions WHERE id IN (?, ?) GROUP BY id ORDER BY first"
    )
    (earlier, _, _), *later = database.rows(query, one, other)
    for _, frame, target in later:
        query = "SELECT max(region) FROM regions WHERE id = ? AND region < ?"
        source = database.value(query, earlier, database.first_region(frame))
        is_linked = database.value("SELECT 1 FROM links WHERE target = ? AND source = ?", target, source)
        if source is not None and not is_linked:
            return source, target
    return None
