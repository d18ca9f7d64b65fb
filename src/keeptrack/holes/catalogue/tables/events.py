"""The table of events."""

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import conclusions, corrections, queries
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import EVENT, UNDECIDED, Kind, State


def events_table(maps: MapRange) -> pd.DataFrame:
    """The events that began in these maps, as the whole catalogue has them."""
    opened = maps.opened
    with maps.reading() as database:
        if maps.method == "published":
            records = _events_from_links(database, maps.span, opened.frames)
        else:
            records = conclusions.events(database, maps.span, opened.frames, opened.pending_events)
    records = np.sort(records, order=["frame", "id", "kind", "other_id"])
    is_provisional = records["decided"] == UNDECIDED
    columns = {
        "time": maps.times[records["frame"] - maps.span.start],
        "kind": np.array([kind.name.lower() for kind in Kind])[records["kind"]],
        "id": records["id"],
        "other_id": pd.arrays.IntegerArray(records["other_id"].copy(), records["other_id"] == 0),
        "provisional": is_provisional,
        "frame": records["frame"],
        "decided_frame": pd.arrays.IntegerArray(records["decided"].copy(), is_provisional),
    }
    return pd.DataFrame(columns)


def _events_from_links(database: Database, span: range, stored: int) -> np.ndarray:
    """The published method has none: an ID begins or ends, by a split or merge if it links to another."""
    ids = queries.ids(database, range(max(span.start - 1, 0), span.stop))
    states = conclusions.states_at(database, stored - 1, ids).tolist()
    lives = queries.lives(database, ids, stored).tolist()
    # Where the user has separated a hole, nothing was seen to happen.
    cuts = [rename for rename in corrections.renames(database) if not rename.is_join]
    cut_short = {cut.old_id for cut in cuts if cut.old_id != cut.new_id}
    cut_off = {cut.new_id for cut in cuts if cut.old_id != cut.new_id}
    events = []
    for id, (first, last), state in zip(ids.tolist(), lives, states, strict=True):
        if first in span and first > 0 and id not in cut_off:
            if parent := queries.closest_relative(database, id, first, "source"):
                events.append((first, Kind.SPLIT, parent, id, first))
            elif not queries.is_cut(database, id, first):
                events.append((first, Kind.BIRTH, id, 0, first))
        if last + 1 in span and id not in cut_short:
            decided = last + 1 if state == State.ENDED else UNDECIDED
            if heir := queries.closest_relative(database, id, last, "target"):
                events.append((last + 1, Kind.MERGE, heir, id, decided))
            elif not queries.is_cut(database, id, last):
                events.append((last + 1, Kind.DEATH, id, 0, decided))
    return np.array(events, EVENT)
