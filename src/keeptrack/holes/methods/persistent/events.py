"""Note which holes a map shows, age those that it lacks, and record the events."""

import numpy as np

from keeptrack.holes.methods.persistent.footprints import IN_VIEW, Footprints
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.sightings import Sighting, sight
from keeptrack.holes.methods.persistent.state import PROOF_MAPS, TrackerState
from keeptrack.holes.records import UNDECIDED, Kind, Reason, State

_AS_GOOD = 0.03
"""Looks whose weights differ by less are equally good."""


class EventLog:
    """Changes the holes' records, and collects the rows of EVENT and STATE that follow."""

    def __init__(self, state: TrackerState, settings: PersistentSettings) -> None:
        self._state, self._settings = state, settings
        self.events: list[tuple[int, Kind, int, int, int]] = []
        self.states: list[tuple[int, int, State]] = []
        self.takeovers: dict[int, tuple[int, int]] = {}
        """For each ID that another took over: that ID, and the frame in which their contact began."""

    def record(self, painting: Painting, weight: np.ndarray, prints: Footprints) -> dict[int, Sighting]:
        """Bring the record of every hole up to a painted map."""
        state = self._state
        sightings, weights = sight(state, prints, painting, weight), prints.mean(weight).tolist()
        for id, hole in list(state.holes.items()):
            if id not in sightings:
                self._miss(id, weights[id])
                continue
            if hole.seen_frame is None:
                self._begin(id, sightings[id], prints.mean(state.last_weight)[id])
            self._see(id, sightings[id])
        state.last_weight = weight
        return sightings

    def end_long_absences(self) -> None:
        for id, hole in list(self._state.holes.items()):
            if self._state.clock.day - hole.seen_day > self._settings.longest_absence_days:
                self._end(id)

    def _begin(self, id: int, sighting: Sighting, last_weight: float) -> None:
        """A new hole is born only if the last map would have shown it."""
        follows_on = self._state.clock.step_days <= self._settings.longest_absence_days
        if parent := self._state.holes[id].parent:
            self._note(Kind.SPLIT, parent, id)
        elif follows_on and not sighting.is_cut and _would_show(last_weight, sighting.weight):
            self._note(Kind.BIRTH, id)

    def _see(self, id: int, sighting: Sighting) -> None:
        hole, clock = self._state.holes[id], self._state.clock
        if hole.is_hidden:
            self._note(Kind.RETURN, id)
        hole.seen_frame, hole.seen_day, hole.area_sr = clock.frame, clock.day, sighting.area_sr
        hole.weight, hole.is_cut = sighting.weight, sighting.is_cut
        hole.looks += sighting.weight
        hole.best_look = max(hole.best_look, sighting.weight)
        hole.missed_maps = hole.missed_days = 0.0
        hole.is_hidden, hole.vanished_frame = False, None
        self._set_state(id, State.DOUBTFUL if hole.merging_with else State.OPEN)

    def _miss(self, id: int, weight: float) -> None:
        """The map lacks a hole, in a look of this weight."""
        hole, clock = self._state.holes[id], self._state.clock
        if (
            hole.vanished_frame is None
            and not (hole.is_cut or hole.is_hidden)
            and _would_show(weight, hole.weight)
        ):
            hole.vanished_frame = clock.frame
        elif weight < IN_VIEW and not hole.is_hidden and hole.missed_maps < PROOF_MAPS:
            hole.is_hidden, hole.vanished_frame = True, None
            self._note(Kind.HIDDEN, id)
        hole.missed_maps += weight
        hole.missed_days += weight * clock.counted_days
        is_gone = hole.missed_maps >= PROOF_MAPS
        if is_gone and hole.is_overdue(self._settings.memory_days):
            self._end(id)
        else:
            is_doubtful = hole.merging_with or (is_gone and hole.vanished_frame is not None)
            self._set_state(id, State.DOUBTFUL if is_doubtful else State.OPEN)

    def _end(self, id: int) -> None:
        """A hole has been away too long. It has died only if it was seen to go."""
        hole = self._state.holes[id]
        if hole.vanished_frame is not None and hole.missed_maps >= PROOF_MAPS:
            self._note(Kind.DEATH, id, frame=hole.vanished_frame)
        self._set_state(id, State.ENDED)
        self._state.erase(id)
        del self._state.holes[id]

    def merge(self, junior: int, senior: int, contact_frame: int) -> None:
        """A hole is taken over. That is no event if it may always have been a part of the other."""
        holes, owners = self._state.holes, self._state.owners
        if holes[junior].is_established:
            self._note(Kind.MERGE, senior, junior)
        self._set_state(junior, State.ENDED)
        self.takeovers[junior] = senior, contact_frame
        owners[owners == junior] = senior
        holes[senior].reason, holes[senior].drift.fix = Reason.SENIOR, None
        del holes[junior]

    def _set_state(self, id: int, state: State) -> None:
        hole = self._state.holes[id]
        if hole.state != state:
            hole.state = state
            self.states.append((self._state.clock.frame, id, state))

    def _note(self, kind: Kind, id: int, other_id: int = 0, frame: int | None = None) -> None:
        now = self._state.clock.frame
        self.events.append((now if frame is None else frame, kind, id, other_id, now))


def _would_show(weight: float, shown_at: float) -> bool:
    """Whether a look of this weight would show a hole that a look of another weight did."""
    return weight >= max(IN_VIEW, shown_at - _AS_GOOD)


def pending_events(state: TrackerState) -> list[tuple[int, Kind, int, int, int]]:
    """The events that stand if nothing changes."""
    events = []
    for id, hole in state.holes.items():
        if hole.merging_with in state.holes:
            older, younger = sorted([id, hole.merging_with])
            events.append(
                (
                    state.holes[younger].contacts[older].first_frame,
                    Kind.MERGE,
                    hole.merging_with,
                    id,
                    UNDECIDED,
                )
            )
        elif hole.vanished_frame is not None and hole.missed_maps >= PROOF_MAPS:
            events.append((hole.vanished_frame, Kind.DEATH, id, 0, UNDECIDED))
        if hole.parting is not None:
            events.append((hole.parting.first_frame, Kind.SPLIT, id, 0, UNDECIDED))
    return events
