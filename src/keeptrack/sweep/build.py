"""Making a sweep from what users pass: trajectories, or centroids."""

from collections.abc import Callable, Iterable, Sequence

from numpy.typing import ArrayLike

from keeptrack._util.errors import InputError
from keeptrack.sweep import checks
from keeptrack.sweep.fitting import fit_runs
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.settling.runs import review
from keeptrack.sweep.tracking.matching import track
from keeptrack.sweep.tracking.metric import check_metric
from keeptrack.sweep.view import view_of


def cluster_sweep(
    trajectories: Iterable[ArrayLike],
    parameters: ArrayLike,
    k: int,
    dt: float | None = None,
    seed: int = 0,
    *,
    start_time: float | None = None,
    clustering: str = "continuation",
    starts: int = 20,
    method: str | None = None,
    metric: str | Callable[..., float] = "euclidean",
    **metric_options: object,
) -> Sweep:
    """Cluster trajectories into `k` centroids that keep their identity through the sweep.

    Parameters
    ----------
    trajectories
        A (samples, d) array for each run. Their lengths may differ.
    parameters
        The parameter value of each run, in any order. Several runs may have the same.
    k
        The number of clusters.
    dt
        The time between samples, which is the unit of transition times.
    seed
        The seed of the k-means starts.
    start_time
        Use each run from this time on, counted from its first sample; 0 keeps all. By default each run's
        transient is found and left out.
    clustering
        "continuation" starts each value from its neighbour's centroids, and records a break where that
        fails. "independent" clusters each value afresh.
    starts
        The number of k-means starts wherever clustering begins afresh.
    method
        Match the centroids with this method of `track_sweep`. By default continuation keeps its own tracks,
        and independent clusters are matched by "smooth".
    metric, **metric_options
        As in `track_sweep`. They affect matching; k-means is always Euclidean.
    """
    settings = SweepSettings.load(
        {"k": k, "dt": dt, "seed": seed, "clustering": clustering, "starts": starts},
        start_time=start_time,
        method=method,
        metric=metric,
        metric_options=metric_options,
    )
    return cluster(trajectories, parameters, settings)


def cluster(
    trajectories: Iterable[ArrayLike],
    parameters: ArrayLike,
    settings: SweepSettings,
    first_times: Sequence[float] | None = None,
) -> Sweep:
    """`cluster_sweep`, with its choices in a settings object, and the time of each run's first sample."""
    if settings.k is None:
        raise InputError("Trajectories must be clustered first. Give the number of clusters, as in -k 10.")
    checks.check_centroid_count(settings.k)
    values, runs = checks.clean_runs(trajectories, parameters)
    check_metric(settings.metric, dimensions=runs[0].shape[1])
    reports = review(runs, values, settings.dt or 1.0, first_times, settings.start_time)
    return Sweep.extending(fit_runs(runs, reports, settings.k, settings))


def track_sweep(
    centroids: Iterable[ArrayLike],
    parameters: ArrayLike,
    labels: Iterable[ArrayLike] | None = None,
    method: str = "smooth",
    metric: str | Callable[..., float] = "euclidean",
    *,
    dt: float | None = None,
    **metric_options: object,
) -> Sweep:
    """Relabel centroids so that each label names the same centroid at every parameter value.

    Parameters
    ----------
    centroids
        A (K, d) array for each parameter value.
    parameters
        The parameter values, in any order.
    labels
        For each parameter value, the index of the centroid at each sample of its trajectory.
    method
        "smooth" follows where each track is heading. "flexible" and "rigid" are those of CNMc.
    metric
        A metric of `scipy.spatial.distance.cdist`.
    dt
        The time between the samples in `labels`, which is the unit of transition times.
    **metric_options
        Keywords for the metric, such as `p=3`.
    """
    settings = SweepSettings.load(method=method, metric=metric, metric_options=metric_options, dt=dt)
    return match(centroids, parameters, labels, settings)


def match(
    centroids: Iterable[ArrayLike],
    parameters: ArrayLike,
    labels: Iterable[ArrayLike] | None,
    settings: SweepSettings,
) -> Sweep:
    """`track_sweep`, with its choices in a settings object."""
    values, order = checks.sorted_parameters(parameters)
    given = checks.clean_centroids(checks.in_order(centroids, order, "centroids"), values)
    sequences = None
    if labels is not None:
        sequences = checks.clean_labels(checks.in_order(labels, order, "labels"), values, given.shape[1])
    tracks = track(given, values, sequences, settings.method or "smooth", settings, breaks={})
    return Sweep.extending(tracks, view=view_of(tracks.centroids), dt=settings.dt)
