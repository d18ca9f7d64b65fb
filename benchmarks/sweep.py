"""Accuracy and speed of tracking through a parameter sweep."""

import os
import time
from functools import partial
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.sweep_cases import PUBLISHED_CASES, crossing_curves, right_pairs
from benchmarks.timing import best_seconds, one_core, report
from keeptrack.sweep import cluster_sweep, simulate, track_sweep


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

    centroids = [fit.cluster_centers_ for fit in fits]
    rigid, flexible, smooth = (
        track_sweep(centroids, parameters, method=method) for method in ("rigid", "flexible", "smooth")
    )
    for sweep in (rigid, flexible, smooth, continued):
        report(f"{sweep.method}: leave-one-out error", sweep.leave_one_out_error)
    published = min(rigid.leave_one_out_error, flexible.leave_one_out_error)
    report("flexible: saving, %", 100 * flexible.saving)
    report("smooth's error / the better published method's", smooth.leave_one_out_error / published, 1)
    report("continuation's error / the same", continued.leave_one_out_error / published, 0.5)
    report(
        "continuation's inertia / independent, at worst",
        max(continued.inertia / [f.inertia_ for f in fits]),
        1.05,
    )
    report("breaks", len(continued.breaks))
    target = 10 if len(parameters) == 60 else None
    report("continuation's speed / independent", independent_seconds / continued_seconds, at_least=target)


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


def many_dimensions():
    print("Lorenz turned into 1,000 dimensions, K = 10 at 7 values of 5,000 samples")
    system, parameters, k = PUBLISHED_CASES["Lorenz, K = 10"]
    plain = simulate(system, parameters, samples=5000).to_numpy()
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 3))).Q.T
    turned = plain @ basis
    start = time.perf_counter()
    sweep = cluster_sweep(turned, parameters, k)
    seconds = time.perf_counter() - start
    report(
        "inertia / that in 3-D, at worst", max(sweep.inertia / cluster_sweep(plain, parameters, k).inertia)
    )
    [one_fit] = best_seconds(partial(KMeans(k, n_init=20, random_state=0).fit, turned[3]), repeats=1)
    report("time for the whole sweep / scikit-learn's for one value", seconds / one_fit)


def main():
    crossing_tracks()
    for name, case in PUBLISHED_CASES.items():
        published_case(name, *case)
    scaling()
    flexible_speed()
    many_dimensions()
