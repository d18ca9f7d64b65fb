"""What figures need: at most three axes to draw in, and a short stretch of each trajectory."""

from dataclasses import dataclass

import numpy as np

from keeptrack.sweep.clustering.basis import Basis
from keeptrack.sweep.recording import Recording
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
    labels: Indices | None = None
    """(n, samples): the track of each of those samples, padded with −1."""

    @property
    def projected(self) -> bool:
        return self.axes.shape[1] > 3

    @property
    def names(self) -> list[str]:
        if self.projected:
            return [f"PC {axis + 1}" for axis in range(len(self.axes))]
        return list("xyz"[: len(self.axes)])

    def project(self, points: Floats) -> Floats:
        return points @ self.axes.T

    def project_reduced(self, points: Floats, basis: Basis | None) -> Floats:
        """The same for coefficients of a basis, without going through the user's many coordinates."""
        if basis is None:
            return self.project(points)
        return points @ self.project(basis.modes) + self.project(basis.origin)


def view_of(centroids: Floats, basis: Basis | None = None) -> View:
    """The axes for (n, K, ·) centroids, which are coefficients of the basis if there is one."""
    dimensions = centroids.shape[2]
    if dimensions <= 3 and basis is None:
        return View(np.eye(dimensions))
    pooled = centroids.reshape(-1, dimensions)
    sample = pooled[np.random.default_rng(0).permutation(len(pooled))[:_FITTED_CENTROIDS]]
    axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh[:3]
    if basis is None:
        return View(axes)
    return View(axes @ basis.modes)


def with_paths(view: View, recordings: list[Recording], labels: list[Indices], basis: Basis | None) -> View:
    """Add each value's first run, thinned only so far that the passage through a cluster looks smooth."""
    length = min(_PATH_SAMPLES, max(int(recording.run_lengths[0]) for recording in recordings))
    paths = np.full((len(recordings), length, len(view.axes)), np.nan)
    path_labels = np.full((len(recordings), length), -1)
    for index, recording in enumerate(recordings):
        sequence = labels[index][: recording.run_lengths[0]]
        visits = 1 + int(np.count_nonzero(np.diff(sequence)))
        stride = max(1, min(len(sequence) // (visits * _SAMPLES_PER_VISIT), len(sequence) // length))
        rows = np.arange(0, len(sequence), stride)[:length]
        paths[index, : len(rows)] = view.project_reduced(recording.states[rows], basis)
        path_labels[index, : len(rows)] = sequence[rows]
    return View(view.axes, paths, path_labels)
