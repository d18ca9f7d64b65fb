"""Centroids that have been joined into tracks."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keeptrack.sweep.tracking import ordering
from keeptrack.sweep.tracking.flexible import Proposal
from keeptrack.sweep.tracking.interpolation import bracket, leave_one_out_errors
from keeptrack.sweep.tracking.tree import Link
from keeptrack.sweep.types import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tracks:
    """K tracks through n parameter values. Everything is in ascending order of the parameter."""

    parameters: Floats
    """(n,)"""
    centroids: Floats
    """(n, K, d); `[:, j]` is track j."""
    permutations: Indices
    """(n, K): the input's label for each track, so `centroids[i] == input_centroids[i][permutations[i]]`."""
    orderings: Indices
    """(n, K): the input's labels in order of first visit."""
    labels: list[Indices] | None
    """The track at each sample of each trajectory."""
    method: str
    metric: str
    metric_options: dict[str, Any]
    reference: int
    """The index of the parameter value whose ordered labels number the tracks."""
    links: list[Link]
    """The n − 1 pairs of indices that were matched, from the reference outwards."""
    distances: Floats
    """(n − 1, K): the length of each match, by link and track."""
    margins: Floats
    """(n − 1, K): how much more the link's best assignment without that match would cost."""
    doubtful: NDArray[np.bool_]
    """(n − 1, K): whether the margin is no more than the match's own cost."""
    rigid_cost: float
    """The cost that the rigid method has on the same centroids."""
    proposal: Proposal | None
    """The flexible method's cost matrix, proposed links and their validity."""
    breaks: dict[int, str]
    """Why the tracks do not carry on between values i and i + 1, by i."""

    @property
    def cost(self) -> float:
        """The total length of all matches."""
        return math.fsum(self.distances.ravel())

    @property
    def saving(self) -> float:
        """1 − cost / rigid cost."""
        if not self.rigid_cost:
            return 0.0
        return 1 - self.cost / self.rigid_cost

    @property
    def leave_one_out_error(self) -> float:
        """The tracks' roughness: the mean distance of inner centroids from the line between their neighbours.

        It is no error of prediction, since tracking saw those centroids. `Sweep.validate` measures that.
        """
        errors = leave_one_out_errors(self.centroids, self.parameters)
        if not errors.size:
            return math.nan
        return float(errors.mean())

    @property
    def input_centroids(self) -> Floats:
        """The centroids as they were given."""
        return ordering.permuted(self.centroids, np.argsort(self.permutations, axis=1))

    @property
    def ordered_centroids(self) -> Floats:
        """The centroids in order of first visit, before tracking."""
        return ordering.permuted(self.input_centroids, self.orderings)

    @property
    def ordered_labels(self) -> list[Indices] | None:
        """The label sequences that go with `ordered_centroids`."""
        if self.labels is None:
            return None
        stages = zip(self.labels, self.permutations, self.orderings, strict=True)
        return [ordering.relabelled(given[labels], order) for labels, given, order in stages]

    @property
    def matches(self) -> "pd.DataFrame":
        """A row for each match, the least certain first."""
        import pandas as pd

        k = self.centroids.shape[1]
        start, end = np.repeat(self.parameters[np.array(self.links, int).reshape(-1, 2)], k, axis=0).T
        columns = {"start": start, "end": end, "track": np.tile(np.arange(k), len(self.links))}
        figures = {"distance": self.distances, "margin": self.margins, "doubtful": self.doubtful}
        table = pd.DataFrame(columns | {name: values.ravel() for name, values in figures.items()})
        return table.sort_values(["doubtful", "margin"], ascending=[False, True], ignore_index=True)

    def predict(self, beta: float, *, extrapolate: bool = False, cross_breaks: bool = False) -> Floats:
        """The (K, d) centroids at any parameter value, by linear interpolation along each track.

        Parameters
        ----------
        beta
            The parameter value.
        extrapolate
            Allow a value beyond the sweep.
        cross_breaks
            Allow a value between two that a break parts.
        """
        return bracket(self.parameters, self.breaks, beta, extrapolate, cross_breaks).between(self.centroids)
