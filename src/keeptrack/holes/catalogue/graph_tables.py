"""The nodes and edges of the lineage graph, as tables."""

import numpy as np
import pandas as pd

_NODE_COLUMNS = ["id", "time", "frame", "area_sr", "lat", "lon", "polarity"]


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
