"""Stage 7: give each territory to the hole that had most of it. Here holes begin and split."""

from keeptrack.holes.methods.persistent.cells import NOBODY
from keeptrack.holes.methods.persistent.hole import Hole, Spell
from keeptrack.holes.methods.persistent.joining import Territory
from keeptrack.holes.methods.persistent.merging import Takeover
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import Reason

Heirs = dict[Territory, int]
"""The hole that gets each territory, by its place in the list of holes."""


def inherit(territories: list[Territory]) -> Heirs:
    """Pair territories and holes one to one, the greatest claim first.

    A hole can get a territory on which it has the greatest claim, or else the one that holds most of it.
    """
    claims = [(hole, territory) for territory in territories for hole in territory.claims]
    claims.sort(key=lambda claim: claim[1].rank(claim[0]))
    heirs: Heirs = {}
    placed, passed_over = set(), set()
    for hole, territory in claims:
        is_entitled = hole not in passed_over or hole == territory.claimant
        if is_entitled and hole not in placed and territory not in heirs:
            heirs[territory] = hole
            placed.add(hole)
        passed_over.add(hole)
    return heirs


def find_takeovers(heirs: Heirs) -> list[Takeover]:
    """Each hole that is left without a territory, and the hole that has most of its ground."""
    placed = set(heirs.values())
    greatest: dict[int, tuple[float, int]] = {}
    for territory, heir in heirs.items():
        for hole, claim in territory.claims.items():
            if hole not in placed:
                greatest[hole] = max(greatest.get(hole, (0.0, heir)), (claim, heir))
    return [Takeover(junior, senior) for junior, (_, senior) in greatest.items()]


def settle_the_rest(
    territories: list[Territory],
    heirs: Heirs,
    holes: list[Hole],
    frame: int,
    day: float,
    settings: PersistentSettings,
) -> tuple[Heirs, list[Hole]]:
    """Find holes for the territories that no hole has inherited. Returns them, and the holes that are new.

    One that nobody claims is a new hole. One that has come apart from its hole stays with it until the
    separation has lasted. Then it splits off.
    """
    left = [territory for territory in territories if territory not in heirs]
    parting = {territory.claimant for territory in left if territory.area_sr > 0}
    for place, hole in enumerate(holes):
        if place in parting:
            hole.parting = hole.parting or Spell(frame, day)
            hole.parting.extend(day)
        else:
            hole.parting = None

    settled: Heirs = {}
    new_holes: list[Hole] = []
    parents = []
    for territory in left:
        claimant = territory.claimant
        if claimant == NOBODY:
            if territory.area_sr == 0:
                continue
            new_hole = Hole()
        else:
            parent = holes[claimant]
            if not may_split(parent, territory, settings):
                settled[territory] = claimant
                continue
            new_hole = Hole(parent=parent.id, reason=Reason.SPLIT)
            parents.append(parent)
        settled[territory] = len(holes) + len(new_holes)
        new_holes.append(new_hole)
    for parent in parents:
        parent.parting = None
        parent.drift.expect_jump()
    return settled, new_holes


def may_split(hole: Hole, part: Territory, settings: PersistentSettings) -> bool:
    """Whether a part that has come apart from a hole is now a hole of its own."""
    if hole.parting is None or not hole.parting.is_lasting(settings):
        return False
    is_in_view = part.hidden_sr <= (1 - settings.whole_share) * sum(part.claims.values())
    return is_in_view and part.area_sr > settings.min_area_sr
