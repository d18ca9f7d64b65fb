"""CHMAP's method, as its documentation states it."""

from typing import ClassVar

import numpy as np

from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.methods.published.matching import Rules, match_maps
from keeptrack.holes.records import EVENT, Matches
from keeptrack.holes.regions.frames import Regions, concatenate
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Grouping, Widening
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Grid


class Published:
    keeps_memory: ClassVar[bool] = False

    def __init__(self, database: Database, frame: int) -> None:
        settings = database.header.settings
        self._geometry = Geometry.of(database.header.layout.grid)
        self._rules = Rules(
            round(settings.window_days * 86_400e9),
            settings.neighbours,
            settings.weighted_vote,
            settings.vote_threshold,
            settings.overlap_threshold,
            settings.link_threshold,
            thorough=False,
        )
        self._window = database.regions(self._window_start(database.times_ns(0, frame)), frame)
        self._next_id = database.last_id(frame) + 1

    @staticmethod
    def grouping(grid: Grid, settings: Settings) -> Grouping:
        heights = np.sin(np.radians(grid.lat))
        widening = Widening.of(grid, settings.widen_lon_deg, heights, settings.widen_sine_lat)
        return Grouping(widening, settings.min_area_sr, settings.min_area_sr, clear_polarity=1.0)

    def match(self, regions: Regions, thorough: bool = False) -> Matches:
        """With `thorough`, every candidate's score is summed to the end and returned."""
        known, both = self._window, concatenate([self._window, regions])
        links, candidates, self._next_id = match_maps(
            both, len(known.days), self._next_id, self._geometry, self._rules._replace(thorough=thorough)
        )
        regions.table[:] = both.table[len(known.table) :]
        regions.table["visible_fraction"] = np.where(regions.table["cut"], np.nan, 1.0)
        self._window = both.between(self._window_start(both.times_ns), len(both.days))
        return Matches(links, np.zeros(0, EVENT), candidates)

    def memory(self) -> None:
        """The window is in the catalogue already."""

    def pending_events(self) -> np.ndarray:
        """The method has no events of its own: the catalogue reads them off the links."""
        return np.zeros(0, EVENT)

    def _window_start(self, times_ns: np.ndarray) -> int:
        return int(np.searchsorted(times_ns, times_ns[-1] - self._rules.window_ns)) if len(times_ns) else 0
