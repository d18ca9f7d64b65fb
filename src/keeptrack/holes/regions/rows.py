"""What compiled matching does with tables of records."""

import numpy as np

from keeptrack._util.jit import helper, with_room


@helper
def add_link(links: np.ndarray, place: int, source: int, target: int, overlap: float) -> np.ndarray:
    """Returns the table, which may have moved."""
    links = with_room(links, place + 1)
    links[place].source, links[place].target, links[place].overlap = source, target, overlap
    return links


@helper
def unit_vectors(table: np.ndarray) -> np.ndarray:
    """The Cartesian form of each record's `lat` and `lon`."""
    vectors = np.empty((len(table), 3))
    for index in range(len(table)):
        lat, lon = np.radians(table[index].lat), np.radians(table[index].lon)
        vectors[index, 0], vectors[index, 1] = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon)
        vectors[index, 2] = np.sin(lat)
    return vectors
