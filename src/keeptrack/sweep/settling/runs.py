"""Which runs are used, and from which sample on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.clustering.basis import mixed_down
from keeptrack.sweep.settling.branches import attractors, has_explored, signatures
from keeptrack.sweep.settling.fixed_points import at_rest
from keeptrack.sweep.settling.transients import transient_length, trend
from keeptrack.sweep.types import Floats, Snapshots

SETTLED, FIXED_POINT, LULL = "settled", "fixed point", "in a lull"
TIME_ROUNDING = 1e-3  # Of a step. A sample this much before the start time counts as at it.
NEGLIGIBLE = 1e-3  # Attractors that differ by this share of the sweep's extent are one.
CLEARLY_NEARER = 0.5
# A lull is this much smaller than the motion before it, which is within this factor of the neighbours'.
QUIET, LIKE_NEIGHBOURS = 0.5, 1.5
PARTS, EARLY_PARTS, LATE_PARTS = 16, 2, 4  # A run's size is measured in so many parts.


@dataclass(frozen=True)
class RunReport:
    """What became of one run."""

    run: int
    """Its place in the input, counted from 1."""
    parameter: float
    samples: int
    """As given."""
    left_out: int
    """The samples at its start that were not used."""
    start_time: float
    """Of the first sample that was."""
    state: str
    """At its end: settled, fixed point or, if it is unsettled, growing, decaying, drifting or in a lull."""
    used: bool = True
    """False if it is on another attractor than the runs that were used at its value."""

    @property
    def unsettled(self) -> bool:
        return self.state not in (SETTLED, FIXED_POINT)


def review(
    given: Sequence[Snapshots],
    parameters: Floats,
    dt: float = 1.0,
    first_times: Sequence[float] | None = None,
    start_time: float | None = None,
) -> list[RunReport]:
    """A report on each run, in the order given. Without `start_time`, each transient is sought."""
    runs = mixed_down(given)
    resting = at_rest(runs)
    sizes = np.array([_sizes(run) for run in runs])
    reports = []
    for index, (run, value) in enumerate(zip(runs, parameters.tolist(), strict=True)):
        first_time = 0.0 if first_times is None else float(first_times[index])
        start, state = 0, FIXED_POINT if resting[index] else None
        if start_time is not None:
            start = _first_sample(start_time, first_time, dt, len(run), value)
        elif not resting[index]:
            start = transient_length(run)
            if start and _falls_quiet(sizes[index], _beside(sizes, parameters, value)):
                start, state = 0, LULL
        state = state or trend(run[start:]) or SETTLED
        reports.append(RunReport(index + 1, value, len(run), start, first_time + start * dt, state))
    return _on_one_branch(reports, runs)


def by_value(reports: list[RunReport]) -> dict[float, list[RunReport]]:
    """The runs that are used, at each value in ascending order."""
    groups: dict[float, list[RunReport]] = {}
    for report in sorted(reports, key=lambda report: report.parameter):
        if report.used:
            groups.setdefault(report.parameter, []).append(report)
    return groups


def _first_sample(start_time: float, first_time: float, dt: float, samples: int, value: float) -> int:
    steps = (start_time - first_time) / dt - TIME_ROUNDING
    if steps > samples - 2:
        raise InputError(
            f"A start time of {start_time:g} leaves nothing of the run at {at(value)}, which ends at "
            f"t = {first_time + (samples - 1) * dt:g}. Give an earlier one."
        )
    return ceil(max(steps, 0))


def _size(run: Floats) -> float:
    return float(np.linalg.norm(run.std(axis=0)))


def _sizes(run: Floats) -> list[float]:
    return [_size(part) if len(part) else 0.0 for part in np.array_split(run, PARTS)]


def _beside(figures: Floats, parameters: Floats, value: float) -> Floats:
    """Those of the runs at the next lower and the next higher value."""
    lower, higher = parameters[parameters < value], parameters[parameters > value]
    return figures[np.isin(parameters, [lower.max(initial=-np.inf), higher.min(initial=np.inf)])]


def _falls_quiet(sizes: Floats, neighbours: Floats) -> bool:
    """Whether a seeming transient is the motion that the neighbours keep up, and the rest a laminar phase."""
    early, usual = sizes[:EARLY_PARTS, None], np.median(neighbours[:, -LATE_PARTS:], axis=1)
    alike = (early < LIKE_NEIGHBOURS * usual) & (usual < LIKE_NEIGHBOURS * early)
    return bool(alike.size and alike.all() and np.median(sizes[-LATE_PARTS:]) < QUIET * early.min())


def _on_one_branch(reports: list[RunReport], runs: list[Floats]) -> list[RunReport]:
    """Where runs part, keep the first one's attractor, unless another clearly carries on the value below."""
    groups = by_value(reports)
    if len(groups) == len(reports):
        return reports
    ends = {report: _settled_part(report, runs[report.run - 1]) for report in reports}
    outlines = {report: np.r_[end.mean(axis=0), end.std(axis=0)] for report, end in ends.items()}
    extent = max(*map(_size, ends.values()), _size(np.array(list(outlines.values()))))
    strays, below = set(), None
    for group in groups.values():
        judged = [each for each in group if each.state == FIXED_POINT or has_explored(ends[each])]
        if not judged:
            continue
        found = signatures([ends[each] for each in judged])
        chosen = 0
        if below is not None:
            distances = np.linalg.norm([each.figures - below for each in found], axis=1)
            chosen = int(distances.argmin()) if distances.min() < CLEARLY_NEARER * distances[0] else 0
        numbers = attractors(found, NEGLIGIBLE * extent)
        strays |= {each for each, number in zip(judged, numbers, strict=True) if number != numbers[chosen]}
        below = found[chosen].figures
    return [replace(report, used=report not in strays) for report in reports]


def _settled_part(report: RunReport, run: Floats) -> Floats:
    return run[len(run) * 3 // 4 if report.state == FIXED_POINT else report.left_out :]
