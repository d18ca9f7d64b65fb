"""The page's data about where things are: tracks, samples, coordinates and distances."""

from itertools import combinations, islice

import numpy as np
from scipy.spatial.distance import cdist

from keeptrack.report.page import rounded
from keeptrack.report.sweep.methods import stored_metric
from keeptrack.report.sweep.selection import Selection
from keeptrack.report.sweep_plot import axis_names, drawn, widest_plane
from keeptrack.sweep import Sweep
from keeptrack.sweep.tracking.metric import Distances
from keeptrack.sweep.types import Floats, Indices

MAX_PATH_POINTS = 120_000
MAX_DISTANCES = 800_000
MAX_COORDINATES = 120
MAX_COORDINATE_POINTS = 400_000

_FEWEST_DISTANCES_A_PAIR = 100  # A stored pair takes time and room, however few its tracks.


def space(sweep: Sweep, shown: Selection) -> dict[str, object]:
    """Everything that is drawn in the space of the centroids."""
    values = sweep.parameters[shown.values]
    states = {
        "centroids": sweep.centroids,
        "given": sweep.input_centroids,
        "ordered": sweep.ordered_centroids,
    }
    points = {name: as_drawn(sweep.view.project(shown.of(state)), values) for name, state in states.items()}
    clusters = None
    if sweep.view.paths is not None:
        length = MAX_PATH_POINTS // len(values)
        points["paths"] = as_drawn(sweep.view.paths[shown.values, :length], values)
        clusters = _clusters_of_samples(sweep, shown.values, length)
    return {
        **points,
        "clusters": clusters,
        "axes": axis_names(sweep),
        "plane": widest_plane(points["centroids"]),
    }


def as_drawn(projected: Floats, values: Floats) -> Floats:
    """(n, points, axes) coordinates to draw at, with no more digits than a figure can show."""
    points = drawn(projected, values)
    return np.stack([rounded(points[..., axis]) for axis in range(points.shape[-1])], axis=-1)


def _clusters_of_samples(sweep: Sweep, values: Indices, length: int) -> Indices | None:
    """A file of format 1 lacks them. Unless its samples are projected, each is its nearest centroid's."""
    if sweep.view.labels is not None:
        return sweep.view.labels[values, :length]
    if sweep.view.paths is None or sweep.view.projected:
        return None
    paths = np.nan_to_num(sweep.view.paths[values, :length])
    pairs = zip(paths, sweep.centroids[values], strict=True)
    return np.array([cdist(path, centroids).argmin(axis=1) for path, centroids in pairs])


def coordinates(sweep: Sweep, shown: Selection) -> list[dict[str, object]]:
    """Each coordinate's name and its (values, tracks) numbers; of too many, those that spread the most."""
    centroids = shown.of(sweep.centroids)
    most = min(MAX_COORDINATES, MAX_COORDINATE_POINTS // (len(shown.values) * len(shown.tracks)))
    widest = np.argsort(-centroids.var(axis=(0, 1)), kind="stable")[:most]
    names = sweep.coordinate_names
    return [{"name": names[axis], "values": rounded(centroids[..., axis])} for axis in np.sort(widest)]


def distances(sweep: Sweep, shown: Selection) -> dict[str, object]:
    """The page works out Euclidean distances as drawn. Others are stored, as many as fit."""
    metric = stored_metric(sweep)
    stored, drawn_metric = {}, metric
    if metric != "euclidean" or sweep.metric_options or sweep.view.projected:
        stored, drawn_metric = _measured(sweep, shown), "euclidean, as drawn"
    return {
        "distances": stored,
        "metric": metric,
        "drawn_metric": drawn_metric,
        "first_coordinate": int(len(sweep.view.axes) == 1),
    }


def margins(sweep: Sweep, shown: Selection) -> list[dict[str, object]]:
    """For each value shown, how it is matched with the next one shown on the way to the reference.

    Where that takes several links, a track has the least of their margins.
    """
    inward = {end: (link, start) for link, (start, end) in enumerate(sweep.links)}
    places = {value: place for place, value in enumerate(shown.values.tolist())}
    chains = []
    for value in places:
        links: list[int] = []
        reached = value
        while reached in inward and not (links and reached in places):
            link, reached = inward[reached]
            links.append(link)
        cells = np.ix_(np.array(links, np.intp), shown.tracks)
        least = sweep.margins[cells].min(axis=0, initial=np.inf)
        chains.append(
            {
                "towards": places.get(reached) if links else None,
                "links": len(links),
                "margins": [f"{margin:.3g}".replace("inf", "∞") for margin in least],
                "doubtful": sweep.doubtful[cells].any(axis=0).tolist(),
            }
        )
    return chains


def _measured(sweep: Sweep, shown: Selection) -> dict[str, Floats]:
    """The listed matches' pairs of values come first, and then the closest."""
    metric = Distances(
        sweep.centroids, sweep.parameters, sweep.permutations, stored_metric(sweep), sweep.metric_options
    )
    points = shown.of(sweep.centroids)
    listed = [tuple(sorted(map(shown.place, (match.start, match.end)))) for match in shown.matches]
    closest = sorted(combinations(range(len(points)), 2), key=lambda pair: pair[1] - pair[0])
    most = MAX_DISTANCES // max(len(shown.tracks) ** 2, _FEWEST_DISTANCES_A_PAIR)
    pairs = islice(dict.fromkeys([*listed, *closest]), most)
    return {f"{i},{j}": rounded(metric.measure(points[i], points[j]), digits=3) for i, j in pairs}
