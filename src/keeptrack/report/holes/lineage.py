"""The layout of the lineage chart, which the page and Matplotlib both draw."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.view import Catalogue

MAX_TRACKS = 5000
MAX_SPELLS = 8000
MAX_OWN_ROWS = 45


class Lineage(NamedTuple):
    tracks: pd.DataFrame
    """The rows of `Catalogue.tracks` that are drawn, by ID, with the chart's `row`."""
    sightings: pd.DataFrame
    """Their `history` by ID and time, with the number of each sighting's `spell`."""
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

    @property
    def shares_rows(self) -> bool:
        return len(self.tracks) > MAX_OWN_ROWS


def lineage_of(catalogue: Catalogue) -> Lineage:
    tracks = catalogue.tracks.set_index("id")
    prominence = tracks["mean_area_sr"] * tracks["n_frames"]
    tracks = tracks.loc[prominence.nlargest(MAX_TRACKS).index].sort_index()
    events = catalogue.events
    events = events[events["id"].isin(tracks.index)]
    marked = _marked_events(events, tracks)

    history = catalogue.history
    sightings = history[history["id"].isin(tracks.index)].sort_values(["id", "frame"])
    spell, bridged_maps = _number_spells(sightings["id"].to_numpy(), sightings["frame"].to_numpy())
    sightings = sightings.assign(spell=spell)
    spells = sightings.groupby("spell").agg(id=("id", "first"), start=("time", "min"), end=("time", "max"))

    times = catalogue.times
    hidden = _hidden_spells(events, tracks, times)
    margin = np.median(np.diff(times)) / 2 if len(times) > 1 else np.timedelta64(1, "h")
    tracks = tracks.assign(row=_rows(tracks, marked, hidden))
    return Lineage(tracks, sightings, spells, hidden, marked, bridged_maps, np.timedelta64(margin, "ns"))


def _marked_events(events: pd.DataFrame, tracks: pd.DataFrame) -> pd.DataFrame:
    drawable = events["other_id"].isna() | events["other_id"].isin(tracks.index)
    events = events[drawable & ~events["kind"].isin(["hidden", "return"])]
    other = tracks.reindex(events["other_id"].fillna(0).to_numpy(int))
    return events.assign(
        other_time=np.where(events["kind"] == "split", other["first_seen"], other["last_seen"])
    )


def _number_spells(ids: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, int]:
    """Each sighting's spell, and the longest absence that is bridged to keep to `MAX_SPELLS`."""
    begins = np.diff(ids, prepend=0) != 0
    absences = np.where(begins, 0, np.diff(frames, prepend=0) - 1)
    spare = MAX_SPELLS - begins.sum()
    bridged = int(np.sort(absences)[-spare - 1]) if spare < len(absences) else 0
    return np.cumsum(begins | (absences > bridged)), bridged


def _hidden_spells(events: pd.DataFrame, tracks: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    spells, since = [], {}
    for time, kind, id in events[["time", "kind", "id"]].itertuples(index=False):
        if kind == "hidden":
            since[id] = time
        elif kind == "return":  # A time range may begin while a hole is out of view.
            spells.append((id, since.pop(id, times[0]), time))
    spells += [(id, time, times[-1]) for id, time in since.items() if tracks.at[id, "fate"] == "open"]
    table = pd.DataFrame(spells, columns=["id", "start", "end"])
    table = table.astype({"id": int, "start": "M8[ns]", "end": "M8[ns]"})
    return table.loc[(table["end"] - table["start"]).nlargest(MAX_SPELLS).index].sort_index()


def _rows(tracks: pd.DataFrame, events: pd.DataFrame, hidden: pd.DataFrame) -> pd.Series:
    """Relatives lie side by side. In a crowd, a hole takes the free row nearest to a relative's."""
    kin = nx.Graph()
    kin.add_nodes_from(tracks.index)
    kin.add_edges_from(events[["id", "other_id"]].dropna().to_numpy(int).tolist())
    if len(tracks) <= MAX_OWN_ROWS:
        return pd.Series(range(len(tracks)), list(nx.dfs_preorder_nodes(kin)), int)

    starts = pd.concat([tracks["first_seen"], hidden.set_index("id")["start"]]).groupby(level=0).min()
    ends = pd.concat([tracks["last_seen"], hidden.set_index("id")["end"]]).groupby(level=0).max()
    room = (ends.max() - starts.min()) * min(0.05, 5 / len(tracks))  # For the next hole's label.
    free_from = np.full(len(tracks), np.iinfo(np.int64).min)
    rows: dict[int, int] = {}
    for id, start in starts.sort_values(kind="stable").items():
        beside = next((rows[other] for other in kin[id] if other in rows), 0)
        free = np.flatnonzero(free_from < start.value)
        rows[id] = free[np.abs(free - beside).argmin()]
        free_from[rows[id]] = (ends[id] + room).value
    return pd.Series(rows)
