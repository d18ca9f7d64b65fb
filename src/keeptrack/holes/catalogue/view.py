"""A catalogue as users see it."""

from functools import cached_property
from html import escape
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, overload

import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.holes.catalogue import finding, rasters
from keeptrack.holes.catalogue.corrections import corrections_table
from keeptrack.holes.catalogue.lineage import cheapest_path, graph_of, links_table
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.moments import Moment, is_year_or_month
from keeptrack.holes.catalogue.outlook import USUAL_DAYS, outlook
from keeptrack.holes.catalogue.outlook.crossings import crossings_table
from keeptrack.holes.catalogue.remembered import remembered
from keeptrack.holes.catalogue.store import queries, sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.tables.events import events_table
from keeptrack.holes.catalogue.tables.frames import SUMMARY_FORMATS, frames_table, summary_table
from keeptrack.holes.catalogue.tables.passages import passages_table
from keeptrack.holes.catalogue.tables.regions import Described, describe, history_table, regions_table
from keeptrack.holes.catalogue.tables.rotations import rotations_table
from keeptrack.holes.catalogue.tables.sightings import Survey, survey_of
from keeptrack.holes.catalogue.tables.totals import totals_table
from keeptrack.holes.catalogue.tables.tracks import fates_of, tracks_table
from keeptrack.holes.settings import Settings

if TYPE_CHECKING:
    import networkx as nx
    import xarray as xr
    from astropy.coordinates import SkyCoord
    from sunpy.map import GenericMap

    from keeptrack.holes.catalogue.explain import Explanation


def open_catalogue(path: PathLike) -> "Catalogue":
    """Open a stored catalogue. It shows the maps that were committed at this moment, even during a run.

    Parameters
    ----------
    path
        A file made by `track_holes` or `keeptrack holes track`, of this or any earlier release.
    """
    return Catalogue(Database.open(Path(path)))


class Catalogue(MapRange):
    """Tracked holes. Each table is read when it is first used; `docs/catalogue.md` explains the columns."""

    @cached_property
    def settings(self) -> Settings:
        """The settings that it is tracked with."""
        return self.database.settings

    @cached_property
    def frames(self) -> pd.DataFrame:
        """A row per map."""
        return frames_table(self)

    @cached_property
    def regions(self) -> pd.DataFrame:
        """A row per region."""
        return regions_table(self._described)

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row per ID per map, its regions taken together."""
        return history_table(self._described)

    @cached_property
    def totals(self) -> pd.DataFrame:
        """A row per map: hole area and open flux by hemisphere, polarity and class, and what faces Earth."""
        return pd.concat(map(totals_table, self.pieces()), ignore_index=True)

    @cached_property
    def tracks(self) -> pd.DataFrame:
        """A row per ID."""
        return tracks_table(self._survey, self._fates, self.crossings)

    @cached_property
    def passages(self) -> pd.DataFrame:
        """A row per hole per passage across the disk, measured at its best view: the table for statistics."""
        return passages_table(self._survey)

    @cached_property
    def rotations(self) -> pd.DataFrame:
        """A row per Carrington rotation: the whole Sun's hole area and open flux, and that of each pole."""
        return rotations_table(self)

    @cached_property
    def crossings(self) -> pd.DataFrame:
        """When each hole crossed the central meridian as seen from Earth, and when it next will."""
        return crossings_table(self._survey, self._fates.index[self._fates["fate"] == "open"].to_numpy())

    @cached_property
    def links(self) -> pd.DataFrame:
        """The edges of the lineage graph, from an earlier region to a later."""
        return links_table(self)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Births, deaths, splits, merges, hidings and returns."""
        return events_table(self)

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """The inputs that were left out, and why."""
        return pd.DataFrame(sources.skipped(self.database), columns=["input", "reason"])

    @cached_property
    def corrections(self) -> pd.DataFrame:
        """What the user has stated by `join` and `separate`, and whether each found its holes."""
        with self.reading() as database:
            return corrections_table(database)

    def outlook(
        self, at: Moment | None = None, days: float = USUAL_DAYS, under_way: bool = False
    ) -> pd.DataFrame:
        """A row for each coming passage of a known hole, in order of time. See `docs/outlook.md`.

        Parameters
        ----------
        at
            Use only the maps up to this time, and what was known then. A date includes its day.
            A catalogue that was tracked with hindsight refuses it.
        days
            How far beyond the last of those maps to look.
        under_way
            Also list the holes that have crossed, but whose streams have not yet passed Earth.
        """
        return outlook(self.known_at(at), days, under_way)

    def synoptic(self, at: Moment | None = None) -> "xr.DataArray":
        """The remembered Sun: how much of each pixel is hole, 0…1, from the best and latest looks at it.

        It is NaN where none of the maps of the last 60 days saw anything.

        Parameters
        ----------
        at
            Use only the maps up to this time. A date includes its day.
        """
        known = self.until(at)
        if not known.span:
            raise InputError(f"{self.database.name} holds no maps yet.")
        return rasters.synoptic_map(remembered(known).share, self.layout, known.time_of(known.span[-1]))

    def wind_forecast(
        self, at: Moment | None = None, measured: "pd.Series | PathLike | None" = None, days: float = 27
    ) -> pd.DataFrame:
        """The hourly speed of the solar wind at Earth, its 80% interval and the hole behind it.

        See `docs/wind.md`.

        Parameters
        ----------
        at
            The time of issue; no later map or speed is used. The default is the time of the last map.
            A date includes its day.
        measured
            Speeds measured at Earth in km/s: a Series by time, a table of time and speed, or an OMNI2 text
            file. Without them the forecast rests on the maps alone.
        days
            How far ahead to forecast.
        """
        from keeptrack.holes.catalogue.wind import forecast

        return forecast(self, at, measured, days)

    @overload
    def labels(self, like: "xr.DataArray | None" = None, time: Moment | None = None) -> "xr.DataArray": ...

    @overload
    def labels(self, like: "GenericMap", time: Moment | None = None) -> "GenericMap": ...

    def labels(
        self, like: "xr.DataArray | GenericMap | None" = None, time: Moment | None = None
    ) -> "xr.DataArray | GenericMap":
        """IDs on the input's own grid and in its order; 0 is no hole. Maps are read as they are indexed.

        Parameters
        ----------
        like
            Give them on this map's grid instead. A DataArray lends its latitudes and longitudes. A SunPy map
            gives a SunPy map, of the catalogue's map that is nearest to it in time.
        time
            Give only the map nearest to this time. A date means a map of that day.
        """
        if like is None or not hasattr(like, "wcs"):
            target = None if like is None else finding.layout_of(like)
            if time is None:
                return rasters.stack(self, "labels", target)
            return rasters.stack(finding.nearest_map(self, time), "labels", target).isel(time=0)

        from keeptrack.holes.catalogue.sky import labels_on, repaired

        chosen = finding.nearest_map(self, repaired(like).date.utc.isot if time is None else time)
        return labels_on(like, self.shapes(chosen.span.start, chosen.span.stop), self.layout)

    def observed(self) -> "xr.DataArray":
        """Like `labels()`: False where nothing was seen."""
        return rasters.stack(self, "observed")

    def track(self, id: int) -> pd.DataFrame:
        """One hole's rows of `history`, read from the maps of its life alone.

        Parameters
        ----------
        id
            The hole.
        """
        histories = (history_table(describe(piece)) for piece in finding.life_of(self, id).pieces())
        return pd.concat((history[history["id"] == int(id)] for history in histories), ignore_index=True)

    def outline(self, id: int, time: Moment) -> list["SkyCoord"]:
        """A hole's boundary along pixel edges, in Carrington coordinates: closed rings, the longest first.

        Parameters
        ----------
        id
            The hole.
        time
            The map nearest to this time must show it. A date means a map of that day.
        """
        from keeptrack.holes.catalogue.sky import outline

        frame = finding.sighting_at(self, id, time)
        return outline(self.shapes(frame, frame + 1), int(id), self.layout.grid)

    def during(self, start: Moment | None = None, end: Moment | EllipsisType | None = ...) -> "Catalogue":
        """Some of the maps, as a catalogue.

        Parameters
        ----------
        start, end
            The first and the last time, both included; None is no limit. A year, a month or a date as `end`
            includes all of it. A year or a month alone, as in `during("2014")`, means just that period.
        """
        if end is ...:
            end = start if is_year_or_month(start) else None
        part = self.between(start, end)
        if self.span and not part.span:
            raise InputError(f"{self.database.name} has no map in that time range. {self.extent()}")
        return part

    def hull(self, region: int) -> np.ndarray:
        """The corners of a region's convex hull as (lon, lat); none if it rings a pole.

        Parameters
        ----------
        region
            Its key, from the column `region`.
        """
        frame = finding.frame_of_region(self, region)
        return rasters.hull(self.shapes(frame, frame + 1), region, self.layout.grid)

    def graph(self) -> "nx.DiGraph":
        """Regions and their links. An edge's `cost` is 0 within one ID, and otherwise 1 − `overlap`."""
        return graph_of(self.regions, self.links)

    def lineage(self, source: int, target: int) -> list[int]:
        """The region keys along the cheapest path between two regions; none if nothing joins them.

        Parameters
        ----------
        source, target
            Their keys, from the column `region`. Links are followed either way.
        """
        for key in (source, target):
            finding.frame_of_region(self, key)
        with self.reading() as database:
            return cheapest_path(
                database, range(*queries.keys_of(database, self.span)), int(source), int(target)
            )

    def explain(self, id: int, time: Moment | None = None) -> list["Explanation"]:
        """Why each region of a hole has its ID, and why none of the holes nearby was chosen.

        Parameters
        ----------
        id
            The hole.
        time
            Take its sighting nearest to this time, not its first. A date means a map of that day.
        """
        from keeptrack.holes.catalogue.explain import explain

        return explain(self, int(id), time)

    def export(self, path: PathLike, table: str | None = None, *, overwrite: bool = False) -> None:
        """Write a table, the labels, the outlines or the graph.

        Parameters
        ----------
        path
            The file. Its extension chooses the format.
        table
            The name of the table, for a format that holds one. The default is `regions`.
        overwrite
            Whether to replace a file that exists.
        """
        from keeptrack.holes.catalogue.export import export

        export(self, path, table, overwrite)

    def summary(self, rows: int = 15) -> tuple[int, pd.DataFrame]:
        """The number of IDs, and a table of those most often seen. It is quick on a catalogue of any size.

        Parameters
        ----------
        rows
            How many go into the table.
        """
        return summary_table(self, rows)

    def __repr__(self) -> str:
        span = f", {pd.Timestamp(self.times[0])} to {pd.Timestamp(self.times[-1])}" if len(self) else ""
        return f"<Catalogue: {self.summary(0)[0]:,} holes in {len(self):,} maps{span}, {self.method} method>"

    def _repr_html_(self) -> str:
        heading = f"<p><strong>{escape(repr(self).strip('<>'))}</strong></p>"
        count, table = self.summary()
        if count == 0:
            return heading
        caption = f"<p>The {len(table)} seen most often:</p>" if count > len(table) else ""
        return heading + caption + table.to_html(index=False, formatters=SUMMARY_FORMATS, border=0)

    @cached_property
    def _described(self) -> Described:
        """Of a copy: referring back to itself, a piece of an export would not be freed at once."""
        return describe(MapRange(self.database, self.span, self.opened))

    @cached_property
    def _survey(self) -> Survey:
        """All the regions are held at once only if their own tables were asked for."""
        return self._described.survey if "_described" in vars(self) else survey_of(self)

    @cached_property
    def _fates(self) -> pd.DataFrame:
        return fates_of(self._survey, self.events)
