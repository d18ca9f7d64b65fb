"""Keeping maps of Earth's side out of a catalogue that would take them for the whole Sun."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.store.observations import unpack
from keeptrack.holes.catalogue.store.sources import Origin
from keeptrack.holes.catalogue.store.writer import Writer
from keeptrack.holes.readers import Batch
from keeptrack.holes.readers.earth_side import EarthSideGuard
from keeptrack.holes.regions.observations import Observations, pixels_of
from keeptrack.holes.run.adding.intake import Arrival
from keeptrack.holes.run.output import Output
from keeptrack.holes.run.planning.stored import recipe_of
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Grid

_HELD_MAPS = 500
_RECALLED_MAPS = 60
_RECALLED_STEP_NS = 12 * 3_600 * 10**9


class EarthSideOnly(InputError):
    """Maps that claim the whole Sun plainly show Earth's side."""


def guarded(arrivals: Iterator[Arrival], output: Output, settings: Settings) -> Iterator[Arrival]:
    """The arrivals, held back until it is known what they show, so that a refusal comes before any is stored.

    The first map of a whole Sun nearly always settles it. If not, the stored maps count too.
    """
    if settings.view is not None or not (held := list(islice(arrivals, 1))):
        yield from arrivals
        return
    grid, failure = held[0][0].layout.grid, None
    guard = _shown_to(EarthSideGuard(grid), held[0][1].observations)
    if not guard.settled and output.exists:
        claims_far_side, guard = not guard.says_so, _recalling(output.database, grid)
        if guard.says_so and claims_far_side:
            guard.evidence = "the maps that are in the catalogue leave it unobserved"
        _shown_to(guard, held[0][1].observations)
    try:
        while not guard.settled and sum(len(batch.times) for batch, _ in held) < _HELD_MAPS:
            held.append(next(arrivals))
            _shown_to(guard, held[-1][1].observations)
    except StopIteration:
        pass
    except InputError as error:
        failure = error
    _check(guard, held[-1][0])
    yield from held
    if failure:
        raise failure
    for batch, observed in arrivals:
        _check(_shown_to(guard, observed.observations), batch)
        yield batch, observed


def take_stated_view(writer: Writer, settings: Settings) -> list[int]:
    """A view that is stated late holds for the stored maps too. Returns the times of those that change."""
    database, header = writer.database, writer.database.header
    if settings.view is None or header.settings.view is not None or not (doubtful := _doubtful(database)):
        return []
    view = {"view": settings.view, "view_deg": settings.view_deg}
    writer.change_header(replace(header, settings=header.settings.model_copy(update=view)))
    return _mark(database, doubtful, settings.view_deg if settings.view == "earth" else None)


def hide_far_side(database: Database, view_deg: float) -> list[int]:
    """Mend the stored maps that were taken for the whole Sun. Returns the times of those that change."""
    return _mark(database, _doubtful(database), view_deg)


def _doubtful(database: Database) -> list[Origin]:
    """The last maps that claim a far side, with no view stated. None, if a hole there shows it to be true."""
    grid, doubtful = database.header.layout.grid, []
    for time_ns in sources.maps(database)["time_ns"][::-1].tolist():
        origin = sources.origin_of(database, time_ns)
        if origin.is_sealed or "view" in recipe_of(database, origin.input).reading:
            break
        guard = _shown_to(
            EarthSideGuard(grid), unpack(database.observation_rows(time_ns, time_ns), grid.shape)
        )
        if guard.says_so:
            break
        if guard.settled:
            return []
        doubtful.append(origin)
    return doubtful


def _mark(database: Database, maps: list[Origin], view_deg: float | None) -> list[int]:
    changed = [origin.time_ns for origin in maps if origin.view_deg != view_deg]
    for time_ns in changed:
        sources.set_view(database, time_ns, view_deg)
    return changed


def _shown_to(guard: EarthSideGuard, maps: Observations) -> EarthSideGuard:
    columns = len(guard.grid.lon)
    for index, days in enumerate(maps.days):
        if guard.settled:
            break
        guard.see(days, pixels_of(maps.holes_of(index), columns), pixels_of(maps.unseen_of(index), columns))
    return guard


def _recalling(database: Database, grid: Grid) -> EarthSideGuard:
    """A guard that has seen the catalogue's last weeks."""
    guard = EarthSideGuard(grid)
    times_ns = database.times_ns(0, database.frame_count())
    _, frames = np.unique(times_ns // _RECALLED_STEP_NS, return_index=True)
    for frame in frames[-_RECALLED_MAPS:].tolist():
        _shown_to(guard, database.observations(frame, frame + 1))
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
