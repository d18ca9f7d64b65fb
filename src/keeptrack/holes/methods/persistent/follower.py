"""Following holes from map to map: all the stages in order."""

from typing import NamedTuple

from keeptrack.holes.methods.contract import Numbers, Solution
from keeptrack.holes.methods.persistent.cells import Cells, View
from keeptrack.holes.methods.persistent.chronicle import (
    Chronicle,
    Moment,
    follow_holes,
    note_hidden_rests,
    visible_fractions,
)
from keeptrack.holes.methods.persistent.footprints import IN_VIEW
from keeptrack.holes.methods.persistent.ledger import Ledger
from keeptrack.holes.methods.persistent.memory import Past
from keeptrack.holes.methods.persistent.merging import border_lengths_deg, find_swallowers, note_contacts
from keeptrack.holes.methods.persistent.painting import Painting, Sighting, paint
from keeptrack.holes.methods.persistent.pieces import Pieces, cell_signs, find_pieces
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.terrain import Terrain
from keeptrack.holes.methods.persistent.territories import learn_rates, redraw
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid

_MAPS_AT_ONCE = 12
"""So many maps are painted together. It changes only the speed."""


class _Batch(NamedTuple):
    observations: Observations
    pieces: Pieces
    days: list[float]
    first_frame: int


class Follower:
    def __init__(self, grid: Grid, settings: PersistentSettings, numbers: Numbers) -> None:
        self._grid, self._geometry, self._cells = grid, Geometry.of(grid), Cells(grid)
        self._settings, self._numbers = settings, numbers
        self._terrain = Terrain(settings)
        self.past = Past()
        self.taken_over: dict[int, tuple[int, int]] = {}
        """For each ID that the last call saw taken over: the ID that took it, and when they joined."""

    def follow(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        """Identify the holes of the next maps."""
        pieces = find_pieces(observations, self._grid, self._geometry, self._settings)
        batch = _Batch(observations, pieces, observations.days.tolist(), first_frame)
        chronicle, ledger = Chronicle(self._settings), Ledger(first_frame, first_region)
        self.taken_over = {}
        index = 0
        while index < len(observations):
            index += self._take_maps(batch, index, chronicle, ledger)
        solution, self.past.last_map = ledger.close(
            observations, chronicle, self.past.last_map, self._geometry, self._settings
        )
        return solution

    def _take_maps(self, batch: _Batch, start: int, chronicle: Chronicle, ledger: Ledger) -> int:
        """Take in the map at `start`, and those after it that its territories serve too. Returns how many."""
        past, settings = self.past, self._settings
        atlas = past.atlas
        now = past.move_to(batch.first_frame + start, batch.days[start], settings)
        for place, hole in atlas.living():
            if now.day - hole.seen_day > settings.longest_absence_days:
                chronicle.end(hole, now)
                atlas.vacate(place)

        view = painting = None
        if not atlas.is_due(now.day, now.step_days, settings):
            painting = self._paint(batch, start)
        if painting is None or not painting.serves(0, atlas.holes, settings):
            view = self._redraw(batch, start, now, chronicle)
            painting = self._paint(batch, start)
        assert painting.sightings, "a redrawn atlas has a territory for every hole pixel"

        ledger.open(painting)
        for index, sightings in enumerate(painting.sightings):
            if index:
                if not painting.serves(index, atlas.holes, settings):
                    break
                now = past.move_to(now.frame + 1, batch.days[start + index], settings)
            unseen = batch.observations.unseen_of(start + index)
            drawn = None if index else view
            seen = self._cells.seen(unseen) if drawn is None else drawn.seen
            in_view = atlas.footprints.share_on(seen).tolist()
            note_hidden_rests(sightings, in_view, settings)
            self._name_new_holes(sightings, now, chronicle)
            ledger.enter(sightings, atlas.holes, visible_fractions(atlas, sightings, seen), now, settings)
            has_lost_a_hole = follow_holes(atlas, sightings, in_view, now, chronicle)
            if drawn is not None:
                self._learn(drawn, now)
            past.last_unseen = unseen
            if has_lost_a_hole:  # Its territory is gone, so the rest of the painting is out of date.
                break
        return ledger.turn_page()

    def _paint(self, batch: _Batch, start: int) -> Painting:
        """Paint the maps from `start` on, up to where a redrawing is due or a hole may be gone too long."""
        atlas, settings = self.past.atlas, self._settings
        last_seen = min((hole.seen_day for _, hole in atlas.living()), default=batch.days[start])
        stop = start + 1
        for day in batch.days[stop : start + _MAPS_AT_ONCE]:
            is_due = atlas.is_due(day, day - batch.days[stop - 1], settings)
            if is_due or day - last_seen > settings.longest_absence_days:
                break
            stop += 1
        return paint(batch.pieces.between(start, stop), atlas.owners, self._cells, self._geometry, settings)

    def _redraw(self, batch: _Batch, index: int, now: Moment, chronicle: Chronicle) -> View:
        atlas, cells, settings = self.past.atlas, self._cells, self._settings
        pieces = batch.pieces.between(index, index + 1)
        signs = cell_signs(pieces, atlas.owners, cells, self._geometry, settings.clear_polarity)
        view = View(cells.cover(pieces.runs), cells.seen(batch.observations.unseen_of(index)), signs)
        for takeover in redraw(atlas, view, now.frame, now.day, self._terrain, settings):
            junior, senior = atlas.holes[takeover.junior], atlas.holes[takeover.senior]
            chronicle.merge(junior, senior, now)
            atlas.vacate(takeover.junior)
            contact = junior.contacts.get(senior.id) or senior.contacts.get(junior.id)
            joined_frame = contact.first_frame if contact and contact.maps else now.frame
            self.taken_over[junior.id] = senior.id, joined_frame
        return view

    def _learn(self, view: View, now: Moment) -> None:
        """Take in what a map that was just drawn shows of rates and contacts."""
        atlas, settings = self.past.atlas, self._settings
        learn_rates(atlas, view, now.frame, settings)
        borders = border_lengths_deg(atlas.owners, view, atlas.holes)
        swallowed = dict.fromkeys(find_swallowers(atlas.owners, view, atlas.holes, now.day, settings), 0.0)
        days = min(atlas.step_days, max(now.counted_days, settings.redraw_days))
        note_contacts(atlas.holes, swallowed | borders, now.frame, days, settings)

    def _name_new_holes(self, sightings: dict[int, Sighting], now: Moment, chronicle: Chronicle) -> None:
        atlas = self.past.atlas
        unnamed = [place for place in sightings if not atlas.holes[place].id]
        if not unnamed:
            return
        follows_a_map = now.frame > 0 and now.step_days <= self._settings.longest_absence_days
        was_in_view = atlas.footprints.share_on(self._cells.seen(self.past.last_unseen)) >= IN_VIEW
        for place in unnamed:
            hole = atlas.holes[place]
            hole.id = self._numbers.take()
            chronicle.begin(hole, sightings[place], follows_a_map and was_in_view[place], now)
