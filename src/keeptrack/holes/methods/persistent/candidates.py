"""For explanations: the holes nearest to each, and why they did not get its regions. This changes no ID."""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import EVERYWHERE, direction, weighted_sums
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.state import TrackerState
from keeptrack.holes.records import Verdict

_NEAREST = 4
_NEAR_DEG = 50.0


def note_candidates(state: TrackerState, before: Footprints, painting: Painting) -> None:
    """A candidate's vote is its share of the footprints, as they were `before`, on the hole's territory."""
    claims = Pairs.of(state.owners.take(before.cells), before.ids)
    claims_sr = weighted_sums(claims.number, before.cells, before.areas_sr, EVERYWHERE, len(claims.first))
    shares = claims_sr / np.bincount(claims.first, claims_sr)[claims.first]
    votes = {(id, claimant): share for id, claimant, share in claims.rows(shares)}
    groups_of: dict[int, set[int]] = {id: set() for id in state.holes}
    for id, group in zip(painting.ids.tolist(), painting.groups.tolist(), strict=True):
        groups_of[id].add(group)

    holes = list(state.holes.items())
    places, cosines = _nearest(
        direction(*np.array([(hole.lat, hole.lon) for _, hole in holes]).reshape(-1, 2).T)
    )
    for (id, hole), *nearest in zip(
        holes, places.tolist(), np.degrees(np.arccos(cosines)).tolist(), strict=True
    ):
        hole.candidates = []
        for place, distance_deg in zip(*nearest, strict=True):
            other_id, other = holes[place]
            if distance_deg > _NEAR_DEG or other.region is None:
                continue
            if other_id == id:
                verdict = Verdict.CHOSEN
            elif hole.polarity * other.polarity < 0:
                verdict = Verdict.OPPOSITE_POLARITY
            elif other_id in hole.contacts or id in other.contacts:
                verdict = Verdict.BRIEF_CONTACT
            elif not groups_of[other_id]:
                verdict = Verdict.TOO_LITTLE_OVERLAP
            else:
                verdict = Verdict.LOW_PASS if groups_of[id] & groups_of[other_id] else Verdict.APART
            overlap = other.overlap if other_id == id else 0.0
            hole.candidates.append(
                (other_id, int(verdict), votes.get((id, other_id), 0.0), overlap, distance_deg)
            )


@kernel
def _nearest(centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of these directions, the places of the nearest, itself included, and their cosines."""
    count = centres.shape[1]
    places, cosines = np.zeros((count, _NEAREST), np.int64), np.full((count, _NEAREST), -1.0)
    for one in range(count):
        for other in range(count):
            cosine, furthest = 0.0, 0
            for axis in range(3):
                cosine += centres[axis, one] * centres[axis, other]
            for slot in range(_NEAREST):
                furthest = slot if cosines[one, slot] < cosines[one, furthest] else furthest
            if cosine > cosines[one, furthest]:
                places[one, furthest], cosines[one, furthest] = other, min(cosine, 1.0)
    return places, cosines
