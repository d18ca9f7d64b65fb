"""The lineage graph of regions."""

import networkx as nx
import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError

_NODE_COLUMNS = ["id", "time", "frame", "area_sr", "lat", "lon", "polarity"]


def graph_of(regions: pd.DataFrame, links: pd.DataFrame) -> nx.DiGraph:
    """Times are ISO text, so that every graph format can hold them."""
    nodes = regions.set_index("region")[_NODE_COLUMNS]
    nodes["time"] = np.datetime_as_string(nodes["time"].to_numpy(), unit="s")
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from(nodes.to_dict("index").items())
    graph.add_edges_from(
        (source, target, {"overlap": overlap, "weight": overlap, "cost": cost})
        for source, target, overlap, cost in _with_costs(regions, links).itertuples(index=False)
    )
    return graph


def cheapest_path(regions: pd.DataFrame, links: pd.DataFrame, source: int, target: int) -> list[int]:
    """Links are followed either way, so that two pieces of one parent are related too."""
    for key in (source, target):
        if not (regions["region"] == key).any():
            raise InputError(f"there is no region with the key {key}. Keys are in the column 'region'.")
    edges = _with_costs(regions, links)
    edges["cost"] += 1e-12  # Of equally cheap paths, the shortest.
    graph = nx.from_pandas_edgelist(edges, edge_attr="cost")
    graph.add_nodes_from((source, target))
    try:
        return [int(key) for key in nx.shortest_path(graph, source, target, weight="cost")]
    except nx.NetworkXNoPath:
        return []


def _with_costs(regions: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    ids = regions.set_index("region")["id"]
    links = links[links["source"].isin(ids.index)]
    same = ids[links["source"]].to_numpy() == ids[links["target"]].to_numpy()
    return links.assign(cost=np.where(same, 0.0, 1 - links["overlap"]))
