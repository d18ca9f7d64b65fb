"""From runs to a fit: reduce, cluster, track, and find the breaks."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from keeptrack.sweep.clustering.basis import MAX_DIRECT_DIMENSIONS, Basis, shared_basis
from keeptrack.sweep.clustering.cloud import Cloud, Clusters
from keeptrack.sweep.clustering.continuation import by_continuation
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.reversal import is_reversal
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.settling.branches import mirror_jumps
from keeptrack.sweep.settling.fixed_points import branch_jumps
from keeptrack.sweep.settling.runs import FIXED_POINT, RunReport, by_value
from keeptrack.sweep.tracking.matching import track
from keeptrack.sweep.types import Snapshots
from keeptrack.sweep.view import view_of, with_paths


def fit_runs(given: list[Snapshots], reports: list[RunReport], k: int, settings: SweepSettings) -> Fit:
    """Fit what the reports keep of clean runs."""
    groups = by_value(reports)
    values = list(groups)
    runs_by_value = [[given[each.run - 1][each.left_out :] for each in group] for group in groups.values()]
    states = [{each.state for each in group} for group in groups.values()]
    fixed = [index for index, at_value in enumerate(states) if at_value == {FIXED_POINT}]
    if runs_by_value[0][0].shape[1] <= MAX_DIRECT_DIMENSIONS:
        basis = None
        clouds = [Cloud(runs, value) for runs, value in zip(runs_by_value, values, strict=True)]
        variances = [float(cloud.spread @ cloud.spread) for cloud in clouds]
    else:
        basis = shared_basis(runs_by_value)
        reduced = [basis.reduce(runs) for runs in runs_by_value]
        clouds = [
            Cloud(each.runs, value, each.outside_variance)
            for each, value in zip(reduced, values, strict=True)
        ]
        variances = [each.variance for each in reduced]
    fit = fit_clouds(clouds, k, settings, fixed, basis)
    assert fit.labels is not None
    assert fit.inertia is not None

    totals = np.multiply(variances, [len(cloud) for cloud in clouds])
    totals[fit.fixed_points] = 0
    unexplained = np.divide(fit.inertia, totals, out=np.zeros_like(totals), where=totals > 0)
    view = with_paths(fit.view, [cloud.recording for cloud in clouds], fit.labels, basis)
    return replace(fit, unexplained_variance=unexplained, view=view, run_reports=reports)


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
    means, spreads = np.stack([(cloud.mean, cloud.spread) for cloud in clouds], axis=1)
    mirrored = [] if basis is not None else mirror_jumps(means, spreads, values)
    for step in set(range(len(clouds) - 1)) - set(breaks):
        if step in mirrored and step not in fixed:
            breaks[step] = "the attractor jumped to its mirror image"
        elif is_reversal(fit.label_runs(step), fit.label_runs(step + 1)):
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
