"""What every benchmark uses to time and to report."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def best_seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """The least time of each job. Jobs take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def report(name: str, value: float, at_most: float | None = None, at_least: float | None = None) -> None:
    """Print one figure, beside its target if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"target ≤ {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target ≥ {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {name:<68}{value:>10.4g}  {verdict}", flush=True)


_WITH_PEAK = """
import atexit, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
runpy.run_module("keeptrack", run_name="__main__")
"""


def run_command(*arguments: object) -> float:
    """Run `keeptrack` in a process of its own, and return its peak memory in MB."""
    line = [sys.executable, "-c", _WITH_PEAK, *map(str, arguments)]
    return int(subprocess.run(line, check=True, capture_output=True, text=True).stdout.split()[-1]) * 1.024e-3
