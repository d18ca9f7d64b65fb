"""Step 4 of CHMAP's method: each candidate's mean overlap with a region, and the winner."""

import numpy as np

from keeptrack._util.jit import helper, leaf
from keeptrack.holes.methods.published.rules import Chains, Rules
from keeptrack.holes.methods.published.vote import ROUNDING
from keeptrack.holes.records import Verdict
from keeptrack.holes.regions.canvas import Canvas, cover, mean_overlap, runs_of
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry

_SUMMING_ERROR = 1e-9


@helper
def decide(
    regions: Regions,
    region: np.void,
    place: int,
    ids: np.ndarray,
    votes: np.ndarray,
    chains: Chains,
    oldest: int,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
) -> tuple[int, np.ndarray]:
    """The winning candidate, or −1, and the scores as far as they had to be summed.

    `place` is the region's in its map, and `oldest` the first region of the window. A score lies between
    what is summed and that plus the weight left. The heaviest terms, the newest, come first, and summing
    stops once no other result is possible.
    """
    table = regions.table
    scores, left, total = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids))
    cursors = np.full(len(ids), -1)
    for candidate in range(len(ids)):
        if rules.thorough or _has_the_votes(votes[candidate], rules):
            other = cursors[candidate] = chains.newest[ids[candidate]]
            while other >= oldest:
                weight = 1 / (region["frame"] - table[other]["frame"])
                total[candidate] += weight
                if _boxes_meet(region, table[other]):
                    left[candidate] += weight
                other = chains.older[other]
            left[candidate] /= total[candidate]

    while True:
        winner, best = _leader(ids, votes, scores, rules)
        is_contested, least_known = rules.thorough, -1
        for candidate in range(len(ids)):
            if rules.thorough or scores[candidate] + left[candidate] >= best - _SUMMING_ERROR:
                is_contested |= candidate != winner
                if cursors[candidate] >= oldest and (least_known < 0 or left[candidate] > left[least_known]):
                    least_known = candidate
        if not is_contested or least_known < 0:
            return winner, scores
        other = cursors[least_known]
        cursors[least_known] = chains.older[other]
        if _boxes_meet(region, table[other]):
            weight = 1 / (region["frame"] - table[other]["frame"]) / total[least_known]
            scores[least_known] += weight * overlap_with(regions, other, region, place, canvas, geometry)
            left[least_known] -= weight


@helper
def overlap_with(
    regions: Regions, other: int, region: np.void, place: int, canvas: Canvas, geometry: Geometry
) -> float:
    """Of an earlier region with the one at `place` in the map on the canvas."""
    for met in range(cover(canvas, runs_of(regions, other), geometry)):
        if canvas.met[met] == place:
            return mean_overlap(canvas.shared_sr[met], region["area_sr"], regions.table[other]["area_sr"])
    return 0.0


@helper
def describe(
    rows: np.ndarray,
    region: np.void,
    ids: np.ndarray,
    votes: np.ndarray,
    scores: np.ndarray,
    winner: int,
    rules: Rules,
) -> None:
    """Fill in a CANDIDATE record for each ID."""
    for candidate in range(len(ids)):
        row = rows[candidate]
        row["region"], row["id"] = region["region"], ids[candidate]
        row["vote"], row["overlap"], row["distance_deg"] = votes[candidate], scores[candidate], np.nan
        if not _has_the_votes(votes[candidate], rules):
            row["verdict"] = Verdict.TOO_FEW_VOTES.value
        elif scores[candidate] <= rules.overlap_threshold + ROUNDING:
            row["verdict"] = Verdict.TOO_LITTLE_OVERLAP.value
        elif candidate == winner:
            row["verdict"] = Verdict.CHOSEN.value
        else:
            row["verdict"] = Verdict.BEATEN.value


@leaf
def _leader(ids: np.ndarray, votes: np.ndarray, scores: np.ndarray, rules: Rules) -> tuple[int, float]:
    """The best candidate so far, the lower ID on a tie, and the score to beat."""
    winner, best = -1, rules.overlap_threshold
    for candidate in range(len(ids)):
        wins_a_tie = winner >= 0 and scores[candidate] >= best - ROUNDING and ids[candidate] < ids[winner]
        if _has_the_votes(votes[candidate], rules) and (scores[candidate] > best + ROUNDING or wins_a_tie):
            winner, best = candidate, scores[candidate]
    return winner, best


@leaf
def _has_the_votes(share: float, rules: Rules) -> bool:
    return share >= rules.vote_threshold - ROUNDING


@leaf
def _boxes_meet(one: np.void, other: np.void) -> bool:
    if one["lat_min"] >= other["lat_max"] or other["lat_min"] >= one["lat_max"]:
        return False
    ahead = other["lon_start"] - one["lon_start"]
    if ahead < 0:
        ahead += 360
    return ahead <= one["lon_width_deg"] or 360 - ahead <= other["lon_width_deg"]
