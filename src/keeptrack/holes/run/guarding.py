"""Keeping maps of Earth's side out of a catalogue that would take them for the whole Sun."""

from collections.abc import Iterator

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.earth_side import EarthSideGuard
from keeptrack.holes.regions.observations import pixels_of
from keeptrack.holes.run.observing import Observed
from keeptrack.holes.sphere.grid import Grid

_HELD_MAPS = 500
_RECALLED_MAPS = 60
_RECALLED_STEP_NS = 12 * 3_600 * 10**9

Arrival = tuple[Batch, Observed]


def guarded(arrivals: Iterator[Arrival], database: Database | None) -> Iterator[Arrival]:
    """The arrivals, held back until it is known what they show, so that a refusal comes before any is stored.

    The first map of a whole Sun nearly always settles it. If not, the maps already in `database` count too.
    """
    held: list[Arrival] = []
    guard, count, failure = None, 0, None
    try:
        for batch, observed in arrivals:
            guard = guard or EarthSideGuard(batch.layout.grid)
            held.append((batch, observed))
            _show(guard, batch, observed)
            count += len(batch.times)
            if guard.settled or count >= _HELD_MAPS:
                break
    except InputError as error:
        failure = error
    if guard is not None and not guard.settled and database:
        claims_far_side = not guard.says_so
        guard = _recalling(database, held[0][0].layout.grid)
        if guard.says_so and claims_far_side:
            guard.evidence = "the maps that are in the catalogue leave it unobserved"
        for arrival in held:
            _show(guard, *arrival)
    if guard is not None:
        _check(guard, held[-1][0])
    yield from held
    if failure:
        raise failure
    for batch, observed in arrivals:
        assert guard is not None
        _show(guard, batch, observed)
        _check(guard, batch)
        yield batch, observed


def _show(guard: EarthSideGuard, batch: Batch, observed: Observed) -> None:
    maps, columns = observed.observations, len(batch.layout.grid.lon)
    for index, days in enumerate(maps.days):
        if guard.settled:
            return
        guard.see(days, pixels_of(maps.holes_of(index), columns), pixels_of(maps.unseen_of(index), columns))


def _recalling(database: Database, grid: Grid) -> EarthSideGuard:
    """A guard that has seen the catalogue's last weeks."""
    guard = EarthSideGuard(grid)
    times_ns = database.times_ns(0, database.frame_count())
    _, frames = np.unique(times_ns // _RECALLED_STEP_NS, return_index=True)
    for frame in frames[-_RECALLED_MAPS:].tolist():
        stored = database.regions(frame, frame + 1)
        days = stored.days[0]
        guard.see(days, pixels_of(stored.runs, len(grid.lon)), pixels_of(stored.unseen, len(grid.lon)))
        if guard.settled:
            break
    return guard


def _check(guard: EarthSideGuard, batch: Batch) -> None:
    if guard.evidence:
        raise InputError(
            f"{batch.name}: the maps seem to show only Earth's side, with zeros for the rest: no hole is "
            f"on the far side, and {guard.evidence}. Pass --view earth (view='earth'), with --overwrite if "
            "some were stored without it. If they do show the whole Sun, pass --view whole."
        )
