"""Trajectories at parameter values that were never run, scored against the true equations."""

import time
import tracemalloc
from dataclasses import replace

import numpy as np

from benchmarks.sweep_cases import travelling_wave
from benchmarks.sweep_systems import CASES, SCORES, rescaled_nearest
from benchmarks.timing import report
from keeptrack.sweep import cluster_sweep, simulate

SAMPLES = 100_000
SEEDS = range(3)
ORDERS = range(1, 8)
# Visits, shape, memory and motion, times 1,000.
TARGETS = {
    "lorenz": (63.8, 48.4, 30, 37.4),
    "lorenz-wide": (49.5, 40.7, 29.7, 31.9),
    "rossler": (20, 8, 7, 10),
    "van-der-pol": (7, 5, 10, 16),
    "chen": (88, 50.6, 53.9, 53.9),
}


def accuracy(name, case):
    print(f"{name}: {', '.join(SCORES)}, times 1,000")
    judges = case.judges()

    def scored(predictions):
        return 1000 * np.mean(
            [judge.scores(each) for judge, each in zip(judges, predictions, strict=True)], 0
        )

    def predicted(sweep, **options):
        return scored([sweep.trajectory(beta, SAMPLES, **options) for beta in case.tests])

    trainings = [case.training(seed) for seed in SEEDS]
    pooled = [predicted(cluster_sweep(runs, case.values, case.k, case.dt)) for runs in trainings]
    rescaled = [
        scored([rescaled_nearest(case.values, runs, beta) for beta in case.tests]) for runs in trainings
    ]
    # The published model gets its best order for each score, and for want of time one training seed.
    cnmc = cluster_sweep(
        trainings[0], case.values, case.k, case.dt, clustering="independent", method="flexible"
    )
    published = [predicted(cnmc, model="published", order=order, cross_breaks=True) for order in ORDERS]
    rows = {
        "published": np.min(published, axis=0),
        "nearest run, rescaled": np.mean(rescaled, axis=0),
        "pooled": np.mean(pooled, axis=0),
        "second true run": np.mean([scored(case.second_truths(seed)) for seed in SEEDS], axis=0),
    }
    for predictor, scores in rows.items():
        print(f"  {predictor:<24}", *(f"{score:7.1f}" for score in scores), flush=True)
    report("pooled / its targets, at worst", max(rows["pooled"] / TARGETS[name]), at_most=1)


def cpu_seconds(job, *arguments, **options):
    start = time.process_time()
    job(*arguments, **options)
    return time.process_time() - start


def speed():
    print("CPU time for a million samples / that of `simulate`")
    for name in ("lorenz", "van-der-pol"):
        case = CASES[name]
        sweep, beta = cluster_sweep(simulate(name, case.values), case.values, case.k), case.tests[1]
        solved = min(cpu_seconds(simulate, name, [beta], 1_000_000) for _ in range(2))
        for model, target in (("pooled", 0.2), ("published", 1)):
            # A copy remembers nothing of the last call.
            seconds = [cpu_seconds(replace(sweep).trajectory, beta, 1_000_000, model=model) for _ in range(2)]
            report(f"{name}: {model}", min(seconds) / solved, at_most=target)


def memory():
    print("Travelling waves in 100,000 dimensions: peak memory of a prediction / its size")
    sweep = cluster_sweep([travelling_wave(size, 0.1).astype("f4") for size in (1, 2, 3)], [1, 2, 3], 10)
    for samples in (100, 1000):
        tracemalloc.start()
        size = sweep.trajectory(1.5, samples).nbytes
        report(f"{samples} samples", tracemalloc.get_traced_memory()[1] / size, at_most=1.5)
        tracemalloc.stop()


def main():
    speed()
    memory()
    for name, case in CASES.items():
        accuracy(name, case)
