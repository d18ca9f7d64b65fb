"""For explanations: the holes near each territory, and why each did or did not get it."""

from collections import defaultdict

import numpy as np

from keeptrack.holes.methods.persistent.cells import direction
from keeptrack.holes.methods.persistent.hole import Candidate, Hole
from keeptrack.holes.methods.persistent.inheritance import Heirs
from keeptrack.holes.methods.persistent.joining import Territory
from keeptrack.holes.methods.persistent.merging import Takeover
from keeptrack.holes.records import Verdict

# These choose what is explained, and change no ID.
_NEAREST = 4
_NEAR_DEG = 50.0
_HOLES_AT_ONCE = 256
_FOUND_HERE = (Verdict.CHOSEN, Verdict.JUNIOR, Verdict.TOO_LITTLE_OVERLAP)
"""The others were found on territories of their own, and do not overlap this one."""


def note_candidates(holes: list[Hole], heirs: Heirs, merges: list[Takeover], waiting: list[int]) -> None:
    """Give each hole that has ground the list of the holes nearest to it, itself included."""
    territories: dict[int, list[Territory]] = {place: [] for place in waiting}
    heir_of_hill: dict[int, int] = {}
    for territory, heir in heirs.items():
        territories.setdefault(heir, []).append(territory)
        heir_of_hill |= dict.fromkeys(territory.hills, heir)

    merged = set(merges)
    for place, nearest in zip(territories, _nearest(holes, list(territories)), strict=True):
        hole = holes[place]
        claims: defaultdict[int, float] = defaultdict(float)
        neighbours: set[int | None] = set()
        for territory in territories[place]:
            for claimant, claim in territory.claims.items():
                claims[claimant] += claim
            neighbours.update(map(heir_of_hill.get, territory.neighbours))
        total = sum(claims.values()) or 1.0
        hole.candidates = []
        for other_place, distance_deg in nearest:
            other = holes[other_place]
            if not other.id or distance_deg > _NEAR_DEG:
                continue
            if (other_place, place) in merged:
                verdict = Verdict.JUNIOR
            else:
                verdict = _verdict(hole, other, other_place in territories, other_place in neighbours)
            vote = claims[other_place] / total
            overlap = other.overlap if verdict in _FOUND_HERE else 0.0
            hole.candidates.append(Candidate(other.id, verdict, vote, overlap, distance_deg))


def _verdict(hole: Hole, other: Hole, has_territory: bool, is_neighbour: bool) -> Verdict:
    if other is hole:
        return Verdict.CHOSEN
    if hole.polarity * other.polarity < 0:
        return Verdict.OPPOSITE_POLARITY
    if other.merging_with == hole.id > 0 or hole.merging_with == other.id:
        return Verdict.BRIEF_CONTACT
    if not has_territory:
        return Verdict.TOO_LITTLE_OVERLAP
    if is_neighbour:
        return Verdict.LOW_PASS
    return Verdict.APART


def _nearest(holes: list[Hole], places: list[int]) -> list[list[tuple[int, float]]]:
    """For the holes at `places`, the places of the nearest ones and their distances in degrees."""
    centres = direction(np.array([hole.lat for hole in holes]), np.array([hole.lon for hole in holes]))
    found = []
    for start in range(0, len(places), _HOLES_AT_ONCE):
        cosines = np.einsum("ai,aj->ij", centres[:, places[start : start + _HOLES_AT_ONCE]], centres)
        nearest = np.argpartition(-cosines, min(_NEAREST, len(holes)) - 1)[:, :_NEAREST]
        distances = np.degrees(np.arccos(np.minimum(np.take_along_axis(cosines, nearest, axis=1), 1)))
        rows = zip(nearest.tolist(), distances.tolist(), strict=True)
        found += [list(zip(*row, strict=True)) for row in rows]
    return found
