"""Keeping maps of Earth's side out of a catalogue that would take them for the whole Sun."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.observations import unpack
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.earth_side import EarthSideGuard
from keeptrack.holes.regions.observations import Observations, pixels_of
from keeptrack.holes.run.intake import Arrival
from keeptrack.holes.run.planning.stored import recipe_of
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Grid

_HELD_MAPS = 500
_RECALLED_MAPS = 60
_RECALLED_STEP_NS = 12 * 3_600 * 10**9


class EarthSideOnly(InputError):
    """Maps that claim the whole Sun plainly show Earth's side."""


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
            _show(guard, observed.observations)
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
        for _, observed in held:
            _show(guard, observed.observations)
    if guard is not None:
        _check(guard, held[-1][0])
    yield from held
    if failure:
        raise failure
    for batch, observed in arrivals:
        assert guard is not None
        _show(guard, observed.observations)
        _check(guard, batch)
        yield batch, observed


def take_stated_view(writer: Writer, settings: Settings) -> list[int]:
    """A view that is stated late holds for the stored maps too. Returns the times of those that change."""
    header = writer.database.header
    if settings.view is None or header.settings.view is not None:
        return []
    changed = mark_stored_maps(writer.database, settings.view_deg if settings.view == "earth" else None)
    if changed or _was_marked(writer.database):
        view = {"view": settings.view, "view_deg": settings.view_deg}
        writer.change_header(replace(header, settings=header.settings.model_copy(update=view)))
    return changed


def mark_stored_maps(database: Database, view_deg: float | None) -> list[int]:
    """Hide the far side of the last maps that claim one without any hole; or, with None, show it again.

    Returns the times of those that this changes. None do if a hole behind shows that the claim is true.
    """
    grid, doubtful = database.header.layout.grid, []
    for time_ns in sources.maps(database)["time_ns"][::-1].tolist():
        origin, guard = sources.origin_of(database, time_ns), EarthSideGuard(grid)
        if origin.is_sealed or "view" in recipe_of(database, origin.input).reading:
            break
        _show(guard, unpack(database.observation_rows(time_ns, time_ns), grid.shape))
        if guard.says_so:
            break
        if guard.settled:
            return []
        if origin.view_deg != view_deg:
            doubtful.append(time_ns)
    for time_ns in doubtful:
        sources.set_view(database, time_ns, view_deg)
    return doubtful


def _was_marked(database: Database) -> bool:
    count = database.frame_count()
    return any(
        sources.origin_of(database, last).view_deg for last in database.times_ns(count - 1, count).tolist()
    )


def _show(guard: EarthSideGuard, maps: Observations) -> None:
    columns = len(guard.grid.lon)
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
        raise EarthSideOnly(
            f"{batch.name}: the maps seem to show only Earth's side, with zeros for the rest: no hole is "
            f"on the far side, and {guard.evidence}. Pass --view earth (view='earth'). "
            "If they do show the whole Sun, pass --view whole."
        )
