"""What figures need: at most three axes to draw in, and a short stretch of each trajectory."""

from dataclasses import dataclass

import numpy as np

from keeptrack.sweep.types import Floats, Indices

_FITTED_CENTROIDS = 300
_PATH_SAMPLES = 2_000
_SAMPLES_PER_VISIT = 6


@dataclass(frozen=True, eq=False)
class View:
    axes: Floats
    """(at most 3, d): the coordinate axes or, above three dimensions, the centroids' principal axes."""
    paths: Floats | None = None
    """(n, samples, axes): the start of each trajectory, projected, and padded with NaN."""

    @property
    def projected(self) -> bool:
        return self.axes.shape[1] > 3

    @property
    def names(self) -> list[str]:
        return [f"PC {axis + 1}" if self.projected else "xyz"[axis] for axis in range(len(self.axes))]

    def project(self, points: Floats) -> Floats:
        return points @ self.axes.T


def view_of(centroids: Floats) -> View:
    dimensions = centroids.shape[2]
    if dimensions <= 3:
        return View(np.eye(dimensions))
    pooled = centroids.reshape(-1, dimensions)
    sample = pooled[np.random.default_rng(0).permutation(len(pooled))[:_FITTED_CENTROIDS]]
    return View(np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh[:3])


def with_paths(view: View, trajectories: list[Floats], labels: list[Indices]) -> View:
    """Add the trajectories, thinned only so far that the passage through each cluster still looks smooth."""
    length = min(_PATH_SAMPLES, max(map(len, trajectories)))
    paths = np.full((len(trajectories), length, len(view.axes)), np.nan)
    for path, trajectory, sequence in zip(paths, trajectories, labels, strict=True):
        visits = 1 + np.count_nonzero(np.diff(sequence))
        stride = max(1, min(len(sequence) // (visits * _SAMPLES_PER_VISIT), len(sequence) // length))
        stretch = trajectory[::stride][:length]
        path[: len(stretch)] = view.project(stretch)
    return View(view.axes, paths)
