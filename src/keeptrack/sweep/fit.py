"""Everything that is known about a sweep: what is stored, and what predictions are made from."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from keeptrack.sweep.clustering.basis import Basis
from keeptrack.sweep.recording import Recording, split_runs
from keeptrack.sweep.tracking.tracks import Tracks
from keeptrack.sweep.types import Floats, Indices
from keeptrack.sweep.view import View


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

    def label_runs(self, index: int) -> list[Indices]:
        """The label sequence of each run at the parameter value of this index."""
        if self.labels is None:
            return []
        if self.recordings is None:
            return [self.labels[index]]
        return split_runs(self.labels[index], self.recordings[index].run_lengths)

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
