"""CHMAP's method, as its documentation states it."""

from typing import ClassVar

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.methods.contract import Archive, Memory, Numbers, Solution
from keeptrack.holes.methods.published.absences import Absences
from keeptrack.holes.methods.published.matching import match_maps
from keeptrack.holes.methods.published.rules import Rules
from keeptrack.holes.methods.published.settings import PublishedSettings
from keeptrack.holes.records import EVENT
from keeptrack.holes.regions.frames import Regions, concatenate
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Widening, group
from keeptrack.holes.regions.measure import measure
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid
from keeptrack.holes.sphere.sun import NS_PER_DAY


class Published:
    revision: ClassVar[int] = 1

    def __init__(
        self, grid: Grid, settings: PublishedSettings, numbers: Numbers, archive: Archive | None = None
    ) -> None:
        if archive is not None:
            raise InputError(
                "the published method has no hindsight. Use the persistent method, or do without."
            )
        self.lookback_days = settings.window_days
        self._geometry, self._numbers, self._min_area_sr = Geometry.of(grid), numbers, settings.min_area_sr
        sines = np.sin(np.radians(grid.lat))
        self._widening = Widening.of(grid, settings.widen_lon_deg, sines, settings.widen_sine_lat)
        self._rules = Rules(
            round(settings.window_days * NS_PER_DAY),
            settings.neighbours,
            settings.weighted_vote,
            settings.vote_threshold,
            settings.overlap_threshold,
            settings.link_threshold,
            thorough=False,
        )
        self._window, self._absences = Regions.none(), Absences(self._rules.window_ns)

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        shapes = group(observations, self._geometry, self._widening, self._min_area_sr)
        regions = measure(observations, shapes, self._geometry, first_frame, first_region)
        links, candidates = self._match(regions, self._rules)
        regions.table["visible_fraction"] = np.where(regions.table["cut"], np.nan, 1.0)
        states = self._absences.follow(regions, first_frame)
        return Solution(regions, links, np.zeros(0, EVENT), candidates, states)

    def candidates(self, regions: Regions) -> np.ndarray:
        """The CANDIDATE records of the next map. Unlike a run, this sums every score to the end."""
        copied = regions._replace(table=regions.table.copy())
        return self._match(copied, self._rules._replace(thorough=True))[1]

    def pending_events(self) -> np.ndarray:
        """The method has no events of its own: the catalogue reads them off the links."""
        return np.zeros(0, EVENT)

    def memory(self) -> None:
        """The window is in the catalogue already."""

    def restore(self, memory: Memory) -> None:
        """There is no memory to restore."""

    def remember(self, regions: Regions) -> None:
        self._absences.follow(regions, first_frame=0)
        self._slide_window(concatenate([self._window, regions]))

    def keep_only(self, states: dict[int, int]) -> None:
        """The window alone says which IDs can go on."""

    def _match(self, regions: Regions, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
        """Write IDs into the regions' records, and return their links and candidates."""
        known, both = self._window, concatenate([self._window, regions])
        unused_ids = self._numbers.upcoming(len(regions.table) + 1)
        links, candidates, taken = match_maps(both, len(known.days), unused_ids, self._geometry, rules)
        for _ in range(taken):
            self._numbers.take()
        regions.table[:] = both.table[len(known.table) :]
        self._slide_window(both)
        return links, candidates

    def _slide_window(self, regions: Regions) -> None:
        oldest_ns = regions.times_ns[-1] - self._rules.window_ns
        self._window = regions.between(int(np.searchsorted(regions.times_ns, oldest_ns)), len(regions.days))
