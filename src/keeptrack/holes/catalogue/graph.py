"""The lineage graph of regions."""

import networkx as nx
import pandas as pd

from keeptrack.holes.catalogue.graph_tables import edges_of, nodes_of


def graph_of(regions: pd.DataFrame, links: pd.DataFrame) -> nx.DiGraph:
    nodes = nodes_of(regions)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from(nodes.to_dict("index").items())
    graph.add_edges_from(
        (*ends, data) for ends, data in edges_of(nodes["id"], links).to_dict("index").items()
    )
    return graph
