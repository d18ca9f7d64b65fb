"""Which IDs a replay changed."""

from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import record
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.observations import pixels_of, run_lengths
from keeptrack.holes.run.solver import MAPS_AT_ONCE

if TYPE_CHECKING:
    import pandas as pd

CHANGE = record("time_ns region old_id id")


def changed_ids(database: Database, start: int, former_times: dict[int, int]) -> np.ndarray:
    """A CHANGE for each region, from frame `start` on, most of which had another ID before the replay.

    `former_times` gives the time that a map had, if a further view has changed it.
    """
    old_times = database.times_ns(start, np.iinfo(np.int64).max, prefix="old_")
    old_frames = {time_ns: frame for frame, time_ns in enumerate(old_times.tolist(), start)}
    changes = []
    for first in range(start, database.frame_count(), MAPS_AT_ONCE):
        regions = database.regions(first, first + MAPS_AT_ONCE)
        for index, time_ns in enumerate(regions.times_ns.tolist()):
            frame = old_frames.get(former_times.get(time_ns, time_ns))
            if frame is None:
                continue
            new, old = regions.between(index, index + 1), database.regions(frame, frame + 1, prefix="old_")
            old_ids = _ids_under(new, old, database.header.layout.grid.shape)
            for place in np.flatnonzero((old_ids != new.table["id"]) & (old_ids != 0)):
                changes.append((time_ns, new.table["region"][place], old_ids[place], new.table["id"][place]))
    return np.array(changes, CHANGE)


def _ids_under(new: Regions, old: Regions, shape: tuple[int, int]) -> np.ndarray:
    """For each new region of one map, the old ID of most of its pixels that had one, or else 0."""
    if np.array_equal(new.run_starts, old.run_starts) and np.array_equal(new.runs, old.runs):
        return old.table["id"]
    old_ids = np.zeros(shape[0] * shape[1], np.int64)
    id_of_run = old.table["id"].repeat(np.diff(old.run_starts))
    old_ids[pixels_of(old.runs, shape[1])] = id_of_run.repeat(run_lengths(old.runs))
    found = np.zeros(len(new.table), np.int64)
    for place, runs in enumerate(np.split(new.runs, new.run_starts[1:])[:-1]):
        beneath = old_ids[pixels_of(runs, shape[1])]
        ids, counts = np.unique(beneath[beneath > 0], return_counts=True)
        if len(ids):
            found[place] = ids[counts.argmax()]
    return found


def changes_table(changes: np.ndarray) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(changes).rename(columns={"time_ns": "time"}).astype({"time": "datetime64[ns]"})


def describe_changes(changes: np.ndarray) -> list[str]:
    """A line for each pair of an old and a new ID."""
    if not len(changes):
        return ["No ID changed."]
    times_by_pair: dict[tuple[int, int], list[int]] = {}
    for time_ns, _, old_id, id in changes.tolist():
        times_by_pair.setdefault((old_id, id), []).append(time_ns)
    lines = ["IDs changed:"]
    for (old_id, id), times in sorted(times_by_pair.items()):
        first, last = np.array([times[0], times[-1]], "datetime64[ns]").astype("datetime64[s]")
        lines.append(f"  {old_id} became {id} in {len(times):,} of its regions, from {first} to {last}")
    return lines
