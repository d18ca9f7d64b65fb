"""The default method: one hole, one ID for life. `docs/hole-methods.md` explains its stages."""

import math
from typing import ClassVar

import numpy as np

from keeptrack.holes.methods.contract import Archive, Memory, Numbers, Solution
from keeptrack.holes.methods.persistent import recall
from keeptrack.holes.methods.persistent.cells import Cells, View
from keeptrack.holes.methods.persistent.chronicle import (
    Chronicle,
    Moment,
    Sighting,
    note_contacts,
    pending_events,
    sightings_of,
)
from keeptrack.holes.methods.persistent.footprints import IN_VIEW
from keeptrack.holes.methods.persistent.hindsight import Future
from keeptrack.holes.methods.persistent.hole import Candidate
from keeptrack.holes.methods.persistent.ledger import Ledger
from keeptrack.holes.methods.persistent.links import Painted
from keeptrack.holes.methods.persistent.memory import Past
from keeptrack.holes.methods.persistent.painting import Painting, paint
from keeptrack.holes.methods.persistent.pieces import Pieces, cell_signs, find_pieces
from keeptrack.holes.methods.persistent.presence import Blur
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.territories import learn_rates, redraw
from keeptrack.holes.records import EVENT, Reason, State, Verdict
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid


class Persistent:
    revision: ClassVar[int] = 2

    def __init__(
        self, grid: Grid, settings: PersistentSettings, numbers: Numbers, archive: Archive | None = None
    ) -> None:
        self.lookback_days = settings.longest_absence_days
        self._grid, self._geometry, self._cells = grid, Geometry.of(grid), Cells(grid)
        self._settings, self._numbers = settings, numbers
        self._blur = Blur(settings.blur_share * settings.group_deg)
        self._future = None if archive is None else Future(archive, self._view_of, settings)
        self._past = Past()

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        settings = self._settings
        ledger = Ledger(first_frame, first_region, self._geometry, settings.link_threshold)
        chronicle = Chronicle(settings)
        maps = find_pieces(observations, self._grid, self._geometry, settings)
        for index, day in enumerate(observations.days.tolist()):
            now = self._past.move_to(first_frame + index, day, settings)
            self._take_map(maps[index], observations.unseen_of(index), now, chronicle, ledger)
        return ledger.solution(observations, chronicle)

    def pending_events(self) -> np.ndarray:
        past = self._past
        return np.array(pending_events(past.atlas.holes, past.moment.frame) if past.moment else [], EVENT)

    def memory(self) -> Memory:
        return self._past.to_arrays()

    def restore(self, memory: Memory) -> None:
        self._past = Past.from_arrays(memory)

    def remember(self, regions: Regions) -> None:
        first_frame = self._past.moment.frame + 1 if self._past.moment else 0
        if len(regions.table):
            empty_maps = np.count_nonzero(regions.region_starts[1:] == 0)
            first_frame = int(regions.table["frame"][0] - empty_maps)
        for index in range(len(regions.days)):
            stored = regions.between(index, index + 1)
            recall.recall(self._past, stored, first_frame + index, self._cells, self._settings)

    def keep_only(self, states: dict[int, int]) -> None:
        recall.keep_only(self._past.atlas, states)

    def _take_map(
        self, pieces: Pieces, unseen: np.ndarray, now: Moment, chronicle: Chronicle, ledger: Ledger
    ) -> None:
        atlas, settings = self._past.atlas, self._settings
        seen = self._cells.seen(unseen)
        for place, hole in atlas.living():
            if now.day - hole.seen_day > settings.longest_absence_days:
                chronicle.end(hole, now)
                atlas.vacate(place)

        if now.step_days > settings.longest_absence_days:
            self._past.last_map = Painted.none()

        view = painting = None
        if not atlas.is_due(now.day, settings):
            painting = self._paint(pieces)
        if painting is None:
            view = self._redraw(pieces, seen, now, chronicle)
            painting = self._paint(pieces)
        assert painting is not None, "a redrawn atlas has a territory for every hole pixel"

        sightings = sightings_of(painting.patches, ledger.next_region)
        self._name_new_holes(sightings, now, chronicle)
        ids = np.array([atlas.holes[patch.hole].id for patch in painting.patches], np.int64)
        areas_sr = np.array([patch.area_sr for patch in painting.patches])
        painted = Painted(painting.runs, painting.patch_of_run, areas_sr, ids, unseen)
        ledger.add(painting, atlas.holes, self._visible(sightings, seen), self._past.last_map, painted)
        self._past.last_map = painted

        self._follow_holes(painting, sightings, seen, now, chronicle)
        if view is not None:
            learn_rates(atlas, view, now.frame, settings)

    def _paint(self, pieces: Pieces) -> Painting | None:
        return paint(pieces, self._past.atlas.owners, self._cells, self._geometry, self._settings)

    def _redraw(self, pieces: Pieces, seen: np.ndarray, now: Moment, chronicle: Chronicle) -> View:
        atlas, settings = self._past.atlas, self._settings
        signs = cell_signs(pieces, atlas.owners, self._cells, self._geometry, settings.clear_polarity)
        view = View(self._cells.cover(pieces.runs), seen, signs)
        ahead = None if self._future is None else self._future.after(now.frame, now.day)
        for junior, senior in redraw(atlas, view, now.frame, now.day, self._blur, settings, ahead):
            chronicle.merge(atlas.holes[junior], atlas.holes[senior], now)
        return view

    def _view_of(self, one_map: Observations) -> View:
        (pieces,) = find_pieces(one_map, self._grid, self._geometry, self._settings)
        return View(self._cells.cover(pieces.runs), self._cells.seen(one_map.unseen))

    def _name_new_holes(self, sightings: dict[int, Sighting], now: Moment, chronicle: Chronicle) -> None:
        atlas = self._past.atlas
        unnamed = [place for place in sightings if not atlas.holes[place].id]
        if not unnamed:
            return
        follows_a_map = now.frame > 0 and now.step_days <= self._settings.longest_absence_days
        was_in_view = atlas.footprints.share_on(self._cells.seen(self._past.last_map.unseen)) >= IN_VIEW
        for place in unnamed:
            hole = atlas.holes[place]
            hole.id = self._numbers.take()
            chronicle.begin(hole, sightings[place], follows_a_map and was_in_view[place], now)

    def _visible(self, sightings: dict[int, Sighting], seen: np.ndarray) -> dict[int, float]:
        """The share of each sighted hole that is in view. NaN if it is cut and the rest was never seen."""
        atlas = self._past.atlas
        visible = dict.fromkeys(sightings, 1.0)
        cut = [place for place, sighting in sightings.items() if sighting.is_cut]
        if not cut:
            return visible
        was_seen = atlas.weight > 0  # A presumed polar cap is no measurement.
        hidden_sr = atlas.footprints.area_on(was_seen * (1 - seen))
        unseen_sr = atlas.footprints.area_on(was_seen & (seen == 0))
        for place in cut:
            area_sr = sightings[place].area_sr
            if atlas.holes[place].was_whole or unseen_sr[place] > 0:
                visible[place] = area_sr / (area_sr + hidden_sr[place])
            else:
                visible[place] = math.nan
        return visible

    def _follow_holes(
        self,
        painting: Painting,
        sightings: dict[int, Sighting],
        seen: np.ndarray,
        now: Moment,
        chronicle: Chronicle,
    ) -> None:
        atlas = self._past.atlas
        living = atlas.living()
        in_view = atlas.footprints.share_on(seen).tolist() if len(living) > len(sightings) else []
        for place, hole in living:
            if place in sightings:
                if not hole.sightings:  # The maps until the next redrawing have it by its own territory.
                    hole.candidates.append(Candidate(hole.id, Verdict.CHOSEN, 1.0, 1.0, 0.0))
                chronicle.see(hole, sightings[place], now)
                hole.reason = Reason.TERRITORY
                continue
            chronicle.miss(hole, in_view[place], now)
            if hole.state == State.ENDED:
                atlas.vacate(place)
        note_contacts(atlas.holes, painting.contacts, now)
        for _, hole in living:
            if hole.state != State.ENDED:
                chronicle.review(hole, now)
