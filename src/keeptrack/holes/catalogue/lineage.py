"""The lineage graph of regions: its nodes and edges, and the cheapest path between two regions."""

from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.store.database import Database

if TYPE_CHECKING:
    import networkx as nx

_NODE_COLUMNS = ["id", "time", "frame", "area_sr", "lat", "lon", "polarity"]
_STEP_COST = 1e-12  # Of equally cheap paths, the shortest.


def links_table(maps: MapRange) -> pd.DataFrame:
    with maps.reading() as database:
        return pd.DataFrame(queries.links(database, maps.span))[["source", "target", "overlap"]]


def nodes_of(regions: pd.DataFrame) -> pd.DataFrame:
    """By region key. Times are ISO text, so that every graph format can hold them."""
    nodes = regions.set_index("region")[_NODE_COLUMNS]
    return nodes.assign(time=np.datetime_as_string(nodes["time"].to_numpy(), unit="s"))


def edges_of(ids: pd.Series, links: pd.DataFrame) -> pd.DataFrame:
    """By source and target, the links between the regions whose IDs are given by ascending key."""
    keys = ids.index.to_numpy()
    links = links[links["source"] >= keys[0]] if len(keys) else links[:0]
    source_ids, target_ids = (ids.to_numpy()[keys.searchsorted(links[end])] for end in ("source", "target"))
    cost = np.where(source_ids == target_ids, 0.0, 1 - links["overlap"])
    return links.assign(weight=links["overlap"], cost=cost).set_index(["source", "target"])


def graph_of(regions: pd.DataFrame, links: pd.DataFrame) -> "nx.DiGraph":
    import networkx as nx

    nodes = nodes_of(regions)
    edges = edges_of(nodes["id"], links)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from(nodes.to_dict("index").items())
    graph.add_edges_from((*ends, data) for ends, data in edges.to_dict("index").items())
    return graph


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

    It reads only the links that it comes to. A search from each end takes turns, so the shorter-lived hole
    bounds the work.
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
