"""The default method: one hole, one ID for life. `docs/hole-methods.md` explains its stages."""

from typing import ClassVar

import numpy as np

from keeptrack.holes.methods.contract import Archive, Memory, Numbers, Solution
from keeptrack.holes.methods.persistent import recall
from keeptrack.holes.methods.persistent.cells import Cells
from keeptrack.holes.methods.persistent.chronicle import (
    pending_events,
)
from keeptrack.holes.methods.persistent.follower import Follower
from keeptrack.holes.methods.persistent.hindsight import look_ahead
from keeptrack.holes.methods.persistent.memory import Past
from keeptrack.holes.methods.persistent.review import Review
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import EVENT
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid


class Persistent:
    revision: ClassVar[int] = 7

    def __init__(
        self, grid: Grid, settings: PersistentSettings, numbers: Numbers, archive: Archive | None = None
    ) -> None:
        self.lookback_days = settings.longest_absence_days
        self._cells, self._settings = Cells(grid), settings
        self._review: Review | None = None
        if archive is not None:
            self._review = Review(look_ahead(Follower(grid, settings, Numbers()), archive, settings), numbers)
            numbers = Numbers()  # The second pass must repeat the IDs of the first.
        self._follower = Follower(grid, settings, numbers)

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        solution = self._follower.follow(observations, first_frame, first_region)
        return solution if self._review is None else self._review.revise(solution)

    def pending_events(self) -> np.ndarray:
        past = self._follower.past
        if past.moment is None:
            return np.zeros(0, EVENT)
        events = np.array(pending_events(past.atlas.holes, past.moment.frame), EVENT)
        return events if self._review is None else self._review.revise_events(events)

    def memory(self) -> Memory:
        return self._follower.past.to_arrays()

    def restore(self, memory: Memory) -> None:
        self._follower.past = Past.from_arrays(memory)

    def remember(self, regions: Regions) -> None:
        past = self._follower.past
        first_frame = past.moment.frame + 1 if past.moment else 0
        if len(regions.table):
            empty_maps = np.count_nonzero(regions.region_starts[1:] == 0)
            first_frame = int(regions.table["frame"][0] - empty_maps)
        for index in range(len(regions.days)):
            stored = regions.between(index, index + 1)
            recall.recall(past, stored, first_frame + index, self._cells, self._settings)

    def keep_only(self, states: dict[int, int]) -> None:
        recall.keep_only(self._follower.past.atlas, states)
