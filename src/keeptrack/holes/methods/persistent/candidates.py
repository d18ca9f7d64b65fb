"""For explanations: the holes nearest to each, and why they did not get its regions. This changes no ID."""

import numpy as np

from keeptrack.holes.methods.persistent.cells import EVERYWHERE, direction, weighted_sums
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.painting import Painting
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.state import TrackerState
from keeptrack.holes.records import Verdict

_NEAREST = 4
_NEAR_DEG = 50.0
_HOLES_AT_ONCE = 256


def note_candidates(state: TrackerState, before: Footprints, painting: Painting) -> None:
    """A candidate's vote is its share of the footprints, as they were `before`, on the hole's territory."""
    claims = Pairs.of(state.owners.take(before.cells), before.ids)
    claims_sr = weighted_sums(claims.number, before.cells, before.areas_sr, EVERYWHERE, len(claims.first))
    shares = claims_sr / np.bincount(claims.first, claims_sr)[claims.first]
    votes = {(id, claimant): share for id, claimant, share in claims.rows(shares)}
    groups_of: dict[int, set[int]] = {id: set() for id in state.holes}
    for id, group in zip(painting.ids.tolist(), painting.groups.tolist(), strict=True):
        groups_of[id].add(group)

    for id, nearest in zip(state.holes, _nearest(state), strict=True):
        hole = state.holes[id]
        hole.candidates = []
        for other_id, distance_deg in nearest:
            other = state.holes[other_id]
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
            hole.candidates.append((other_id, int(verdict), votes.get((id, other_id), 0.0), overlap, distance_deg))


def _nearest(state: TrackerState) -> list[list[tuple[int, float]]]:
    """For each hole, the IDs of the nearest ones, itself included, and their distances in degrees."""
    ids = np.array(list(state.holes))
    centres = direction(*np.reshape([(hole.lat, hole.lon) for hole in state.holes.values()], (-1, 2)).T)
    found = []
    for start in range(0, len(ids), _HOLES_AT_ONCE):
        cosines = centres[:, start : start + _HOLES_AT_ONCE].T @ centres
        nearest = np.argpartition(-cosines, min(_NEAREST, len(ids)) - 1)[:, :_NEAREST]
        distances = np.degrees(np.arccos(np.minimum(np.take_along_axis(cosines, nearest, axis=1), 1)))
        rows = zip(ids[nearest].tolist(), distances.tolist(), strict=True)
        found += [list(zip(*row, strict=True)) for row in rows]
    return found
