"""The lineage graph of regions."""

import networkx as nx
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.graph_tables import edges_of, nodes_of


def graph_of(regions: pd.DataFrame, links: pd.DataFrame) -> nx.DiGraph:
    nodes = nodes_of(regions)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from(nodes.to_dict("index").items())
    graph.add_edges_from(
        (*ends, data) for ends, data in edges_of(nodes["id"], links).to_dict("index").items()
    )
    return graph


def cheapest_path(regions: pd.DataFrame, links: pd.DataFrame, source: int, target: int) -> list[int]:
    """Links are followed either way, so that two pieces of one parent are related too."""
    for key in (source, target):
        if not (regions["region"] == key).any():
            raise InputError(f"there is no region with the key {key}. Keys are in the column 'region'.")
    edges = edges_of(regions.set_index("region")["id"], links).reset_index()
    edges["cost"] += 1e-12  # Of equally cheap paths, the shortest.
    graph = nx.from_pandas_edgelist(edges, edge_attr="cost")
    graph.add_nodes_from((source, target))
    try:
        return [int(key) for key in nx.shortest_path(graph, source, target, weight="cost")]
    except nx.NetworkXNoPath:
        return []
