"""What the page shows of a large sweep. These limits keep any page under about 25 MB."""

from dataclasses import dataclass

import numpy as np

from keeptrack.report.thinning import evenly_spread
from keeptrack.sweep import Sweep
from keeptrack.sweep.types import Floats, Indices

MAX_VALUES = 300
MAX_TRACKS = 200
MAX_MATCHES = 100
FEWEST_MATCHES = 10


@dataclass(frozen=True)
class Match:
    track: int
    start: int
    """The index of a parameter value, like `end`."""
    end: int
    distance: float
    margin: float
    doubtful: bool


@dataclass(frozen=True, eq=False)
class Selection:
    """Ascending indices of values and tracks. They include those of every listed match."""

    values: Indices
    tracks: Indices
    matches: list[Match]

    def of(self, state: Floats) -> Floats:
        """The part of an (n, K, ...) array that is shown."""
        return state[np.ix_(self.values, self.tracks)]

    def place(self, value: int) -> int:
        """Where a value, or the last one before it, is among those shown."""
        return int(np.searchsorted(self.values, value, side="right")) - 1


def select(sweep: Sweep) -> Selection:
    count, k, _ = sweep.centroids.shape
    matches = _least_certain(sweep)
    ends = [end for match in matches for end in (match.start, match.end)]
    values = np.arange(count)
    if count > MAX_VALUES:
        values = np.union1d(evenly_spread(count, MAX_VALUES - len(set(ends))), np.array(ends, np.intp))
    by_need = dict.fromkeys([*(match.track for match in matches), *range(k)])
    return Selection(values, np.sort(list(by_need)[:MAX_TRACKS]), matches)


def _least_certain(sweep: Sweep) -> list[Match]:
    """The doubtful matches, or if those are few, the least certain ones."""
    count = int(np.clip(sweep.doubtful.sum(), FEWEST_MATCHES, MAX_MATCHES))
    worst = sweep.matches.head(count)
    for end in ("start", "end"):
        worst = worst.assign(**{end: np.searchsorted(sweep.parameters, worst[end])})
    return [Match(**{str(name): cell for name, cell in row.items()}) for row in worst.to_dict("records")]
