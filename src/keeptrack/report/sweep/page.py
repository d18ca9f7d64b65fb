"""The HTML report of a sweep."""

from itertools import combinations, islice
from typing import Any

import numpy as np

from keeptrack._util.files import PathLike
from keeptrack.report.page import rounded, write_page
from keeptrack.report.sweep_plot import axis_names, drawn, widest_plane
from keeptrack.sweep import Sweep, track_sweep
from keeptrack.sweep.tracking.interpolation import leave_one_out_errors
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.types import Floats, Indices

# These keep any page under about 25 MB, and quick to write.
MAX_VALUES = 300
MAX_TRACKS = 200
MAX_PATH_POINTS = 120_000
MAX_DISTANCES = 800_000
MAX_DOUBTFUL = 200
MAX_FLEXIBLE_WORK = 1e9


def write_sweep_report(sweep: Sweep, path: PathLike, title: str = "Sweep", overwrite: bool = False) -> None:
    """Write one page that shows the tracks, the stages that led to them, and how the methods compare."""
    count, k, _ = sweep.centroids.shape
    shown = np.linspace(0, count - 1, min(count, MAX_VALUES)).round().astype(int)
    runs = _compared_methods(sweep)
    doubtful = sweep.matches.query("doubtful")
    data = {
        **_geometry(sweep, shown),
        **_distances(sweep, shown),
        "parameters": sweep.parameters[shown],
        "labels": sweep.permutations[shown, :MAX_TRACKS],
        "breaks": np.searchsorted(shown, list(sweep.breaks), side="right") - 1,
        "errors": {name: _errors(run)[shown] for name, run in runs.items()},
        "flexible": _stages(runs["flexible"], shown) if "flexible" in runs else None,
    }
    notes = {
        "Figures show the centroids' first three principal components (PC).": sweep.view.projected,
        f"Figures show {len(shown)} of the {count} parameter values, evenly spread.": len(shown) < count,
        f"Figures show the first {MAX_TRACKS} of the {k} tracks.": k > MAX_TRACKS,
        f"The table of doubtful matches lists the worst {MAX_DOUBTFUL}.": len(doubtful) > MAX_DOUBTFUL,
        "The flexible method is left out: it would take long on a sweep this large.": "flexible" not in runs,
        "A custom metric is not stored, so other methods use the Euclidean one.": sweep.metric == "custom",
    }
    write_page(
        "sweep.html",
        data,
        path,
        overwrite,
        title,
        facts=sweep.summary(),
        notes=[note for note, applies in notes.items() if applies],
        method=sweep.method,
        runs=runs,
        doubtful=doubtful.head(MAX_DOUBTFUL).to_dict("records"),
        has_labels=sweep.labels is not None,
        has_paths=sweep.view.paths is not None,
    )


def _metric(sweep: Sweep) -> str:
    return "euclidean" if sweep.metric == "custom" else sweep.metric


def _compared_methods(sweep: Sweep) -> dict[str, Sweep]:
    """This result, and what each other method makes of the same centroids."""
    count, k, dimensions = sweep.centroids.shape
    affordable = (count * max(k, 20)) ** 2 * (1 + k / 200 + dimensions / 20) <= MAX_FLEXIBLE_WORK
    runs = {sweep.method: sweep}
    for method in ("smooth", "rigid", "flexible") if affordable else ("smooth", "rigid"):
        if method not in runs:
            runs[method] = track_sweep(
                sweep.centroids, sweep.parameters, None, method, _metric(sweep), **sweep.metric_options
            )
    return runs


def _geometry(sweep: Sweep, shown: Indices) -> dict[str, Any]:
    """Everything that is drawn in the space of the centroids."""
    states = {
        "centroids": sweep.centroids,
        "given": sweep.input_centroids,
        "ordered": sweep.ordered_centroids,
    }
    values = sweep.parameters[shown]
    projected = {name: sweep.view.project(state[shown, :MAX_TRACKS]) for name, state in states.items()}
    if sweep.view.paths is not None:
        projected["paths"] = sweep.view.paths[shown, : MAX_PATH_POINTS // len(shown)]
    points = {name: _rounded_by_axis(drawn(state, values)) for name, state in projected.items()}
    return {
        **points,
        "axes": axis_names(sweep),
        "plane": widest_plane(points["centroids"]),
        "ranges": _ranges([state for name, state in points.items() if name != "paths"]),
        "path_ranges": _ranges(list(points.values())),
    }


def _ranges(states: list[Floats]) -> Floats:
    """The limits of each axis, with room for labels."""
    pooled = np.concatenate([state.reshape(-1, state.shape[2]) for state in states])
    low, high = np.nanmin(pooled, axis=0), np.nanmax(pooled, axis=0)
    room = np.where(high > low, 0.1 * (high - low), 1)
    return np.column_stack([low - room, high + room])


def _rounded_by_axis(points: Floats) -> Floats:
    return np.stack([rounded(points[..., axis]) for axis in range(points.shape[-1])], axis=-1)


def _distances(sweep: Sweep, shown: Indices) -> dict[str, Any]:
    """The page works out Euclidean distances as drawn. Others are stored, for the closest values first."""
    metric, stored = _metric(sweep), {}
    plain = metric == "euclidean" and not sweep.metric_options and not sweep.view.projected
    if not plain:
        measure = Distances(
            sweep.centroids, sweep.parameters, sweep.permutations, metric, sweep.metric_options
        ).measure
        points = sweep.centroids[shown, :MAX_TRACKS]
        pairs = sorted(combinations(range(len(shown)), 2), key=lambda pair: pair[1] - pair[0])
        for i, j in islice(pairs, MAX_DISTANCES // max(points.shape[1], 10) ** 2):
            stored[f"{i},{j}"] = rounded(measure(points[i], points[j]), digits=3)
    return {
        "distances": stored,
        "metric": metric,
        "drawn_metric": "euclidean" if plain else "euclidean, as drawn",
        "first_coordinate": int(len(sweep.view.axes) == 1),
    }


def _errors(run: Sweep) -> Floats:
    """The mean leave-one-out error at each value. The two ends have none."""
    errors = np.full(len(run.parameters), np.nan)
    errors[1:-1] = leave_one_out_errors(run.centroids, run.parameters).mean(axis=1)
    return errors


def _stages(flexible: Sweep, shown: Indices) -> dict[str, Any]:
    assert flexible.proposal is not None
    links = flexible.parameters[np.array(flexible.links, int).reshape(-1, 2)]
    return {
        "costs": rounded(flexible.proposal.cost_matrix[np.ix_(shown, shown)]),
        "proposed": flexible.parameters[np.array(flexible.proposal.links, int)],
        "links": np.concatenate([links, links[:, ::-1]]),
    }
