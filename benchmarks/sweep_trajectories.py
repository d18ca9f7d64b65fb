"""Trajectories at parameter values that were never run, scored against the true equations."""

from functools import partial

import numpy as np

from benchmarks.sweep_cases import SCORES, trajectory_scores
from benchmarks.timing import best_seconds, report
from keeptrack.sweep import cluster_sweep, simulate
from keeptrack.sweep.simulation.systems import chen

SAMPLES = 100_000
SEEDS = range(3)
ORDERS = range(1, 8)
# Visits, shape, memory and motion, times 1,000.
TARGETS = {
    "lorenz": (70, 50, 50, 45),
    "lorenz-wide": (70, 50, 50, 45),
    "rossler": (20, 8, 8, 10),
    "van-der-pol": (10, 6, 45, 15),
}


def chen_rate(state, beta):
    return np.array(chen(0, state, beta))


def accuracy(scoring, name, case):
    print(f"{name}: {', '.join(scoring.SCORES)}, times 1,000")
    judges = case.judges()

    def scored(predictions):
        return 1000 * np.array(list(scoring.mean_scores(judges, predictions).values()))

    def predicted(sweep, **options):
        return scored([sweep.trajectory(beta, SAMPLES, cross_breaks=True, **options) for beta in case.tests])

    trainings = [case.training(seed) for seed in SEEDS]
    pooled = [predicted(cluster_sweep(runs, case.values, case.k, case.dt)) for runs in trainings]
    rescaled = [
        scored([scoring.nearest_rescaled(case.values, runs, beta) for beta in case.tests])
        for runs in trainings
    ]
    # The published model gets its best order for each score, and for want of time one training seed.
    cnmc = cluster_sweep(
        trainings[0], case.values, case.k, case.dt, clustering="independent", method="flexible"
    )
    rows = {
        "published": np.min([predicted(cnmc, model="published", order=order) for order in ORDERS], axis=0),
        "nearest run, rescaled": np.mean(rescaled, axis=0),
        "pooled": np.mean(pooled, axis=0),
        "second true run": np.mean([scored(case.second_truths(seed=seed)) for seed in SEEDS], axis=0),
    }
    for predictor, scores in rows.items():
        print(f"  {predictor:<24}", *(f"{score:7.1f}" for score in scores), flush=True)
    if name in TARGETS:
        report("pooled / its targets, at worst", max(rows["pooled"] / TARGETS[name]), at_most=1)


def speed():
    print("Time for a million samples / the time that `simulate` takes for them")
    for system, values, k in (("lorenz", np.linspace(28, 33, 7), 10), ("van-der-pol", np.arange(1.0, 4), 10)):
        sweep = cluster_sweep(simulate(system, values), values, k)
        beta = values[:2].mean()
        solved, pooled, published = best_seconds(
            partial(simulate, system, [beta], 1_000_000),
            partial(sweep.trajectory, beta, 1_000_000),
            partial(sweep.trajectory, beta, 1_000_000, model="published"),
            repeats=2,
        )
        report(f"{system}: pooled", pooled / solved, at_most=1)
        report(f"{system}: published, with its regressions", published / solved, at_most=1)


def main():
    speed()
    if not SCORES.is_file():
        print("Accuracy is skipped: its scores are not at ../shared/scores")
        return
    scoring = trajectory_scores()
    harder = scoring.Case(chen_rate, 3, np.linspace(24, 28, 5), (24.5, 26.3, 27.5), 12, 0.005, 6.0, 10)
    for name, case in (scoring.CASES | {"chen": harder}).items():
        accuracy(scoring, name, case)
