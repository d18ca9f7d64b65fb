"""The map of whose ground is where, and the redrawing of it: stages 2 to 7 in order."""

from dataclasses import dataclass, field

import numpy as np

from keeptrack.holes.methods.persistent import footprints as tracing
from keeptrack.holes.methods.persistent import inheritance
from keeptrack.holes.methods.persistent.borders import draw_borders
from keeptrack.holes.methods.persistent.candidates import note_candidates
from keeptrack.holes.methods.persistent.cells import AREA_SR, CELLS, NOBODY, View, centroids
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hills import find_hills
from keeptrack.holes.methods.persistent.hole import ROUNDING_DAYS, Hole
from keeptrack.holes.methods.persistent.joining import join_hills, survey
from keeptrack.holes.methods.persistent.merging import Takeover, find_merges
from keeptrack.holes.methods.persistent.motion import Fix
from keeptrack.holes.methods.persistent.presence import ONE_MAP_DAYS, Mean, blend, with_presumed_caps
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.terrain import Terrain
from keeptrack.holes.records import Reason, State


@dataclass
class Atlas:
    """All that is remembered of where the holes are."""

    holes: list[Hole] = field(default_factory=list)
    footprints: Footprints = field(default_factory=Footprints.none)
    weight: np.ndarray = field(default_factory=lambda: np.zeros(CELLS))
    """How well each cell has been observed."""
    owners: np.ndarray = field(default_factory=lambda: np.full(CELLS, NOBODY))
    """For each cell, the place in `holes` of the hole whose territory it is."""
    day: float | None = None
    """When it was drawn."""
    step_days: float = 0.0
    """How long that was after the drawing before."""

    def living(self) -> list[tuple[int, Hole]]:
        """The holes that have an ID and have not ended, each with its place."""
        return [
            (place, hole) for place, hole in enumerate(self.holes) if hole.id and hole.state != State.ENDED
        ]

    def vacate(self, place: int) -> None:
        """Take its territory from a hole that has ended."""
        self.owners[self.owners == place] = NOBODY

    def is_due(self, day: float, step_days: float, settings: PersistentSettings) -> bool:
        """Whether it must be redrawn for a map that comes `step_days` after the last."""
        if self.day is None or step_days > settings.dense_days + ROUNDING_DAYS:
            return True
        return day - self.day + ROUNDING_DAYS >= settings.redraw_days

    def advance(self, day: float, settings: PersistentSettings) -> float:
        """Let go of the holes that have ended or never got an ID, and carry the rest. Returns the step."""
        is_kept = [hole.id > 0 and hole.state != State.ENDED for hole in self.holes]
        if not all(is_kept):
            self.holes = [hole for hole, kept in zip(self.holes, is_kept, strict=True) if kept]
            self.footprints = self.footprints.of_holes(np.array(is_kept))
        days = ONE_MAP_DAYS if self.day is None else day - self.day
        self.footprints, self.day = tracing.carry(self.footprints, self.holes, days, settings), day
        self.step_days = days
        return days

    def take_mean(self, mean: Mean, missing: Footprints) -> None:
        """Each hole's footprint is now the presence on its territory. Those of missing holes stay."""
        cells = np.flatnonzero((mean.presence > 0) & (self.owners != NOBODY))
        present = Footprints(len(self.holes), self.owners[cells], cells, mean.presence[cells])
        self.footprints, self.weight = present.beside(missing), mean.weight


def redraw(
    atlas: Atlas,
    view: View,
    frame: int,
    day: float,
    terrain: Terrain,
    settings: PersistentSettings,
) -> list[Takeover]:
    """Bring the atlas up to a new map, and return the merges."""
    days = atlas.advance(day, settings)
    holes = atlas.holes
    present, missing = _look_for_holes(atlas, view, day, settings)

    merges = find_merges(holes, present, missing, settings)
    for junior, senior in merges:
        present = present.given(junior, senior)

    signs = _signs(present, holes, view)
    if view.sign is not None:  # Ground that now has the opposite polarity is lost.
        present = present.where(signs[present.cell] * _polarities(holes)[present.hole] >= 0)
    presence, former_owners = present.laid_out()
    mean = blend(Mean(presence, atlas.weight), view, days, settings)
    mean = with_presumed_caps(mean, settings)
    ground = terrain.landscape(mean.presence, signs)

    hills = find_hills(ground)
    territories = join_hills(survey(hills, ground, present, view), hills.passes, settings)
    heirs = inheritance.inherit(territories)
    # Losing its hill ends a glimpse or a tip. An established hole keeps its ground until it merges or dies.
    takeovers = inheritance.find_takeovers(heirs)
    merges += [takeover for takeover in takeovers if not holes[takeover.junior].is_established]
    waiting = [junior for junior, _ in takeovers if holes[junior].is_established]
    for _, senior in merges:
        holes[senior].reason = Reason.SENIOR
        holes[senior].drift.expect_jump()
    others, new_holes = inheritance.settle_the_rest(territories, heirs, holes, frame, day, settings)
    heirs |= others
    holes += new_holes
    atlas.owners = draw_borders(heirs, waiting, hills, present, former_owners, settings)

    atlas.take_mean(mean, missing)
    _keep_places(atlas, missing, mean, settings)
    locate(atlas, view)
    note_candidates(holes, heirs, merges, waiting)
    return merges


def locate(atlas: Atlas, view: View) -> None:
    """Note where each hole's footprint now lies, and the polarity that the map shows it to have."""
    footprints, count = atlas.footprints, len(atlas.holes)
    lats, lons = centroids(footprints.hole, footprints.cell, footprints.area_sr, count)
    for hole, lat, lon, area_sr in zip(atlas.holes, lats, lons, footprints.total_sr.tolist(), strict=True):
        if area_sr > 0:
            hole.lat, hole.lon = lat, lon
    if view.sign is not None:
        cells = np.flatnonzero((view.sign != 0) & (atlas.owners != NOBODY))
        balances = np.bincount(atlas.owners[cells], view.sign[cells] * AREA_SR[cells], count)
        for hole, balance in zip(atlas.holes, balances.tolist(), strict=True):
            hole.polarity = int(np.sign(balance)) or hole.polarity


def learn_rates(atlas: Atlas, view: View, frame: int, settings: PersistentSettings) -> None:
    """Follow the centroid of each hole that the new map shows whole. A polar cap has none to follow."""
    cells = np.flatnonzero((view.cover > 0) & (atlas.owners != NOBODY))
    lats, lons = centroids(atlas.owners[cells], cells, view.cover[cells] * AREA_SR[cells], len(atlas.holes))
    for hole, lat, lon in zip(atlas.holes, lats, lons, strict=True):
        if not hole.sightings or hole.seen_frame != frame:
            continue
        hole.centroid = lat, lon
        if not hole.is_cut and abs(lat) < settings.cap_lat_deg:
            hole.drift.learn(Fix(hole.seen_day, lat, lon, hole.area_sr), settings)


def _look_for_holes(
    atlas: Atlas, view: View, day: float, settings: PersistentSettings
) -> tuple[Footprints, Footprints]:
    """The footprints of the holes that are present, and of those that are missing.

    A missing hole is set aside as it is. It claims nothing and loses nothing, until it returns or ends.
    """
    holes = atlas.holes
    footprints = tracing.search(atlas.footprints, holes, view, day, settings)
    overlaps, in_view = tracing.overlaps(footprints, holes, view, settings), footprints.share_on(view.seen)
    is_present = np.zeros(len(holes), bool)
    for place, hole in enumerate(holes):
        hole.overlap, hole.reason, hole.merging_with = float(overlaps[place]), Reason.TERRITORY, 0
        is_present[place] = tracing.is_present(hole, in_view[place], settings)
    entries = is_present[footprints.hole]
    return footprints.where(entries), footprints.where(~entries)


def _keep_places(atlas: Atlas, missing: Footprints, mean: Mean, settings: PersistentSettings) -> None:
    """A hole that flickers needs no redrawing: until the next, what appears on its footprint is that hole."""
    may_return = np.array([hole.missed_days < settings.memory_days for hole in atlas.holes], bool)
    vacant = missing.where(may_return[missing.hole] & (mean.presence[missing.cell] == 0))
    atlas.owners[vacant.cell] = vacant.hole


def _polarities(holes: list[Hole]) -> np.ndarray:
    return np.array([hole.polarity for hole in holes], np.int8)


def _signs(footprints: Footprints, holes: list[Hole], view: View) -> np.ndarray:
    """The polarity of each cell: what the map shows, and otherwise that of the hole that was there."""
    signs = np.zeros(CELLS, np.int8)
    if any(hole.polarity for hole in holes):
        signs[footprints.cell] = _polarities(holes)[footprints.hole]
    if view.sign is None:
        return signs
    return np.where(view.sign == 0, signs, view.sign)
