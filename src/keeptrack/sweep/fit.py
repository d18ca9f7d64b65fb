"""Everything that is known about a sweep: what is stored, and what predictions are made from."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from keeptrack.sweep.clustering.basis import Basis
from keeptrack.sweep.motion import Motion
from keeptrack.sweep.recording import Recording, split_runs
from keeptrack.sweep.settling.runs import RunReport, by_value, review
from keeptrack.sweep.tracking.interpolation import unbroken_around
from keeptrack.sweep.tracking.tracks import Tracks
from keeptrack.sweep.types import Floats, Indices
from keeptrack.sweep.view import View

LEADING_MODES = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Tracks):
    """Tracks and, if keeptrack did the clustering, the samples behind them."""

    view: View
    dt: float | None = None
    """The time between samples."""
    names: tuple[str, ...] = ()
    """The coordinates' names, if the input gave them."""
    inertia: Floats | None = None
    """(n,): the summed squared distance from samples to centroids."""
    unexplained_variance: Floats | None = None
    """(n,): the share of the samples' variance that the centroids leave. It is 0 at a fixed point."""
    fixed_points: list[int] = field(default_factory=list)
    """The indices of the values at which the runs have settled. All centroids lie on the fixed point."""
    recordings: list[Recording] | None = None
    basis: Basis | None = None
    """The POD basis in which samples of very many dimensions were clustered, and are recorded."""
    clustering_settings: dict[str, Any] = field(default_factory=dict)
    """`clustering`, `starts` and `seed`, so that validation can cluster in the same way."""
    run_reports: list[RunReport] | None = None
    """What became of each run that was given. Release 0.2 and earlier used them all, whole."""

    @classmethod
    def extending(cls, tracks: Tracks, **more: Any) -> Self:
        """The same tracks, or the same fit, as this class and with more fields."""
        return cls(**{each.name: getattr(tracks, each.name) for each in fields(tracks)} | more)

    @property
    def lacks(self) -> str | None:
        """What a sweep that was clustered and saved in format 1 cannot give, and the way out."""
        if self.inertia is None or self.recordings is not None:
            return None
        return (
            "This sweep was saved in format 1, which lacks the samples that pooled trajectories, validation "
            "and the unexplained variance need. Track its trajectories again."
        )

    @property
    def coordinate_names(self) -> list[str]:
        """The input's names or, failing those, x, y and z, or x0, x1 and so on."""
        dimensions = self.centroids.shape[2]
        if self.names:
            return list(self.names)
        if dimensions <= 3:
            return list("xyz"[:dimensions])
        return [f"x{axis}" for axis in range(dimensions)]

    @property
    def axis_names(self) -> list[str]:
        """What is validated: the coordinates or, of a sweep that has a basis, its leading modes."""
        if self.basis is None:
            return self.coordinate_names
        return [f"POD mode {mode + 1}" for mode in range(min(len(self.basis.modes), LEADING_MODES))]

    def label_runs(self, index: int) -> list[Indices]:
        """The label sequence of each run at the parameter value of this index."""
        if self.labels is None:
            return []
        if self.recordings is None:
            return [self.labels[index]]
        return split_runs(self.labels[index], self.recordings[index].run_lengths)

    @cached_property
    def reports(self) -> list[RunReport]:
        """`run_reports` or, for a sweep that was stored without them, a review of its runs now."""
        if self.run_reports is not None or self.recordings is None:
            return self.run_reports or []
        values = np.repeat(self.parameters, [len(each.run_lengths) for each in self.recordings])
        return review([run for each in self.recordings for run in each.runs], values, self.dt or 1.0)

    @cached_property
    def motions(self) -> list[Motion]:
        """The settled motion at each value."""
        recordings = self.recordings or []
        if self.run_reports is None and any(each.left_out or not each.used for each in self.reports):
            runs = [run for each in recordings for run in each.runs]
            recordings = [
                Recording.of([runs[each.run - 1][each.left_out :] for each in group], whole.outside_variance)
                for group, whole in zip(by_value(self.reports).values(), recordings, strict=True)
            ]
        return [Motion(float(self.parameters[index]), each) for index, each in enumerate(recordings)]

    def motions_round(self, index: int) -> list[Motion]:
        """Those that no break parts from the one of this index."""
        return [self.motions[each] for each in unbroken_around(index, len(self.parameters), self.breaks)]

    def reduced(self, points: Floats) -> Floats:
        """Points in the coordinates in which the sweep was clustered, from the user's."""
        if self.basis is None:
            return points
        return self.basis.project(points)

    def lifted(self, points: Floats) -> Floats:
        """The inverse of `reduced`."""
        if self.basis is None:
            return points
        return self.basis.lift(points)
