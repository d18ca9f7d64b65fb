"""The lineage graph as GraphML, a few maps at a time. Numbers and times need no escaping."""

from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

import pandas as pd

from keeptrack.holes.catalogue.lineage import edges_of, links_table, nodes_of
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.tables.regions import describe, regions_table

_TYPES = {"i": "long", "f": "double"}
_RENAMED = {"id": "hole_id"}  # igraph keeps a node's own key under the name "id".
_START = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""


def write_graph(catalogue: MapRange, path: Path) -> None:
    first = next(catalogue.pieces(1))
    nodes = nodes_of(regions_table(describe(first)))
    with path.open("w", encoding="utf-8") as file:
        file.write(_START)
        file.writelines(_keys("node", nodes.rename(columns=_RENAMED)))
        file.writelines(_keys("edge", edges_of(nodes["id"], links_table(first))))
        file.write('<graph edgedefault="directed">\n')
        ids_by_piece = []
        for piece in catalogue.pieces():
            nodes = nodes_of(regions_table(describe(piece)))
            file.writelines(_elements("node", 'id="{}"', nodes.rename(columns=_RENAMED)))
            ids_by_piece.append(nodes["id"].copy())
        ids = pd.concat(ids_by_piece)  # All that is kept, because a link may reach back any distance.
        for piece in catalogue.pieces():
            file.writelines(_elements("edge", 'source="{}" target="{}"', edges_of(ids, links_table(piece))))
        file.write("</graph>\n</graphml>\n")


def _keys(tag: str, table: pd.DataFrame) -> Iterator[str]:
    for name, dtype in table.dtypes.items():
        kind = _TYPES.get(dtype.kind, "string")
        yield f'<key id="{name}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n'


def _elements(tag: str, attributes: str, table: pd.DataFrame) -> Iterator[str]:
    """An element for each row. The index fills in the attributes, and the columns are its data."""
    data = "".join(f'<data key="{name}">{{}}</data>' for name in table)
    template = f"<{tag} {attributes}>{data}</{tag}>\n"
    columns = [values.tolist() for _, values in table.reset_index().items()]
    return starmap(template.format, zip(*columns, strict=True))
