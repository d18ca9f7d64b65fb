"""The default method, one hole and one ID for life, as the catalogue runs it. `tracker.py` has its stages."""

from collections.abc import Iterator
from functools import cache
from typing import ClassVar

import numpy as np
from pydantic import TypeAdapter

from keeptrack.holes.methods.contract import Archive, Memory, Numbers, Solution
from keeptrack.holes.methods.persistent.events import EventLog, pending_events
from keeptrack.holes.methods.persistent.hindsight import Hindsight
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.pieces import find_pieces
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.solution import Rows
from keeptrack.holes.methods.persistent.state import LONG_AGO, Clock, Hole, TrackerState
from keeptrack.holes.methods.persistent.tracker import Map, Tracker
from keeptrack.holes.records import EVENT, Reason, State
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.looks import WHOLE_SUN, viewpoints
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

_MAPS_AT_ONCE = 256
_MAPS_OF_CELLS = ("presence", "exposure", "owners", "last_weight")


class Persistent:
    revision: ClassVar[int] = 8

    def __init__(
        self, grid: Grid, settings: PersistentSettings, numbers: Numbers, archive: Archive | None = None
    ) -> None:
        self.lookback_days = settings.longest_absence_days
        self._grid, self._settings = grid, settings
        self._state, self._last = TrackerState(), Painting.blank()
        self._hindsight: Hindsight | None = None
        if archive is not None:
            first_pass = Persistent(grid, settings, Numbers())._follow_all(archive)
            days = sun.to_days(sun.from_ns(archive.times_ns))
            self._hindsight = Hindsight(first_pass, days, settings.brief_days, numbers)
            numbers = Numbers()  # The second pass must repeat the IDs of the first.
        self._tracker = Tracker(grid, settings, numbers)

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        solution, _ = self._follow(observations, first_frame, first_region)
        return solution if self._hindsight is None else self._hindsight.revise(solution)

    def pending_events(self) -> np.ndarray:
        events = np.array(pending_events(self._state), EVENT)
        return events if self._hindsight is None else self._hindsight.revise_events(events)

    def memory(self) -> Memory:
        records = _records().dump_json((self._state.holes, self._state.clock))
        maps = {name: getattr(self._state, name).copy() for name in _MAPS_OF_CELLS}
        return {"records": np.frombuffer(records, np.uint8), **maps, **self._last._asdict()}

    def restore(self, memory: Memory) -> None:
        holes, clock = _records().validate_json(memory["records"].tobytes())
        self._state = TrackerState(holes, clock, *(memory[name].copy() for name in _MAPS_OF_CELLS))
        self._last = Painting(*(memory[name].copy() for name in Painting._fields))

    def remember(self, regions: Regions) -> None:
        state = self._state
        first_frame = state.clock.frame + 1
        if len(regions.table):
            first_frame = int(regions.table["frame"][0] - np.count_nonzero(regions.region_starts[1:] == 0))
        for index, day in enumerate(regions.days.tolist()):
            stored = regions.between(index, index + 1)
            self._last = Painting.of_stored(stored)
            weight = self._tracker.cells.weight(
                stored.unseen, viewpoints(WHOLE_SUN, stored.unseen, self._grid)
            )
            self._tracker.replay(state, first_frame + index, day, self._last, weight)
            for key, id in stored.table[["region", "id"]][stored.table["area_sr"].argsort()].tolist():
                state.holes[id].region, state.holes[id].reason = key, Reason.TERRITORY

    def keep_only(self, states: dict[int, int]) -> None:
        state = self._state
        for id in state.holes.keys() - states.keys():
            state.erase(id)
        # A hole that was last seen too long ago to be remembered is ended by the next map.
        state.holes = {id: state.holes.get(id, Hole(seen_day=LONG_AGO)) for id in states}
        for id, hole in state.holes.items():
            hole.state = State(states[id])

    def _follow(
        self, observations: Observations, first_frame: int, first_region: int
    ) -> tuple[Solution, EventLog]:
        tracker, state, settings = self._tracker, self._state, self._settings
        log, rows = EventLog(state, settings), Rows(first_region, self._last, tracker.geometry, settings)
        pieces = find_pieces(observations, self._grid, tracker.geometry, settings)
        for index, day in enumerate(observations.days.tolist()):
            unseen = observations.unseen_of(index)
            weight = tracker.cells.weight(
                unseen, viewpoints(observations.observers[index], unseen, self._grid)
            )
            self._last, sightings = tracker.step(
                state, Map(first_frame + index, day, pieces[index], weight), log
            )
            rows.add(state, self._last, sightings)
        return rows.solution(observations, first_frame, log), log

    def _follow_all(self, archive: Archive) -> Iterator[tuple[Solution, EventLog]]:
        maps, first_region = len(archive.times_ns), 0
        for start in range(0, maps, _MAPS_AT_ONCE):
            observations = archive.observations(start, min(start + _MAPS_AT_ONCE, maps))
            solution, log = self._follow(observations, start, first_region)
            first_region += len(solution.regions.table)
            yield solution, log


@cache
def _records() -> TypeAdapter[tuple[dict[int, Hole], Clock]]:
    return TypeAdapter(tuple[dict[int, Hole], Clock])
