"""The maps of many sources in one order of time."""

from dataclasses import dataclass

import numpy as np

from keeptrack.holes.readers.source import Source

Views = tuple[Source, ...]
"""Sources that make their maps together: a single one, or simultaneous full-disk images."""


@dataclass(frozen=True)
class Timeline:
    groups: list[Views]
    times: np.ndarray
    owners: np.ndarray
    """For each time, the index of its group."""
    frames: np.ndarray
    """For each time, the index of the map within its group."""

    @classmethod
    def of(cls, groups: list[Views], until: np.datetime64 | None = None) -> "Timeline":
        counts = np.array([len(views[0].times) for views in groups], np.int64)
        times = np.concatenate([np.zeros(0, "datetime64[ns]"), *(views[0].times for views in groups)])
        owners = np.repeat(np.arange(len(groups)), counts)
        frames = np.arange(len(times)) - np.repeat(np.cumsum(counts) - counts, counts)
        order = np.argsort(times, kind="stable")
        if until is not None:
            order = order[times[order] <= until]
        return cls(groups, times[order], owners[order], frames[order])

    @property
    def sources(self) -> list[Source]:
        return [source for views in self.groups for source in views]

    def views_at(self, index: int) -> Views:
        return self.groups[self.owners[index]]

    def take(self, indices: np.ndarray) -> Views:
        """The maps at these indices, which all belong to one group."""
        return tuple(source.take(self.frames[indices]) for source in self.views_at(indices[0]))
