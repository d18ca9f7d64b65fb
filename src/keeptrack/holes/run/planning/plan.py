"""Which maps are new, which stored ones late data completes, and what cannot be used."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import sources
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.inputs import Maps, named_paths, without_empty_folders
from keeptrack.holes.readers.series import IMAGE_GRID, Series, make_series
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.readers.views import NS_PER_MINUTE, group_views
from keeptrack.holes.run.planning.completions import Completions, complete
from keeptrack.holes.run.planning.files import MAPS, FreshFile, Inputs, times_of
from keeptrack.holes.run.planning.magnetograms import Magnetograms
from keeptrack.holes.run.planning.stored import StoredMaps
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import whole_sun

_MOST_COARSENING = 4
_COARSE_DEG = 3
"""Wider pixels lose the smallest holes, so no map is coarsened to them even by half."""


@dataclass(frozen=True)
class Plan:
    """Each mask has an entry for every map of `series`."""

    settings: Settings
    series: Series
    times_ns: np.ndarray
    displacements: np.ndarray
    """How far each map's place in its input is from its place in time."""
    new: np.ndarray
    """The maps that follow the catalogue's last."""
    late: np.ndarray
    """Those that it lacks, and that are older than its last."""
    given_again: np.ndarray
    """Those of fresh inputs, for a time that it has."""
    completions: Completions
    insert_late: bool
    stay_out: dict[int, int]
    """By time: the digest of each removed map that this run was given, and does not put back."""
    has_stored_maps: bool
    already_stored: int
    expects_magnetograms: bool
    paths: list[str | None]
    listed_times: dict[str | None, str]
    """By path: the time that a list gives a file."""
    fresh_files: list[FreshFile]
    skipped: list[tuple[str, str]]
    failure: InputError | None
    """Set if an unreadable file cut the series short."""


def make_plan(
    maps: Maps,
    br: "Maps | None",
    settings: Settings,
    database: Database | None,
    insert_late: bool = False,
    br_is_known: bool = False,
) -> Plan:
    """With `br_is_known`, magnetograms in memory are compared only for the maps that are given again."""
    inputs = Inputs(maps, settings, MAPS, database)
    magnetograms = Magnetograms(without_empty_folders([] if br is None else br), settings, database)
    stored = StoredMaps(database, settings) if database and database.frame_count() else None
    stored_ns = stored.times_ns if stored else np.zeros(0, np.int64)
    last_ns = stored_ns.max(initial=sources.NO_TIME)

    removed = sources.removed_maps(database) if database else {}
    given_ns = np.concatenate([inputs.known_ns, times_of(inputs.fresh.sources)])
    put_back = _named_to_put_back(maps, inputs, stored_ns, list(removed), settings) if insert_late else None
    stay_out = {time_ns: removed[time_ns] for time_ns in removed if put_back is None and time_ns in given_ns}
    fresh = inputs.fresh.sources + (put_back or [])
    if stored:
        to_compare = np.isin(stored_ns, times_of(fresh)) | (not br_is_known)
        completions = complete(stored, inputs, fresh, magnetograms, to_compare, settings)
    else:
        completions = Completions(group_views(fresh, settings.combine_minutes))

    until = inputs.fresh.sound_until  # An unreadable file holds back only new maps.
    if until is not None and stored:
        until = max(until, np.datetime64(int(last_ns), "ns"))
    timeline = Timeline.of(completions.groups, until)
    times_ns = sun.to_ns(timeline.times)
    is_stored, is_remade = np.isin(times_ns, stored_ns), np.isin(times_ns, list(completions.replaces))
    fields = magnetograms.timeline_with(magnetograms.nearest(times_ns[~is_stored | is_remade]))
    # A catalogue that has lost all its maps takes the grid of the next.
    layout = database.header.layout if database and (stored or not len(times_ns)) else None
    series = make_series(timeline, settings, fields, layout)
    is_lacking, is_fresh = ~is_stored & ~is_remade, np.isin(times_ns, times_of(fresh))
    if settings.grid is None:
        _check_resolution(series, is_lacking)

    outranked = magnetograms.outranked()
    to_retry = completions.to_retry | {source.path for source, _ in outranked}
    fresh_files = inputs.fresh_files() + magnetograms.inputs.fresh_files()
    skipped = inputs.fresh.skipped + magnetograms.inputs.fresh.skipped + completions.unused
    had_magnetograms = stored is not None and (stored.maps["magnetogram_time_ns"] != sources.NO_TIME).any()
    return Plan(
        settings,
        series,
        times_ns,
        displacements=series.positions - np.arange(len(times_ns)),
        has_stored_maps=stored is not None,
        new=is_lacking & (times_ns > last_ns),
        late=is_lacking & (times_ns < last_ns),
        given_again=is_stored & is_fresh & ~np.isin(times_ns, list(completions.gain_a_view)),
        completions=completions,
        insert_late=insert_late,
        stay_out=stay_out,
        already_stored=int(np.isin(stored_ns, given_ns).sum()),
        expects_magnetograms=br is not None or bool(had_magnetograms),
        paths=[entry.path for entry in inputs.entries + magnetograms.inputs.entries],
        listed_times={entry.path: str(entry.listed) for entry in inputs.entries if entry.listed is not None},
        fresh_files=[file for file in fresh_files if file.path not in to_retry],
        skipped=skipped + [(source.name, reason) for source, reason in outranked],
        failure=inputs.fresh.failure,
    )


def _named_to_put_back(
    maps: Maps, inputs: Inputs, stored_ns: np.ndarray, removed_ns: list[int], settings: Settings
) -> list[Source] | None:
    """The unchanged sources of the removed maps, if the run names the inputs of those and nothing else.

    A folder, a glob or a list of files does not name them, nor does a cube that brings other maps too.
    """
    named = {str(Path(path).absolute()) for path in named_paths(maps)}
    if not removed_ns or any(entry.path not in named for entry in inputs.entries if entry.path):
        return None

    def is_removed(times_ns: np.ndarray) -> np.ndarray:
        after_ns = times_ns[:, None] - np.array(removed_ns)  # A map has the time of its first view.
        return ((after_ns >= 0) & (after_ns <= settings.combine_minutes * NS_PER_MINUTE)).any(axis=1)

    unchanged = inputs.open_unchanged(inputs.known_ns[is_removed(inputs.known_ns)])
    given, given_ns = inputs.fresh.sources + unchanged, times_of(inputs.fresh.sources + unchanged)
    with_removed = {source.path for source in given if is_removed(times_of([source])).any()}
    names_no_other = with_removed == {entry.path for entry in inputs.entries}
    brings_no_other = (is_removed(given_ns) | np.isin(given_ns, stored_ns)).all()
    return unchanged if names_no_other and brings_no_other else None


def _check_resolution(series: Series, wanted: np.ndarray) -> None:
    """Refuse to coarsen maps much, only because the earliest was coarse."""
    layout = series.layout
    groups = [series.maps.groups[owner] for owner in np.unique(series.maps.owners[wanted])]
    for source in {id(views[0].geometry): views[0] for views in groups}.values():
        own = source.geometry if isinstance(source.geometry, Layout) else whole_sun(*IMAGE_GRID)
        for step_deg, own_deg in zip(_steps_deg(layout), _steps_deg(own), strict=True):
            coarsening = round(step_deg / own_deg, 2)
            if coarsening > _MOST_COARSENING or (coarsening >= 2 and step_deg > _COARSE_DEG):
                raise InputError(
                    f"{source.name}: its pixels of {own_deg:.2g}° would be coarsened to the {step_deg:.2g}° "
                    "of the earliest map, whose grid all maps get. Leave that map out; if it is stored, pass "
                    f"--overwrite too. To keep its grid, pass --grid {len(layout.lon)}x{len(layout.lat)}."
                )


def _steps_deg(layout: Layout) -> list[float]:
    return [float(np.median(np.abs(np.diff(centres)))) for centres in (layout.lat, layout.lon)]
