"""What every benchmark uses to time and to report."""

import time
from collections.abc import Callable


def best_seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """The least time of each job. Jobs take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def report(name: str, value: float, at_most: float | None = None, at_least: float | None = None) -> None:
    """Print one figure, beside its target if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"target ≤ {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target ≥ {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {name:<68}{value:>10.4g}  {verdict}", flush=True)
