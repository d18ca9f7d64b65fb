"""The pooled model: the visits of the runs on either side, moved to the parameter value and recombined."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import MAX_CENTROIDS, at
from keeptrack.sweep.clustering.cloud import nearest
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.network.curves import spline_through
from keeptrack.sweep.network.histories import Pool, Walk
from keeptrack.sweep.network.moving import Mover, smoothly_positive
from keeptrack.sweep.network.visits import Visits, visits_of
from keeptrack.sweep.recording import Recording, split_runs
from keeptrack.sweep.tracking.interpolation import Bracket, unbroken_around
from keeptrack.sweep.types import Floats, Indices

LONGEST_HISTORY = 48
KNOTS = 5
KNOT_PLACES = (np.arange(KNOTS) + 0.5) / KNOTS  # As shares of a visit.
SPARE_SAMPLES = 4  # The walk goes on this far, so that the last samples are not on the spline's loose end.


class Run(NamedTuple):
    """One recorded run, moved to the parameter value, and its whole visits to the clusters there."""

    states: Floats
    visits: Visits


class Side(NamedTuple):
    """What one parameter value adds to the pool."""

    runs: list[Run]
    weight: float
    slowing: float
    """The factor that brings its stays to the pace at the wanted value."""


def pooled_trajectory(
    fit: Fit, recordings: list[Recording], place: Bracket, samples: int, seed: int, order: int | None
) -> Floats:
    """(samples, axes), in the coordinates in which the sweep was clustered."""
    runs = _moved_runs(fit, recordings, place)
    paces = _paces(runs)
    pace = smoothly_positive(fit.parameters[list(runs)], np.array(list(paces.values())), place.beta)
    share = min(max(place.share, 0.0), 1.0)
    weights = {place.high: share, place.low: 1 - share}
    # The nearer value comes first. A value without weight has only helped to interpolate.
    sides = [index for index in sorted(weights, key=lambda index: index != place.nearer) if weights[index]]
    pool = _pool([Side(runs[index], weights[index], float(pace / paces[index])) for index in sides])
    if pool is None:
        raise InputError(
            f"The motion at {at(fit.parameters[place.nearer])} never comes back to a cluster that it has "
            "left, so it cannot be carried on. Give a longer run, or raise k."
        )
    return _sampled(Walk(pool, order or LONGEST_HISTORY, seed), samples)


def _moved_runs(fit: Fit, recordings: list[Recording], place: Bracket) -> dict[int, list[Run]]:
    """The runs of the two values round the place and, to show how things curve, of one more on each side."""
    unbroken = unbroken_around(place.nearer, len(recordings), fit.breaks)
    reach = int(place.low != place.high)
    near = {i: recordings[i] for i in range(place.low - reach, place.high + reach + 1) if i in unbroken}
    mover = Mover(near, fit.parameters, place)
    low, high = (mover.moved(fit.reduced(fit.centroids[i]), near[i]) for i in (place.low, place.high))
    centroids = low + np.clip(place.share, 0, 1) * (high - low)

    runs = {}
    for index, recording in near.items():
        states = mover.moved(recording.states, recording)
        labels, _ = nearest(states, centroids)
        pieces = zip(*(split_runs(series, recording.run_lengths) for series in (states, labels)), strict=True)
        runs[index] = [Run(piece, visits_of(sequence).part(slice(1, -1))) for piece, sequence in pieces]
    return runs


def _paces(runs: dict[int, list[Run]]) -> dict[int, float]:
    """How long the same passages take at each value, against the first.

    A plain mean of stays would also change with which passages a record happens to hold.
    """
    passages = [_passages(at_value) for at_value in runs.values()]
    paces = [1.0]
    for before, after in pairwise(passages):
        _, in_before, in_after = np.intersect1d(before.codes, after.codes, return_indices=True)
        weights = np.minimum(before.counts[in_before], after.counts[in_after])
        ratio = 1.0
        if weights.size:
            ratio = float(weights @ after.stays[in_after]) / float(weights @ before.stays[in_before])
        paces.append(paces[-1] * ratio)
    return dict(zip(runs, paces, strict=True))


class _Passages(NamedTuple):
    """Each kind of visit, told by the clusters before, during and after it."""

    codes: Indices
    counts: Indices
    stays: Floats


def _passages(runs: list[Run]) -> _Passages:
    shape = (MAX_CENTROIDS,) * 3
    sequences = [run.visits.clusters for run in runs]
    codes = [np.ravel_multi_index((each[:-2], each[1:-1], each[2:]), shape) for each in sequences]
    stays = np.concatenate([run.visits.stays[1:-1] for run in runs])
    distinct, kinds, counts = np.unique(np.concatenate(codes), return_inverse=True, return_counts=True)
    return _Passages(distinct, counts, np.bincount(kinds, stays) / counts)


def _pool(sides: list[Side]) -> Pool | None:
    """The visits of the nearer side and then of the farther. None if the nearer has nothing to carry on."""
    owners = [number for number, side in enumerate(sides) for _ in side.runs]
    runs = _without_dead_ends([run for side in sides for run in side.runs])
    lengths = [len(run.visits.clusters) for run in runs]
    side_of_visit = np.repeat(owners, lengths)
    followed = np.concatenate([np.arange(length) < length - 1 for length in lengths])
    if not followed[side_of_visit == 0].any():
        return None
    weights = np.array([side.weight for side in sides])
    factors = np.array([side.slowing for side in sides])
    stays = np.concatenate([run.visits.stays for run in runs]) * factors[side_of_visit]
    # A side counts by its nearness, however long its record is.
    recorded_time = np.bincount(side_of_visit, stays)
    return Pool(
        clusters=np.concatenate([run.visits.clusters for run in runs]),
        stays=stays,
        knots=np.concatenate([_knots(run) for run in runs]),
        weights=followed * weights[side_of_visit] / recorded_time[side_of_visit],
        sides=side_of_visit,
    )


def _without_dead_ends(runs: list[Run]) -> list[Run]:
    """Shorten the runs until each ends in a cluster that is left somewhere else."""
    lengths = [len(run.visits.clusters) for run in runs]
    left = np.concatenate([run.visits.clusters[:-1] for run in runs])
    departures = np.bincount(left, minlength=MAX_CENTROIDS)
    shortened = True
    while shortened:
        shortened = False
        for number, run in enumerate(runs):
            clusters = run.visits.clusters
            while lengths[number] > 1 and not departures[clusters[lengths[number] - 1]]:
                lengths[number] -= 1
                departures[clusters[lengths[number] - 1]] -= 1
                shortened = True
    return [
        Run(run.states, run.visits.part(slice(length))) for run, length in zip(runs, lengths, strict=True)
    ]


def _knots(run: Run) -> Floats:
    """A visit lasts from half a step before its first sample to half a step after its last."""
    times = run.visits.entries[:, None] - 0.5 + run.visits.stays[:, None] * KNOT_PLACES
    return spline_through(np.arange(len(run.states)), run.states, times)


def _sampled(walk: Walk, samples: int) -> Floats:
    stays, knots, elapsed = [], [], 0.0
    for stay, states in walk:
        stays.append(stay)
        knots.append(states)
        elapsed += stay
        if elapsed - stay - stays[0] > samples + SPARE_SAMPLES:
            break
    lengths = np.array(stays)[:, None]
    times = np.cumsum(lengths, axis=0) - lengths * (1 - KNOT_PLACES)
    # Begin on a whole visit's first sample, so that at a recorded pace the samples fall where they did.
    return spline_through(times.ravel(), np.concatenate(knots), stays[0] + 0.5 + np.arange(samples))
