"""Accuracy and speed of tracking through a parameter sweep."""

import os
import time
from collections import defaultdict
from functools import partial
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.sweep_cases import PUBLISHED_CASES, crossing_curves, right_pairs, travelling_wave
from benchmarks.timing import best_seconds, one_core, report
from keeptrack.sweep import cluster_sweep, simulate, track_sweep

METHODS = ("rigid", "flexible", "smooth")


def crossing_tracks():
    for noise in (0.01, 0.05):
        print(f"50 crossing curves at 10 values, noise {noise}, 50 seeds")
        cases = [crossing_curves(seed, noise=noise) for seed in range(50)]
        for method, target in (("rigid", None), ("smooth", 98 if noise == 0.01 else None)):
            sweeps = [track_sweep(centroids, t, method=method) for centroids, t, _ in cases]
            right = np.array([right_pairs(sweep, case[2]) for sweep, case in zip(sweeps, cases, strict=True)])
            report(f"{method}: neighbouring pairs right, %", 100 * right.mean(), at_least=target)
        doubtful = np.array([sweep.doubtful for sweep in sweeps])
        report("smooth: wrong matches called doubtful, %", 100 * doubtful[~right].mean())
        report("smooth: right matches called doubtful, %", 100 * doubtful[right].mean())


def published_case(name, system, parameters, k):
    print(f"{name}, {len(parameters)} values; independent is scikit-learn's k-means with 20 starts")
    trajectories = simulate(system, parameters).to_numpy()
    continued = cluster_sweep(trajectories, parameters, k)
    with one_core(), threadpool_limits(1):  # On data this small, threads slow scikit-learn down.
        start = time.perf_counter()
        fits = [KMeans(k, n_init=20, random_state=0).fit(trajectory) for trajectory in trajectories]
        independent_seconds = time.perf_counter() - start
        [continued_seconds] = best_seconds(partial(cluster_sweep, trajectories, parameters, k))

    centroids = np.array([fit.cluster_centers_ for fit in fits])
    inertia = np.array([fit.inertia_ for fit in fits])
    withheld_centroids(trajectories, parameters, centroids, inertia)
    report("flexible: saving, %", 100 * track_sweep(centroids, parameters, method="flexible").saving)
    report("continuation: unexplained variance, %", 100 * continued.unexplained_variance.mean())
    report("continuation's inertia / independent, at worst", max(continued.inertia / inertia), 1.05)
    report("breaks", len(continued.breaks))
    target = 10 if len(parameters) == 60 else None
    report("continuation's speed / independent", independent_seconds / continued_seconds, at_least=target)


def withheld_centroids(trajectories, parameters, centroids, inertia):
    """Withhold each inner value in turn, and fit on all the rest. None of this uses `Sweep.validate`."""
    excesses = defaultdict(list)
    for index in range(1, len(parameters) - 1):
        rest = np.delete(np.arange(len(parameters)), index)
        sweeps = [track_sweep(centroids[rest], parameters[rest], method=method) for method in METHODS]
        sweeps.append(cluster_sweep(trajectories[rest], parameters[rest], centroids.shape[1]))
        for sweep in sweeps:
            predicted = sweep.predict(parameters[index], cross_breaks=True)
            squares = cdist(trajectories[index], predicted, "sqeuclidean")
            excesses[sweep.method].append(100 * (squares.min(axis=1).sum() / inertia[index] - 1))
    means = {method: np.mean(values) for method, values in excesses.items()}
    for method, mean in means.items():
        report(f"{method}: excess inertia of withheld values, %", mean)
    report("smooth's / rigid's", means["smooth"] / means["rigid"], at_most=1.1)


def scaling():
    print("Time for 2,000 values / time for 200, K = 50")
    # Each short stretch is as hard in both, so that only the number of values differs.
    centroids, t, _ = crossing_curves(0, count=200)
    there_and_back = np.concatenate([centroids, centroids[::-1]] * 5)
    for method in ("smooth", "rigid"):
        short, long = best_seconds(
            partial(track_sweep, centroids, t, method=method),
            partial(track_sweep, there_and_back, np.arange(2000), method=method),
            repeats=5,
        )
        report(method, long / short, at_most=12)


def flexible_speed():
    print("flexible, K = 100 at 200 values")
    centroids, t, _ = crossing_curves(0, k=100, count=200)
    flexible = partial(track_sweep, centroids, t, method="flexible")

    def plain_loop():
        for first, second in combinations(centroids, 2):
            costs = cdist(first, second)
            costs[linear_sum_assignment(costs)].sum()

    with one_core():
        ours, plain = best_seconds(flexible, plain_loop, repeats=2)
    report("time on one core / a plain SciPy loop", ours / plain, at_most=1)
    report(f"speed on {len(os.sched_getaffinity(0))} cores / on one", ours / best_seconds(flexible)[0])


def flow_fields():
    print("Travelling waves in 100,000 dimensions, K = 10 at 5 values of 300 snapshots")
    for noise in (0, 0.1):
        runs = [travelling_wave(amplitude, noise) for amplitude in range(1, 6)]
        with one_core(), threadpool_limits(1):
            start = time.process_time()
            sweep = cluster_sweep(runs, range(5), 10)
            middle = time.process_time()
            direct = KMeans(10, n_init=20, random_state=0).fit(runs[2])
            end = time.process_time()
        report(f"noise {noise}: CPU seconds", middle - start)
        report("time for the whole sweep / scikit-learn's for one value", (middle - start) / (end - middle))
        report("inertia / scikit-learn's, at that value", sweep.inertia[2] / direct.inertia_, 1.05)


def main():
    crossing_tracks()
    for name, case in PUBLISHED_CASES.items():
        published_case(name, *case)
    scaling()
    flexible_speed()
    flow_fields()
