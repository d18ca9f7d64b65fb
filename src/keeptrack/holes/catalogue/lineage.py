"""The cheapest path between two regions, reading only the links that the search comes to."""

from heapq import heappop, heappush
from math import inf

from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.store.database import Database

_STEP_COST = 1e-12  # Of equally cheap paths, the shortest.


class _Search:
    """Dijkstra's search from one end."""

    def __init__(self, start: int) -> None:
        self.queue, self.costs = [(0.0, start)], {start: 0.0}
        self._came_from: dict[int, int] = {}

    def offer(self, region: int, cost: float, before: int) -> None:
        if cost < self.costs.get(region, inf):
            self.costs[region], self._came_from[region] = cost, before
            heappush(self.queue, (cost, region))

    def way_back(self, region: int) -> list[int]:
        path = [region]
        while path[-1] in self._came_from:
            path.append(self._came_from[path[-1]])
        return path


def cheapest_path(database: Database, keys: range, source: int, target: int) -> list[int]:
    """Through the regions with these `keys`, following links either way. It is empty if there is none.

    A search from each end takes turns, so the shorter-lived hole bounds the work.
    """
    if source == target:
        return [source]
    forward, backward = active, other = _Search(source), _Search(target)
    least, meeting = inf, None
    while forward.queue and backward.queue and forward.queue[0][0] + backward.queue[0][0] < least:
        cost, region = heappop(active.queue)
        if cost > active.costs[region]:
            continue
        for neighbour, step in queries.neighbours(database, region):
            if neighbour not in keys:
                continue
            active.offer(neighbour, cost + step + _STEP_COST, region)
            through = active.costs[neighbour] + other.costs.get(neighbour, inf)
            if through < least:
                least, meeting = through, neighbour
        active, other = other, active
    if meeting is None:
        return []
    return forward.way_back(meeting)[::-1] + backward.way_back(meeting)[1:]
