"""A catalogue as users see it."""

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.holes.catalogue import rasters, tables
from keeptrack.holes.catalogue.corrections import corrections_table
from keeptrack.holes.catalogue.events import name_events, read_events_off_links
from keeptrack.holes.catalogue.moments import time_slice
from keeptrack.holes.catalogue.store import conclusions, format1, queries, solution, sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.tracks import crossings_of, tracks_of
from keeptrack.holes.records import State
from keeptrack.holes.regions.frames import Regions

if TYPE_CHECKING:
    import networkx as nx
    import xarray as xr

    from keeptrack.holes.catalogue.explain import Explanation


def open_catalogue(path: PathLike) -> "Catalogue":
    """Open a stored catalogue. It shows the maps that were committed at this moment, even during a run."""
    return Catalogue(Database.open(Path(path)))


class Catalogue:
    """Tracked holes. Each table is read when it is first used; `docs/catalogue.md` explains the columns."""

    def __init__(self, database: Database) -> None:
        self.database, header = database, database.header
        self.path, self.version, self.method = database.path, header.version, header.method
        self.layout, self.hindsight = header.layout, header.hindsight
        self.settings = format1.own_settings(header) if database.format == 1 else header.settings
        with database.snapshot():
            self._revision = database.revision()
            self._stored = self.span = range(database.frame_count())
            self._pending = solution.pending_events(database)

    def __len__(self) -> int:
        """The number of maps."""
        return len(self.span)

    @cached_property
    def times(self) -> np.ndarray:
        """The maps' times, ascending."""
        with self.reading() as database:
            return database.times_ns(self.span.start, self.span.stop).view("datetime64[ns]")

    @cached_property
    def frames(self) -> pd.DataFrame:
        """A row per map."""
        with self.reading() as database:
            return tables.read_frames(database, self.span)

    @cached_property
    def regions(self) -> pd.DataFrame:
        """A row per region."""
        return self._regions_where()

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row per ID per map, its regions taken together."""
        return tables.history_of(self.regions)

    @cached_property
    def tracks(self) -> pd.DataFrame:
        """A row per ID."""
        return tracks_of(self.history, self.events, self.crossings, self._open_ids)

    @cached_property
    def crossings(self) -> pd.DataFrame:
        """When each hole crossed the central meridian as seen from Earth, and when it next will."""
        return crossings_of(self.history, self._open_ids, self.times[-1:])

    @cached_property
    def links(self) -> pd.DataFrame:
        """The edges of the lineage graph, from an earlier region to a later."""
        with self.reading() as database:
            return pd.DataFrame(queries.links(database, self.span))[["source", "target", "overlap"]]

    @cached_property
    def events(self) -> pd.DataFrame:
        """Births, deaths, splits, merges, hidings and returns."""
        whole = self._part(self._stored)
        if self.method == "published":
            records = read_events_off_links(whole.regions, whole.links, whole.times, whole._open_ids)
        else:
            with self.reading() as database:
                records = conclusions.events(database, self.span, len(whole), self._pending)
        frame = records["frame"]
        return name_events(records[(frame >= self.span.start) & (frame < self.span.stop)], whole.times)

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """The inputs that were left out, and why."""
        return pd.DataFrame(sources.skipped(self.database), columns=["input", "reason"])

    @cached_property
    def corrections(self) -> pd.DataFrame:
        """What the user has stated by `join` and `separate`, and whether each found its holes."""
        with self.reading() as database:
            return corrections_table(database)

    def labels(self) -> "xr.DataArray":
        """IDs on the input's own grid and in its order; 0 is no hole. Maps are read as they are indexed."""
        return rasters.stack(self, "labels")

    def observed(self) -> "xr.DataArray":
        """Like `labels()`: False where nothing was seen."""
        return rasters.stack(self, "observed")

    def track(self, id: int) -> pd.DataFrame:
        """One ID's rows of `history`, read without the rest."""
        regions = self._regions_where(id=int(id))
        if regions.empty:
            raise InputError(f"{self.database.name} has no hole with the ID {id}.")
        return tables.history_of(regions)

    def during(self, start: Any = None, end: Any = None) -> "Catalogue":
        """The maps from `start` to `end`, both included, as a catalogue. A date as `end` includes its day."""
        first, last = time_slice(self.times, start, end)
        if first == last and len(self):
            raise InputError(
                f"{self.database.name} has no map in that time range. "
                f"Its maps run from {pd.Timestamp(self.times[0])} to {pd.Timestamp(self.times[-1])}."
            )
        return self._part(self.span[first:last])

    def pieces(self, maps: int = 1024) -> Iterator["Catalogue"]:
        """The catalogue a few maps at a time, for work in bounded memory."""
        for start in range(0, max(len(self), 1), maps):
            yield self._part(self.span[start : start + maps])

    def shapes(self, start: int, stop: int) -> Regions:
        """The regions of the frames from `start` up to `stop`, with their runs on `layout.grid`."""
        with self.reading() as database:
            return database.regions(start, stop)

    def hull(self, region: int) -> np.ndarray:
        """The corners of a region's convex hull as (lon, lat); none if it rings a pole."""
        frame = self._regions_where(region=int(region))["frame"]
        if frame.empty:
            raise InputError(f"{self.database.name} has no region with the key {region}.")
        return rasters.hull(self.shapes(frame.item(), frame.item() + 1), region, self.layout.grid)

    def graph(self) -> "nx.DiGraph":
        """Regions and their links. An edge's `cost` is 0 within one ID, and otherwise 1 − `overlap`."""
        from keeptrack.holes.catalogue.graph import graph_of

        return graph_of(self.regions, self.links)

    def lineage(self, source: int, target: int) -> list[int]:
        """The region keys along the cheapest path between two regions; none if nothing joins them."""
        from keeptrack.holes.catalogue.graph import cheapest_path

        return cheapest_path(self.regions, self.links, source, target)

    def explain(self, id: int, time: Any = None) -> list["Explanation"]:
        """Why each region of this ID has it: in the map nearest to `time`, or else in its first."""
        from keeptrack.holes.catalogue.explain import explain

        return explain(self, id, time)

    def export(self, path: PathLike, table: str | None = None, *, overwrite: bool = False) -> None:
        """Write a table, the labels, the outlines or the graph. The extension of `path` chooses."""
        from keeptrack.holes.catalogue.export import export

        export(self, path, table, overwrite)

    def summary(self, rows: int = 15) -> tuple[int, pd.DataFrame]:
        """The number of IDs, and the most often seen of them. It is quick on a catalogue of any size."""
        with self.reading() as database:
            return tables.read_summary(database, self.span, rows)

    def __repr__(self) -> str:
        span = f", {pd.Timestamp(self.times[0])} to {pd.Timestamp(self.times[-1])}" if len(self) else ""
        return f"<Catalogue: {self.summary(0)[0]:,} holes in {len(self):,} maps{span}, {self.method} method>"

    def _repr_html_(self) -> str:
        heading = f"<p><strong>{escape(repr(self).strip('<>'))}</strong></p>"
        count, table = self.summary()
        if count == 0:
            return heading
        caption = f"<p>The {len(table)} seen most often:</p>" if count > len(table) else ""
        return heading + caption + table.to_html(index=False, formatters=tables.SUMMARY_FORMATS, border=0)

    @cached_property
    def _open_ids(self) -> np.ndarray:
        """The IDs that a map after the last could still continue."""
        if self.span.stop < self._stored.stop:
            later = self._part(self._stored[self.span.stop - 1 :])
            return np.union1d(later._open_ids, later.regions["id"])
        with self.reading() as database:
            ids = queries.ids(database, self._stored)
            return ids[conclusions.states_at(database, self._stored.stop - 1, ids) != State.ENDED]

    def _regions_where(self, **equal_to: int) -> pd.DataFrame:
        with self.reading() as database:
            records = queries.regions(database, self.span, **equal_to)
        return tables.regions_table(records, self.times[records["frame"] - self.span.start])

    def reading(self) -> AbstractContextManager[Database]:
        """The file, held still. This raises if the solution has changed since the catalogue was opened."""
        return self.database.snapshot(self._revision)

    def _part(self, span: range) -> "Catalogue":
        if span == self.span:
            return self
        part = copy.copy(self)
        cached = (name for name, member in vars(Catalogue).items() if isinstance(member, cached_property))
        for name in cached:
            vars(part).pop(name, None)
        part.span = span
        return part
