"""Run every benchmark, or those named: `python -m benchmarks speed scale`."""

import sys
from importlib import import_module

NAMES = (
    "accuracy",
    "viewpoint",
    "detection",
    "readers",
    "speed",
    "against_tobac",
    "scale",
    "daily",
    "workers",
    "exports",
    "queries",
    "rates",
    "outlook",
    "wind",
    "report",
    "sweep",
    "sweep_flows",
    "sweep_trajectories",
)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(NAMES)}.")
    print(f"\n{name}", flush=True)
    import_module(f"benchmarks.{name}").main()
