"""The layout of the lineage chart, which the page and Matplotlib both draw."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.report.holes.layout.sightings import sightings_of

MAX_TRACKS = 5000
MAX_SPELLS = 8000
MAX_OWN_ROWS = 45

# A step between maps is an outage if it is longer than both of these.
_OUTAGE_STEPS, _OUTAGE = 4, np.timedelta64(5, "D")
_LONE_MAP_MARGIN = np.timedelta64(1, "h")
# Before each hole in a shared row there is room for its ID: this share of the chart, or less in a crowd.
_ROOM_FOR_ID = 0.05
_HOLES_WITH_FULL_ROOM = 100


class Lineage(NamedTuple):
    tracks: pd.DataFrame
    """The rows of `Catalogue.tracks` that are drawn, by ID, with the chart's `row`."""
    sightings: pd.Series
    """The number of the spell of each of their rows in `sightings_of`, by ID and time."""
    spells: pd.DataFrame
    """id, start, end: the stretches of maps in which a hole was seen."""
    hidden: pd.DataFrame
    """id, start, end: the stretches in which it was out of view."""
    events: pd.DataFrame
    """Births, deaths, splits and merges. `other_time` is when `other_id` was first or last seen."""
    bridged_maps: int
    """Absences of up to this many maps are drawn as if the hole had been seen."""
    margin: np.timedelta64
    """Half the usual step between maps: how far a sighting reaches to each side."""
    hole_count: int
    """Drawn or not."""

    @property
    def shares_rows(self) -> bool:
        return len(self.tracks) > MAX_OWN_ROWS


def lineage_of(catalogue: Catalogue) -> Lineage:
    # From a copy, so that the survey of all sightings behind this table is let go at once.
    all_tracks = catalogue.part(catalogue.span).tracks
    tracks = all_tracks.set_index("id")
    prominence = tracks["mean_area_sr"] * tracks["n_frames"]
    tracks = tracks.loc[prominence.nlargest(MAX_TRACKS).index].sort_index()
    events = catalogue.events
    events = events[events["id"].isin(tracks.index)]
    marked = _marked_events(events, tracks)

    times = catalogue.times
    seen = sightings_of(catalogue)[["id", "map"]]
    seen = seen[seen["id"].isin(tracks.index)].sort_values("id", kind="stable")
    seen["spell"], bridged_maps = _number_spells(seen["id"].to_numpy(), _slots(times)[seen["map"]])
    spells = seen.groupby("spell").agg(id=("id", "first"), start=("map", "min"), end=("map", "max"))
    spells = spells.assign(start=times[spells["start"]], end=times[spells["end"]])

    hidden = _hidden_spells(events, tracks, times)
    tracks = tracks.assign(row=_rows(tracks, marked, hidden))
    margin = _margin(times)
    return Lineage(tracks, seen["spell"], spells, hidden, marked, bridged_maps, margin, len(all_tracks))


def _margin(times: np.ndarray) -> np.timedelta64:
    if len(times) == 1:
        return _LONE_MAP_MARGIN
    return np.median(np.diff(times)) / 2


def _slots(times: np.ndarray) -> np.ndarray:
    """Each map's number, counting those that an outage lacks, so that no hole is drawn through one."""
    steps, usual = np.diff(times, prepend=times[:1]), 2 * _margin(times)
    is_outage = (steps > _OUTAGE_STEPS * usual) & (steps > _OUTAGE)
    return np.where(is_outage, steps // usual, 1).cumsum()


def _marked_events(events: pd.DataFrame, tracks: pd.DataFrame) -> pd.DataFrame:
    drawable = events["other_id"].isna() | events["other_id"].isin(tracks.index)
    events = events[drawable & ~events["kind"].isin(["hidden", "return"])]
    other = tracks.reindex(events["other_id"].fillna(0).to_numpy(int))
    other_time = np.where(events["kind"] == "split", other["first_seen"], other["last_seen"])
    return events[["time", "kind", "id", "other_id", "provisional"]].assign(other_time=other_time)


def _number_spells(ids: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, int]:
    """Each sighting's spell, and the longest absence that is bridged to keep to `MAX_SPELLS`."""
    begins = np.diff(ids, prepend=0) != 0
    absences = np.where(begins, 0, np.diff(frames, prepend=0) - 1)
    spare = MAX_SPELLS - begins.sum()
    bridged = 0
    if spare < len(absences):
        bridged = int(np.sort(absences)[-spare - 1])
    return np.cumsum(begins | (absences > bridged)), bridged


def _hidden_spells(events: pd.DataFrame, tracks: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    spells, since = [], {}
    for time, kind, id in events[["time", "kind", "id"]].itertuples(index=False):
        if kind == "hidden":
            since[id] = time
        elif kind == "return":  # A time range may begin while a hole is out of view.
            spells.append((id, since.pop(id, times[0]), time))
    for id, time in since.items():
        if tracks.at[id, "fate"] == "open":
            spells.append((id, time, times[-1]))
    table = pd.DataFrame(spells, columns=["id", "start", "end"])
    table = table.astype({"id": int, "start": "M8[ns]", "end": "M8[ns]"})
    longest = (table["end"] - table["start"]).nlargest(MAX_SPELLS).index
    return table.loc[longest].sort_index()


def _rows(tracks: pd.DataFrame, events: pd.DataFrame, hidden: pd.DataFrame) -> pd.Series:
    """Relatives lie side by side. In a crowd, a hole takes the free row nearest to a relative's."""
    kin = nx.Graph()
    kin.add_nodes_from(tracks.index)
    kin.add_edges_from(events[["id", "other_id"]].dropna().to_numpy(int).tolist())
    if len(tracks) <= MAX_OWN_ROWS:
        return pd.Series(range(len(tracks)), list(nx.dfs_preorder_nodes(kin)), int)

    hidden = hidden.set_index("id")
    starts = pd.concat([tracks["first_seen"], hidden["start"]]).groupby("id").min()
    ends = pd.concat([tracks["last_seen"], hidden["end"]]).groupby("id").max()
    room = (ends.max() - starts.min()) * _ROOM_FOR_ID * min(1, _HOLES_WITH_FULL_ROOM / len(tracks))
    free_from = np.full(len(tracks), np.iinfo(np.int64).min)
    rows: dict[int, int] = {}
    for id, start in starts.sort_values(kind="stable").items():
        beside = next((rows[other] for other in kin[id] if other in rows), 0)
        free = np.flatnonzero(free_from < start.value)
        rows[id] = free[np.abs(free - beside).argmin()]
        free_from[rows[id]] = (ends[id] + room).value
    return pd.Series(rows)
