"""Reading what the method concluded about holes, with the user's corrections applied."""

import json
from collections.abc import Iterable

import numpy as np

from keeptrack.holes.catalogue.store import blobs, corrections
from keeptrack.holes.catalogue.store.corrections import Rename, renamed
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import CANDIDATE, EVENT, Kind, State

_BEGINNINGS = {Kind.BIRTH: "id", Kind.SPLIT: "other_id"}
_ENDINGS = {Kind.DEATH: "id", Kind.MERGE: "other_id"}


def states_at(database: Database, frame: int, ids: Iterable[int]) -> np.ndarray:
    """The `State` of each of these holes, as a catalogue that ended with this frame would have it."""
    ids = np.fromiter(ids, np.int64)
    renames = [rename for rename in corrections.renames(database) if rename.frame <= frame]
    own_ids = np.union1d(ids, [rename.old_id for rename in renames]).astype(np.int64)
    own_ids = np.setdiff1d(own_ids, corrections.separated_ids(database))
    # A hole that is joined to another, but still to come, keeps nothing open.
    involved = {id for rename in renames for id in (rename.old_id, rename.new_id)}
    own_ids = np.setdiff1d(own_ids, [id for id in involved if not _is_seen_by(database, id, frame)])

    query = """SELECT coalesce(
        (SELECT state FROM states WHERE id = value AND frame <= ? ORDER BY frame DESC LIMIT 1), ?
    ) FROM json_each(?)"""
    own_states = database.rows(query, frame, State.OPEN.value, json.dumps(own_ids.tolist()))
    states = dict.fromkeys(ids.tolist(), State.ENDED.value)
    for id, (state,) in zip(renamed(own_ids, frame, renames).tolist(), own_states, strict=True):
        states[id] = min(states.get(id, state), state)
    return np.array([states[id] for id in ids.tolist()], np.int64)


def events(database: Database, span: range, stored: int, pending: np.ndarray) -> np.ndarray:
    """The EVENT records that began within `span`, in a catalogue of `stored` maps with these pending."""
    query = "SELECT * FROM events WHERE frame >= ? AND frame < ? AND decided < ?"
    settled = database.array(EVENT, query, span.start, span.stop, stored)
    pending = pending[(pending["frame"] >= span.start) & (pending["frame"] < span.stop)]
    records = np.concatenate([settled, pending])
    renames = corrections.renames(database)
    if not renames:
        return records
    for name in ("id", "other_id"):
        records[name] = renamed(records[name], records["frame"], renames)
    return records[[_still_stands(database, event, renames, stored) for event in records]]


def candidates(database: Database, frame: int) -> np.ndarray:
    """The CANDIDATE records that were stored with a map."""
    stored = database.value("SELECT candidates FROM shapes WHERE frame = ?", frame)
    with database.unpacking():
        return with_corrected_ids(database, np.frombuffer(blobs.restored(stored), CANDIDATE), frame)


def with_corrected_ids(database: Database, candidates: np.ndarray, frame: int) -> np.ndarray:
    corrected = candidates.copy()
    corrected["id"] = renamed(candidates["id"], frame, corrections.renames(database))
    return corrected


def _is_seen_by(database: Database, own_id: int, frame: int) -> bool:
    query = """SELECT 1 FROM regions WHERE id IN (SELECT ?1 UNION SELECT new_id FROM renames)
        AND coalesce(own_id, id) = ?1 AND region < ?2 LIMIT 1"""
    return bool(database.value(query, own_id, database.first_region(frame + 1)))


def _still_stands(database: Database, event: np.void, renames: list[Rename], stored: int) -> bool:
    """Whether an event is still one. A hole has one beginning and one end, and never merges with itself."""
    kind, frame = Kind(event["kind"]), int(event["frame"])
    if event["id"] == event["other_id"]:
        return False
    id = int(event[(_BEGINNINGS | _ENDINGS).get(kind, "id")])
    seen = corrections.frames_seen(database, id)
    if seen is None or id not in {rename.new_id for rename in renames}:
        return True
    first, last = seen
    if kind in _BEGINNINGS:
        return frame <= first
    if kind in _ENDINGS:
        return frame > last and states_at(database, stored - 1, [id])[0] != State.OPEN
    return frame > first
