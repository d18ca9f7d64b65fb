"""A tracked sweep."""

import math
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.sweep.network.transitions import Transitions, blend, count_transitions
from keeptrack.sweep.tracking import ordering
from keeptrack.sweep.tracking.flexible import Proposal
from keeptrack.sweep.tracking.interpolation import bracket, leave_one_out_errors
from keeptrack.sweep.tracking.tree import Link
from keeptrack.sweep.types import Floats, Indices
from keeptrack.sweep.view import View

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep:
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
    """Why clustering began afresh between values i and i + 1, by i."""
    dt: float | None
    view: View
    inertia: Floats | None = None
    """(n,): the summed squared distance from samples to centroids, if keeptrack did the clustering."""

    @property
    def cost(self) -> float:
        """The total length of all matches."""
        return math.fsum(self.distances.ravel())

    @property
    def saving(self) -> float:
        """1 − cost / rigid cost."""
        return 1 - self.cost / self.rigid_cost if self.rigid_cost else 0.0

    @property
    def leave_one_out_error(self) -> float:
        """The mean distance of inner centroids from the interpolation of their neighbours; NaN if none."""
        errors = leave_one_out_errors(self.centroids, self.parameters)
        return float(errors.mean()) if errors.size else math.nan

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
        """The (K, d) centroids at any parameter value, by linear interpolation along each track."""
        low, high, share = bracket(self.parameters, self.breaks, beta, extrapolate, cross_breaks)
        return (1 - share) * self.centroids[low] + share * self.centroids[high]

    def transitions(
        self, beta: float, *, extrapolate: bool = False, cross_breaks: bool = False
    ) -> Transitions:
        """Transition probabilities and mean times between tracks, at a known or an unseen parameter value."""
        if self.labels is None:
            raise InputError("Transitions need label sequences. Pass labels, or use cluster_sweep.")
        low, high, share = bracket(self.parameters, self.breaks, beta, extrapolate, cross_breaks)
        k, dt = self.centroids.shape[1], self.dt or 1.0
        below, above = (count_transitions(self.labels[index], k, dt) for index in (low, high))
        return blend(below, above, share)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write everything as netCDF (.nc), or the centroids alone as CSV (.csv)."""
        from keeptrack.sweep.storage.sweep_file import save

        save(self, path, overwrite)

    def summary(self) -> dict[str, str]:
        """The main facts, as text."""
        count, k, dimensions = self.centroids.shape
        values = self.parameters
        facts = {
            "Parameter values": f"{count}, from {values[0]:g} to {values[-1]:g}",
            "Tracks": f"{k}, in {dimensions}-D",
            "Method": f"{self.method}, {self.metric} metric",
            "Cost": f"{self.cost:.4g} (rigid: {self.rigid_cost:.4g})",
        }
        if self.proposal is not None:
            facts["Saving"] = f"{self.saving:.1%}"
        if count > 2:
            facts["Leave-one-out error"] = f"{self.leave_one_out_error:.3g}"
        facts["Doubtful matches"] = f"{self.doubtful.sum()} of {self.doubtful.size}"
        if self.breaks or self.method == "continuation":
            breaks = [f"{values[i]:g} to {values[i + 1]:g} ({why})" for i, why in self.breaks.items()]
            facts["Breaks"] = "; ".join(breaks) or "none"
        return facts

    def __repr__(self) -> str:
        return "\n".join(f"{name + ':':<21}{fact}" for name, fact in self.summary().items())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{name}</th><td style="text-align: left">{escape(fact)}</td></tr>'
            for name, fact in self.summary().items()
        )
        page = f"<table><caption>Tracked sweep</caption>{rows}</table>"
        if self.doubtful.any():
            worst = self.matches.query("doubtful").drop(columns="doubtful").head(10).to_html(index=False)
            page += f"<details><summary>The most doubtful matches</summary>{worst}</details>"
        return page


def open_sweep(path: PathLike) -> Sweep:
    """Read a sweep that `Sweep.save` or `keeptrack sweep track` wrote as netCDF."""
    from keeptrack.sweep.storage.sweep_file import load

    return load(path)
