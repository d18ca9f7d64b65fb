"""The page's comparison of methods: on values that were withheld, and on the sweep's own centroids."""

import numpy as np

from keeptrack.report.page import rounded
from keeptrack.report.sweep.selection import Selection
from keeptrack.sweep import Sweep, track_sweep
from keeptrack.sweep.validation.tables import Validation

MAX_FLEXIBLE_WORK = 1e9


def stored_metric(sweep: Sweep) -> str:
    """A function is not stored with a sweep."""
    if sweep.metric == "custom":
        return "euclidean"
    return sweep.metric


def rematched(sweep: Sweep) -> dict[str, Sweep]:
    """This result, and what each other method makes of the same centroids."""
    if sweep.method == "continuation":
        return {}  # Its centroids are made to match, so every method would tie.
    methods = ["smooth", "rigid"]
    if _flexible_work(*sweep.centroids.shape) <= MAX_FLEXIBLE_WORK:
        methods.append("flexible")
    results = {sweep.method: sweep}
    for method in methods:
        if method not in results:
            results[method] = track_sweep(
                sweep.centroids, sweep.parameters, None, method, stored_metric(sweep), **sweep.metric_options
            )
    return results


def _flexible_work(count: int, k: int, dimensions: int) -> float:
    """Roughly the operations needed to match every two values. Small matches cost as much as K = 20."""
    distances = (count * max(k, 20)) ** 2
    return distances * (1 + k / 200 + dimensions / 20)


def flexible_stages(flexible: Sweep | None, shown: Selection) -> dict[str, object] | None:
    """The cost matrix, with the links that were proposed and those that were taken."""
    if flexible is None or flexible.proposal is None:
        return None
    links = flexible.parameters[np.array(flexible.links, int).reshape(-1, 2)]
    return {
        "costs": rounded(flexible.proposal.cost_matrix[np.ix_(shown.values, shown.values)]),
        "proposed": flexible.parameters[np.array(flexible.proposal.links, int)],
        "links": np.concatenate([links, links[:, ::-1]]),
    }


def errors_by_value(validation: Validation) -> dict[str, object]:
    return {
        "values": validation.centroids.index.to_numpy(),
        "errors": {name: errors.to_numpy() for name, errors in validation.centroids.items()},
        "methods": list(validation.methods),
        "measure": validation.measure,
        "as_share": validation.measure != "distance",
    }
