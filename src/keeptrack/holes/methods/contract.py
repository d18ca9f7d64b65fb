"""What every tracking method does: observations in, a solution out. No SQL and no files."""

from collections.abc import Collection
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.observations import Observations

Memory = dict[str, np.ndarray]


class Solution(NamedTuple):
    """What a method concludes from some consecutive maps."""

    regions: Regions
    """From `measure`, with `id`, `reason`, `visible_fraction` and `contact` filled in."""
    links: np.ndarray
    """LINK records whose target is one of these regions."""
    events: np.ndarray
    """EVENT records that these maps settled: `decided` is one of their frames."""
    candidates: np.ndarray
    """CANDIDATE records, for explanations."""
    states: np.ndarray
    """A STATE record for each hole whose state one of these maps changed. A new hole is open without one."""


class Numbers:
    """Hands out IDs in order, passing over those that the user's corrections hold."""

    def __init__(self, last: int = 0, reserved: Collection[int] = ()) -> None:
        self.last, self._reserved = last, frozenset(reserved)

    def take(self) -> int:
        """The next unused ID. A region of the present map must carry it."""
        self.last += 1
        while self.last in self._reserved:
            self.last += 1
        return self.last

    def upcoming(self, count: int) -> np.ndarray:
        """What `count` calls of `take` would give."""
        following = np.arange(self.last + 1, self.last + 1 + count + len(self._reserved))
        return following[~np.isin(following, list(self._reserved))][:count]


class Archive(Protocol):
    """All the maps of a catalogue, for a method that looks ahead."""

    @property
    def times_ns(self) -> np.ndarray: ...

    def observations(self, start: int, stop: int) -> Observations:
        """The frames from `start` up to `stop`."""


class Method(Protocol):
    """Made by `cls(grid, settings, numbers, archive)`, where only hindsight gives an archive.

    A new one starts at the first map. To start later, it gets `restore`, or else `remember` and `keep_only`.
    Its results never depend on how the maps are divided among calls, or on a save and restore between them.
    """

    revision: ClassVar[int]
    """Changes whenever a memory of the last revision would no longer do."""

    @property
    def lookback_days(self) -> float:
        """How much of the past `remember` needs. It always gets the last map."""

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        """Sort the hole pixels of the next maps into regions with IDs. See `measure` for the numbers."""

    def pending_events(self) -> np.ndarray:
        """The events that stand if nothing changes, which later maps still can. `decided` is UNDECIDED."""

    def memory(self) -> Memory | None:
        """All that the next map needs, or None if `remember` is exact and cheap."""

    def restore(self, memory: Memory) -> None:
        """Carry on from a `memory()` of this revision."""

    def remember(self, regions: Regions) -> None:
        """Pass over stored maps with their IDs held fixed. It is called for one stretch after another."""

    def keep_only(self, states: dict[int, int]) -> None:
        """After `remember`: these IDs have not ended, and have this `State`. No other may be used again.

        Each of them that is never seen again must in time be reported as ended.
        """
