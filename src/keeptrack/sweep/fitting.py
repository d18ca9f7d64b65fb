"""From runs to a fit: reduce, cluster, track, and find the breaks."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from keeptrack.sweep.clustering.basis import MAX_DIRECT_DIMENSIONS, Basis, shared_basis
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.clustering.continuation import by_continuation
from keeptrack.sweep.clustering.fixed_points import branch_jumps, fixed_points
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.reversal import is_reversal
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.tracking.matching import track
from keeptrack.sweep.types import Floats, Snapshots
from keeptrack.sweep.view import view_of, with_paths


def fit_runs(values: Floats, runs_by_value: list[list[Snapshots]], k: int, settings: SweepSettings) -> Fit:
    """Fit clean runs, at ascending values."""
    basis = None
    if runs_by_value[0][0].shape[1] > MAX_DIRECT_DIMENSIONS:
        basis = shared_basis(runs_by_value)
    clouds = [_cloud(runs, value, basis) for runs, value in zip(runs_by_value, values, strict=True)]
    fit = fit_clouds(clouds, k, settings, fixed_points(clouds), basis)
    assert fit.recordings is not None
    assert fit.labels is not None
    return replace(fit, view=with_paths(fit.view, fit.recordings, fit.labels, basis))


def _cloud(runs: list[Snapshots], value: float, basis: Basis | None) -> Cloud:
    if basis is None:
        return Cloud([run.astype(float, copy=False) for run in runs], value)
    coefficients, outside = zip(*map(basis.reduce, runs), strict=True)
    return Cloud(list(coefficients), value, sum(outside) / sum(map(len, runs)))


def fit_clouds(
    clouds: list[Cloud], k: int, settings: SweepSettings, fixed: list[int], basis: Basis | None = None
) -> Fit:
    """Cluster and track. The clouds of the indices in `fixed` have settled."""
    found, breaks = _clustered(clouds, k, settings, fixed)
    reduced = np.stack([clusters.centroids for clusters in found])
    centroids = reduced if basis is None else basis.lift(reduced)
    values = np.array([cloud.parameter for cloud in clouds])
    labels = [clusters.labels for clusters in found]
    outside = np.array([len(cloud) * cloud.outside_variance for cloud in clouds])
    fit = Fit.extending(
        track(centroids, values, labels, settings.method_after_clustering, settings, breaks),
        view=view_of(reduced, basis),
        dt=settings.dt,
        inertia=outside + [clusters.inertia for clusters in found],
        fixed_points=fixed,
        recordings=[cloud.recording for cloud in clouds],
        basis=basis,
        clustering_settings=settings.model_dump(include={"clustering", "starts", "seed"}),
    )
    for step in set(range(len(clouds) - 1)) - set(breaks):
        if is_reversal(fit.label_runs(step), fit.label_runs(step + 1)):
            breaks[step] = "the motion reversed"
    # The centroids of a fixed point coincide, so it cannot matter which is matched with which.
    moot = np.isin(np.reshape(fit.links, (-1, 2)), fixed).any(axis=1, keepdims=True)
    margins = np.where(moot, np.inf, fit.margins)
    return replace(fit, breaks=dict(sorted(breaks.items())), margins=margins, doubtful=fit.doubtful & ~moot)


def _clustered(
    clouds: list[Cloud], k: int, settings: SweepSettings, fixed: list[int]
) -> tuple[list[Clusters], dict[int, str]]:
    """Each stretch of moving or of settled runs by itself, with a break between two stretches."""
    found: list[Clusters] = []
    breaks = {}
    for settled, indices in groupby(range(len(clouds)), key=set(fixed).__contains__):
        stretch = [clouds[index] for index in indices]
        if settled:
            clusters, reasons = _at_rest(stretch, k)
        elif settings.clustering == "continuation":
            clusters, reasons = by_continuation(stretch, k, settings.starts, settings.seed)
        else:
            clusters, reasons = [cloud.afresh(k, settings.starts, settings.seed) for cloud in stretch], {}
        if found:
            breaks[len(found) - 1] = "one side has settled on a fixed point"
        breaks |= {len(found) + step: reason for step, reason in reasons.items()}
        found += clusters
    return found, breaks


def _at_rest(clouds: list[Cloud], k: int) -> tuple[list[Clusters], dict[int, str]]:
    found = [cloud.at_rest(k) for cloud in clouds]
    points = np.array([clusters.centroids.ravel() for clusters in found])
    jumps = branch_jumps(points, np.array([cloud.parameter for cloud in clouds]))
    return found, dict.fromkeys(jumps, "the fixed point jumped")
