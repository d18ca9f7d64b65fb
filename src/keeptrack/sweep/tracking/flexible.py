"""The published choice of links: compare every pair of parameter values, and keep a cheap tree."""

from dataclasses import dataclass

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.parallel import on_all_cores
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.tracking.totals import least_totals
from keeptrack.sweep.tracking.tree import Link, is_feasible, propose_links
from keeptrack.sweep.types import Floats

MAX_VALUES = 5_000
_BATCH_DISTANCES = 100_000  # Enough to hide Python's overhead, and few enough to stay in the cache.


@dataclass(frozen=True, eq=False)
class Proposal:
    """The stages of the flexible method that come before its final links."""

    cost_matrix: Floats
    """(n, n): the least total distance between each two sets of centroids; infinite on the diagonal."""
    links: list[Link]
    """The solution of the assignment problem on that matrix."""

    @property
    def feasible(self) -> bool:
        """Whether the proposed links alone reach every parameter value."""
        return is_feasible(self.links, len(self.cost_matrix))


def propose(distances: Distances) -> Proposal:
    count = len(distances.points)
    if count > MAX_VALUES:
        raise InputError(
            f"The flexible method compares all pairs, and {count} parameter values is over its limit of "
            f"{MAX_VALUES}. Use the smooth or the rigid method."
        )
    matrix = np.full((count, count), np.inf)

    batch = max(1, _BATCH_DISTANCES // distances.points.shape[1] ** 2)

    def fill_column(second: int) -> None:
        for start in range(0, second, batch):
            firsts = slice(start, min(start + batch, second))
            matrix[firsts, second] = matrix[second, firsts] = least_totals(distances.stacked(firsts, second))

    on_all_cores(fill_column, reversed(range(count)))
    return Proposal(matrix, propose_links(matrix))
