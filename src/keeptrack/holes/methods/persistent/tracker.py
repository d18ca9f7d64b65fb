"""One step of the method: all its stages, in the order of the table in `docs/hole-methods.md`."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.contract import Numbers
from keeptrack.holes.methods.persistent import footprints
from keeptrack.holes.methods.persistent.candidates import note_candidates
from keeptrack.holes.methods.persistent.cells import CELLS, Cells
from keeptrack.holes.methods.persistent.events import EventLog
from keeptrack.holes.methods.persistent.footprints import Footprints, Look
from keeptrack.holes.methods.persistent.merging import find_merges
from keeptrack.holes.methods.persistent.painting import Painting, paint
from keeptrack.holes.methods.persistent.pieces import Pieces, cell_signs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.sightings import Sighting, locate
from keeptrack.holes.methods.persistent.splitting import free_strays, split
from keeptrack.holes.methods.persistent.state import Hole, TrackerState
from keeptrack.holes.methods.persistent.territories import find_hills, inherit
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.sphere.grid import Grid

_REDRAW_DAYS = 0.7
"""Territories change slowly, and serve this long. Daily maps each get their own, even if they jitter."""


class Map(NamedTuple):
    frame: int
    day: float
    pieces: Pieces
    weight: np.ndarray
    """The weight of its look at each cell."""


class Tracker:
    def __init__(self, grid: Grid, settings: PersistentSettings, numbers: Numbers) -> None:
        self.cells, self.geometry = Cells(grid), Geometry.of(grid)
        self._settings, self._numbers = settings, numbers

    def step(self, state: TrackerState, map: Map, log: EventLog) -> tuple[Painting, dict[int, Sighting]]:
        """Give the holes of the next map their IDs, and bring the state up to it."""
        settings = self._settings
        days = state.clock.advance(map.frame, map.day, settings.memory_days)
        log.end_long_absences()
        if days < _REDRAW_DAYS and _fits(painting := self._paint(map, state), state):
            return painting, log.record(painting, map.weight, Footprints(state))

        state.clock.drawn_day = map.day
        signs = cell_signs(map.pieces, state.owners, self.cells, self.geometry, settings.clear_polarity)
        look = Look(self.cells.cover(map.pieces.runs), map.weight, signs)

        expected = footprints.carry(state, days)
        is_missing = footprints.find_missing(state, expected, look, settings)
        footprints.update_presence(state, look, is_missing, days, settings)
        hills = find_hills(state, look, is_missing, settings)
        inherit(state, look, hills.to_join, expected, is_missing, settings)
        for merge in find_merges(state, look, days, settings):
            log.merge(*merge)
        prints = Footprints(state)
        split(state, prints, look, hills.to_stay, days, settings)
        painting = self._paint(map, state)
        if has_strays := free_strays(state, painting, self.cells):
            painting = self._paint(map, state)
        if self._name_new_holes(state, painting) or has_strays:
            prints = Footprints(state)

        sightings = log.record(painting, map.weight, prints)
        locate(state, prints, look, sightings)
        note_candidates(state, expected, painting)
        return painting, sightings

    def replay(
        self, state: TrackerState, frame: int, day: float, painting: Painting, weight: np.ndarray
    ) -> None:
        """A step through a stored map, whose IDs are not in question and whose events are known."""
        settings, ids = self._settings, painting.ids.tolist()
        log = EventLog(state, settings.model_copy(update={"memory_days": np.inf}))  # So that no track ends.
        days = state.clock.advance(frame, day, settings.memory_days)
        if days < _REDRAW_DAYS and state.holes.keys() >= set(ids):
            log.record(painting, weight, Footprints(state))
            return
        state.clock.drawn_day = day
        footprints.carry(state, days)
        state.holes |= {id: Hole() for id in ids if id not in state.holes}
        look = Look(self.cells.cover(painting.runs), weight, np.zeros(CELLS, np.int8))
        footprints.update_presence(state, look, ~np.isin(np.arange(state.size), [0, *ids]), days, settings)
        for region, id in enumerate(ids):
            own = self.cells.under(painting.runs[painting.region_of_run == region])
            state.owners[own], look.sign[own] = id, painting.polarities[region]
        prints = Footprints(state)
        locate(state, prints, look, log.record(painting, weight, prints))

    def _paint(self, map: Map, state: TrackerState) -> Painting:
        return paint(map.pieces, state.owners, self.cells, self.geometry, self._settings)

    def _name_new_holes(self, state: TrackerState, painting: Painting) -> bool:
        """Change working IDs, if there are any, for lasting ones. A new hole without a region is dropped."""
        new = {id: hole for id, hole in state.holes.items() if hole.seen_frame is None}
        if not new:
            return False
        names = np.arange(state.size)
        for id in new:
            names[id] = state.holes.pop(id).parent
        for id in dict.fromkeys(painting.ids.tolist()):
            if id in new:
                names[id] = name = self._numbers.take()
                state.holes[name] = new[id]
        state.owners, painting.ids[:] = names[state.owners], names[painting.ids]
        return True


def _fits(painting: Painting, state: TrackerState) -> bool:
    """Whether territories that were drawn for an earlier map give each region a hole of its polarity."""
    return bool(painting.ids.all() and (painting.polarities * state.polarities()[painting.ids] >= 0).all())
