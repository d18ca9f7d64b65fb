"""The table of events."""

import numpy as np
import pandas as pd

from keeptrack.holes.records import EVENT, UNDECIDED, Kind


def name_events(records: np.ndarray, times: np.ndarray) -> pd.DataFrame:
    records = np.sort(records, order=["frame", "id", "kind", "other_id"])
    return pd.DataFrame(
        {
            "time": times[records["frame"]],
            "kind": np.array([kind.name.lower() for kind in Kind])[records["kind"]],
            "id": records["id"],
            "other_id": pd.arrays.IntegerArray(records["other_id"].copy(), records["other_id"] == 0),
            "provisional": records["decided"] == UNDECIDED,
            "frame": records["frame"],
        }
    )


def read_events_off_links(
    regions: pd.DataFrame, links: pd.DataFrame, times: np.ndarray, open_ids: np.ndarray
) -> np.ndarray:
    """The published method's events: an ID begins or ends, by a split or merge if it links to another."""
    ids, frames = regions["id"].to_numpy(), regions["frame"].to_numpy()
    spans = regions.groupby("id")["frame"].agg(["min", "max"])
    strongest = links.sort_values("overlap", kind="stable")
    source, target = strongest["source"].to_numpy(), strongest["target"].to_numpy()
    source, target = (keys[ids[source] != ids[target]] for keys in (source, target))
    parents = {(ids[b], frames[b]): ids[a] for a, b in zip(source, target, strict=True)}
    heirs = {(ids[a], frames[a]): ids[b] for a, b in zip(source, target, strict=True)}
    cut = set(regions.loc[regions["cut"], ["id", "frame"]].itertuples(index=False, name=None))

    events, still_open = [], set(open_ids)
    for id, first, last in spans.itertuples(name=None):
        if (id, first) in parents:
            events.append((first, Kind.SPLIT, parents[id, first], id, first))
        elif first > 0 and (id, first) not in cut:
            events.append((first, Kind.BIRTH, id, 0, first))
        decided = UNDECIDED if id in still_open else last + 1
        if (id, last) in heirs:
            events.append((last + 1, Kind.MERGE, heirs[id, last], id, decided))
        elif last < len(times) - 1 and (id, last) not in cut:
            events.append((last + 1, Kind.DEATH, id, 0, decided))
    return np.array(events, EVENT)
