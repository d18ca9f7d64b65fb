"""For explanations: the holes near each territory, and why each did or did not get it."""

import numpy as np

from keeptrack.holes.methods.persistent.cells import direction
from keeptrack.holes.methods.persistent.hole import Candidate, Hole
from keeptrack.holes.methods.persistent.inheritance import Heirs, Takeover
from keeptrack.holes.records import State, Verdict

# These choose what is explained, and change no ID.
_NEAREST = 5
_NEAR_DEG = 60.0
_HOLES_AT_ONCE = 256


def note_candidates(holes: list[Hole], ended: list[Hole], heirs: Heirs, merges: list[Takeover]) -> None:
    """Give each hole the list of those that had a claim on its territory or lie near it, itself included."""
    claims: list[dict[int, float]] = [{} for _ in holes]
    heir_of_hill = {hill: heir for territory, heir in heirs.items() for hill in territory.hills}
    neighbours = set()
    for territory, heir in heirs.items():
        neighbours |= {(heir, heir_of_hill.get(hill)) for hill in territory.neighbours}
        for claimant, claim in territory.claims.items():
            claims[heir][claimant] = claims[heir].get(claimant, 0.0) + claim

    known, placed = holes + ended, set(heirs.values())
    for place, distances in enumerate(_nearest(known, len(holes))):
        hole, total = holes[place], sum(claims[place].values()) or 1.0
        hole.candidates = []
        for other_place, distance_deg in distances.items():
            other = known[other_place]
            if not other.id:
                continue
            if (other_place, place) in merges:
                verdict = Verdict.JUNIOR
            else:
                verdict = _verdict(hole, other, other_place in placed, (place, other_place) in neighbours)
            vote = claims[place].get(other_place, 0.0) / total
            hole.candidates.append(Candidate(other.id, verdict, vote, other.overlap, distance_deg))


def _verdict(hole: Hole, other: Hole, has_territory: bool, is_neighbour: bool) -> Verdict:
    if other is hole:
        return Verdict.CHOSEN
    if other.state == State.ENDED:
        return Verdict.ENDED
    if hole.polarity * other.polarity < 0:
        return Verdict.OPPOSITE_POLARITY
    if other.merging_with or hole.merging_with == other.id:
        return Verdict.BRIEF_CONTACT
    if not has_territory:
        return Verdict.TOO_LITTLE_OVERLAP
    if is_neighbour:
        return Verdict.LOW_PASS
    return Verdict.APART


def _nearest(holes: list[Hole], count: int) -> list[dict[int, float]]:
    """For each of the first `count` holes, the places of the nearest ones and their distances in degrees."""
    centres = direction(np.array([hole.lat for hole in holes]), np.array([hole.lon for hole in holes]))
    found = []
    for start in range(0, count, _HOLES_AT_ONCE):
        cosines = centres[:, start : min(start + _HOLES_AT_ONCE, count)].T @ centres
        places = np.argpartition(-cosines, min(_NEAREST, len(holes)) - 1)[:, :_NEAREST]
        distances = np.degrees(np.arccos(np.take_along_axis(cosines, places, axis=1).clip(-1, 1)))
        for row in zip(places.tolist(), distances.tolist(), strict=True):
            found.append({place: deg for place, deg in zip(*row, strict=True) if deg < _NEAR_DEG})
    return found
