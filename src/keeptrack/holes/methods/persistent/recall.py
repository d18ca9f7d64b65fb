"""Rebuilding the memory from stored maps, whose IDs are not in question."""

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELLS, NOBODY, Cells, View
from keeptrack.holes.methods.persistent.chronicle import Chronicle
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hole import Hole
from keeptrack.holes.methods.persistent.links import Painted
from keeptrack.holes.methods.persistent.memory import Past
from keeptrack.holes.methods.persistent.painting import Patches, sightings_of
from keeptrack.holes.methods.persistent.presence import Mean, blend
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.territories import Atlas, learn_rates, locate
from keeptrack.holes.records import State
from keeptrack.holes.regions.frames import Regions


def recall(past: Past, stored: Regions, frame: int, cells: Cells, settings: PersistentSettings) -> None:
    """Take in one stored map."""
    atlas, table = past.atlas, stored.table
    now = past.move_to(frame, float(stored.days[0]), settings)
    seen = cells.seen(stored.unseen)
    ids = table["id"].tolist()
    region_of_run = np.arange(len(table)).repeat(np.diff(stored.run_starts))

    known = {hole.id for hole in atlas.holes}
    view = None
    if atlas.is_due(now.day, now.step_days, settings) or not known.issuperset(ids):
        days = atlas.advance(now.day, settings)
        atlas.holes += [Hole(id) for id in dict.fromkeys(ids) if id not in known]
        view = _redraw(atlas, stored.runs, table["id"][region_of_run], seen, days, cells, settings)

    places = {hole.id: place for place, hole in enumerate(atlas.holes)}
    hole_of_region = np.array([places[id] for id in ids], np.int64)
    polarities = table["polarity"] * (table["unipolarity"] > settings.clear_polarity)
    in_one_map = np.zeros(len(ids), np.int64)
    patches = Patches(in_one_map, hole_of_region, table["area_sr"].copy(), table["cut"] > 0, polarities)
    (sightings,) = sightings_of(patches, 1)
    chronicle = Chronicle(settings)  # Its events are in the catalogue already.
    for place, in_view in enumerate(atlas.footprints.share_on(seen).tolist()):
        hole = atlas.holes[place]
        if place in sightings:
            chronicle.see(hole, sightings[place], now)
            hole.polarity = sightings[place].polarity or hole.polarity
            hole.last_region = int(table["region"][sightings[place].largest_patch])
        else:
            chronicle.miss(hole, in_view, now)
            hole.state = State.OPEN  # Which holes have ended is for the catalogue to say.
    if view is not None:
        learn_rates(atlas, view, frame, settings)

    order = np.lexsort((stored.runs[:, 1], stored.runs[:, 0]))
    starts, runs = np.array([0, len(order)]), stored.runs[order]
    past.last_map = Painted(starts, runs, region_of_run[order], patches.area_sr, table["id"].copy())
    past.last_unseen = stored.unseen.copy()


def keep_only(atlas: Atlas, states: dict[int, int]) -> None:
    """Give the recalled holes these states, and end all others. The next map redraws the territories."""
    for hole in atlas.holes:
        hole.state = State(states.get(hole.id, State.ENDED))
    known = {hole.id for hole in atlas.holes}
    # These were last seen too long ago to be recalled, so the next map ends them.
    long_ago = float(np.finfo(np.float32).min)
    atlas.holes += [Hole(id, state=State(states[id]), seen_day=long_ago) for id in states if id not in known]
    atlas.footprints = atlas.footprints.beside(Footprints.none(len(atlas.holes)))
    atlas.owners = np.full(CELLS, NOBODY)


def _redraw(
    atlas: Atlas,
    runs: np.ndarray,
    id_of_run: np.ndarray,
    seen: np.ndarray,
    days: float,
    cells: Cells,
    settings: PersistentSettings,
) -> View:
    """Blend the map into the footprints. Each cell goes to the hole that last covered it."""
    is_shown = np.isin([hole.id for hole in atlas.holes], id_of_run)
    entries = is_shown[atlas.footprints.hole]
    presence, atlas.owners = atlas.footprints.where(entries).laid_out()
    for place in np.flatnonzero(is_shown):
        atlas.owners[cells.cover(runs[id_of_run == atlas.holes[place].id]) > 0] = place
    view = View(cells.cover(runs), seen)
    mean = blend(Mean(presence, atlas.weight), view, days, settings)
    atlas.take_mean(mean, atlas.footprints.where(~entries))
    locate(atlas, view)
    return view
