"""The lineage graph as GraphML."""

from pathlib import Path

import networkx as nx

from keeptrack.holes.catalogue import Catalogue


def write_graph(catalogue: Catalogue, path: Path) -> None:
    nx.write_graphml(catalogue.graph(), path)
