"""Predicted flows, scored as a flow researcher would, beside the nearest run rescaled in size and in time."""

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.signal import welch
from scipy.stats import gmean, wasserstein_distance

from benchmarks.sweep_flow_cases import FLOWS, WAKE, WITHHELD
from benchmarks.sweep_systems import autocorrelation
from benchmarks.timing import report
from keeptrack.sweep import cluster_sweep

SCORES = ("spectrum", "amplitude", "shape", "roughness")
KS = (6, 10, 20)
LEADING_AXES, AXIS_SAMPLES = 6, 4000
STRETCHES = np.geomspace(0.5, 2, 2001)
QUARTER_TURNS = 12


def scores(states, truth, window):
    """The `SCORES`: three errors in per cent, and the RMS second difference over the truth's."""

    def shares(record):
        power = welch(record, nperseg=min(window, len(states)), axis=0)[1].sum(axis=1)
        return power / power.sum()

    def bending(record):
        return np.sqrt(np.square(np.diff(record, 2, axis=0)).mean())

    axes = np.linalg.svd((truth - truth.mean(axis=0))[:AXIS_SAMPLES], full_matrices=False).Vh[:LEADING_AXES]
    distances = [wasserstein_distance(states @ axis, truth @ axis) for axis in axes]
    errors = (
        np.abs(shares(states) - shares(truth)).sum() / 2,
        np.abs(states.std(axis=0) / truth.std(axis=0) - 1).max(),
        np.mean(distances) / (truth @ axes.T).std(axis=0).mean(),
    )
    return np.array([*np.multiply(errors, 100), bending(states) / bending(truth)])


def pace(slower, faster):
    """The stretch of time that best lays the one's autocorrelation on the other's, over three turns."""
    most = min(len(slower), len(faster)) // 4
    negative = np.flatnonzero(autocorrelation(slower, most) < 0)
    count = min(most, QUARTER_TURNS * negative[0]) if negative.size else most
    curve = CubicSpline(np.arange(2 * count + 1), autocorrelation(slower, 2 * count))
    misfits = curve(STRETCHES[:, None] * np.arange(count)) - autocorrelation(faster, count - 1)
    return STRETCHES[np.square(misfits).sum(axis=1).argmin()]


def rescaled_nearest(flow, beta):
    def at_beta(figures):
        return PchipInterpolator(flow.values, figures)(beta)

    nearest = np.abs(np.array(flow.values) - beta).argmin()
    run = flow.runs[nearest]
    standard = (run - run.mean(axis=0)) / run.std(axis=0)
    moved = at_beta(np.mean(flow.runs, axis=1)) + standard * at_beta(np.std(flow.runs, axis=1))
    paces = np.cumprod([1, *map(pace, flow.runs, flow.runs[1:])])
    rows = np.arange(len(run))
    return CubicSpline(rows, moved)(np.arange(0, rows[-1], at_beta(paces) / paces[nearest]))


def mean_scores(flow, predict):
    """Of `predict(beta, samples)`, over the flow's unseen values."""
    pairs = zip(flow.tests, flow.truths, strict=True)
    return np.mean([scores(predict(beta, len(truth)), truth, flow.window) for beta, truth in pairs], axis=0)


def baseline_scores(flow):
    """A baseline cannot find a transient, so it is given settled runs."""
    settled = flow._replace(runs=flow.settled or flow.runs)
    return mean_scores(flow, lambda beta, _: rescaled_nearest(settled, beta))


def compared(name):
    """The default's scores at its worst K, and the baseline's."""
    flow = FLOWS[name]()
    by_k = [mean_scores(flow, cluster_sweep(flow.runs, flow.values, k, flow.dt).trajectory) for k in KS]
    pooled, baseline = np.max(by_k, axis=0), baseline_scores(flow)
    print(
        f"  {name:<22}", *(f"{a:7.2f} ({b:5.2f})" for a, b in zip(pooled, baseline, strict=True)), flush=True
    )
    return pooled, baseline


def main():
    names = [name for name in FLOWS if WAKE.is_file() or not name.startswith("wake")]
    if len(names) < len(FLOWS):
        print("The wakes are skipped: their data is not at ../shared/data")
    for title, withheld in (("In sample", False), ("Withheld from the design", True)):
        print(f"{title}: {', '.join(SCORES)}, with the baseline's in brackets")
        pooled, baseline = np.stack([compared(name) for name in names if (name in WITHHELD) == withheld], 1)
        excess, ratios = (pooled - baseline).max(axis=0), gmean(pooled / baseline)
        report("spectrum less the baseline's, at worst", excess[0], at_most=0.5)
        report("amplitude less the baseline's, at worst", excess[1], at_most=3)
        report("roughness's distance from 1, at worst", np.abs(pooled[:, 3] - 1).max(), at_most=0.15)
        report("spectrum / the baseline's, geometric mean", ratios[0], at_most=0.8)
        report("shape / the baseline's, geometric mean", ratios[2], at_most=0.8)
