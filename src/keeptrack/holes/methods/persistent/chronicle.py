"""Stage 9: note which holes each map shows, age those that it lacks, and record the events."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.footprints import IN_VIEW, MISSES
from keeptrack.holes.methods.persistent.hole import ROUNDING_DAYS, Hole
from keeptrack.holes.methods.persistent.painting import Sighting
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.territories import Atlas
from keeptrack.holes.records import UNDECIDED, Kind, State


class Moment(NamedTuple):
    """The time of a map."""

    frame: int
    day: float
    step_days: float
    """Since the map before."""
    counted_days: float
    """How much of that step the map speaks for."""

    def followed_by(self, day: float, settings: PersistentSettings) -> "Moment":
        """An outage counts for no more than the longer of the step before it and a third of the memory."""
        step_days = day - self.day
        counted_days = min(step_days, max(self.step_days, settings.memory_days / 3))
        return Moment(self.frame + 1, day, step_days, counted_days)


class Chronicle:
    """Keeps the holes' records, and collects the rows of EVENT and STATE that follow from them."""

    def __init__(self, settings: PersistentSettings) -> None:
        self._settings = settings
        self.events: list[tuple[int, Kind, int, int, int]] = []
        self.states: list[tuple[int, int, State]] = []

    def begin(self, hole: Hole, sighting: Sighting, place_was_seen: bool, now: Moment) -> None:
        """A hole has got its ID. It is born only if it cannot have come from out of view."""
        if hole.parent:
            self._event(now.frame, Kind.SPLIT, hole.parent, hole.id, now)
        elif place_was_seen and not sighting.is_cut:
            self._event(now.frame, Kind.BIRTH, hole.id, 0, now)

    def see(self, hole: Hole, sighting: Sighting, now: Moment) -> None:
        if hole.is_hidden:
            self._event(now.frame, Kind.RETURN, hole.id, 0, now)
        hole.sightings += 1
        hole.seen_frame, hole.seen_day = now.frame, now.day
        hole.earlier_area_sr = hole.area_sr or sighting.area_sr
        hole.area_sr, hole.is_cut = sighting.area_sr, sighting.is_cut
        hole.was_whole |= not sighting.is_cut
        hole.missed_maps = hole.missed_days = 0.0
        hole.is_hidden, hole.vanished_frame = False, None

    def miss(self, hole: Hole, in_view: float, now: Moment) -> None:
        """The map lacks a hole, and shows the share `in_view` of its footprint."""
        if in_view >= IN_VIEW:
            if hole.seen_frame == now.frame - 1 and not hole.is_cut:
                hole.vanished_frame = now.frame
        elif not hole.is_hidden and hole.missed_maps < MISSES:
            hole.is_hidden, hole.vanished_frame = True, None
            self._event(now.frame, Kind.HIDDEN, hole.id, 0, now)
        hole.missed_maps += in_view
        hole.missed_days += in_view * now.counted_days
        if hole.missed_maps >= MISSES and hole.missed_days > self._settings.memory_days + ROUNDING_DAYS:
            self.end(hole, now)

    def end(self, hole: Hole, now: Moment) -> None:
        """A hole has been away too long. It has died only if it was seen to go."""
        if hole.vanished_frame is not None and hole.missed_maps >= MISSES:
            self._event(hole.vanished_frame, Kind.DEATH, hole.id, 0, now)
        self._set_state(hole, State.ENDED, now)

    def merge(self, junior: Hole, senior: Hole, now: Moment) -> None:
        """A hole is taken over. That is no event if it may always have been a part of the other."""
        if junior.is_established:
            self._event(now.frame, Kind.MERGE, senior.id, junior.id, now)
        self._set_state(junior, State.ENDED, now)

    def review(self, hole: Hole, now: Moment) -> None:
        """A hole that has not ended is doubtful while a death or a merge is pending."""
        if hole.vanished_frame is not None or hole.merging_with:
            self._set_state(hole, State.DOUBTFUL, now)
        elif hole.state == State.DOUBTFUL:
            self._set_state(hole, State.OPEN, now)

    def _set_state(self, hole: Hole, state: State, now: Moment) -> None:
        if hole.state != state:
            hole.state = state
            self.states.append((now.frame, hole.id, state))

    def _event(self, frame: int, kind: Kind, id: int, other_id: int, now: Moment) -> None:
        self.events.append((frame, kind, id, other_id, now.frame))


def note_hidden_rests(
    sightings: dict[int, Sighting], in_view: list[float], settings: PersistentSettings
) -> None:
    """A sighting that does not reach the limb is cut too, if much of its hole's footprint lies beyond."""
    for place, sighting in sightings.items():
        if in_view[place] < settings.whole_share and not sighting.is_cut:
            sightings[place] = sighting._replace(is_cut=True)


def follow_holes(
    atlas: Atlas,
    sightings: dict[int, Sighting],
    in_view: list[float],
    now: Moment,
    chronicle: Chronicle,
) -> bool:
    """Bring the record of every hole up to a map. Returns whether that ends any of them."""
    has_lost_a_hole = False
    for place, hole in atlas.living():
        if place in sightings:
            chronicle.see(hole, sightings[place], now)
        else:
            chronicle.miss(hole, in_view[place], now)
        if hole.state == State.ENDED:
            atlas.vacate(place)
            has_lost_a_hole = True
        else:
            chronicle.review(hole, now)
    return has_lost_a_hole


def visible_fractions(atlas: Atlas, sightings: dict[int, Sighting], seen: np.ndarray) -> dict[int, float]:
    """The share in view of each hole that the edge of the view cuts. NaN if the rest was never seen."""
    cut = [place for place, sighting in sightings.items() if sighting.is_cut]
    if not cut:
        return {}
    was_seen = (atlas.weight > 0).astype(float)  # A presumed polar cap is no measurement.
    hidden_sr = atlas.footprints.area_on(was_seen * (1 - seen))
    wholly_hidden_sr = atlas.footprints.area_on(was_seen * (seen == 0))
    visible = dict.fromkeys(cut, np.nan)
    for place in cut:
        if atlas.holes[place].was_whole or wholly_hidden_sr[place] > 0:
            area_sr = sightings[place].area_sr
            visible[place] = area_sr / (area_sr + hidden_sr[place])
    return visible


def pending_events(holes: list[Hole], frame: int) -> list[tuple[int, Kind, int, int, int]]:
    """The events that stand if nothing changes after the map `frame`."""
    events = []
    for hole in holes:
        if not hole.id or hole.state == State.ENDED:
            continue
        if hole.merging_with:
            events.append((frame, Kind.MERGE, hole.merging_with, hole.id, UNDECIDED))
        elif hole.vanished_frame is not None:
            events.append((hole.vanished_frame, Kind.DEATH, hole.id, 0, UNDECIDED))
        if hole.parting is not None:
            events.append((hole.parting.first_frame, Kind.SPLIT, hole.id, 0, UNDECIDED))
    return events
