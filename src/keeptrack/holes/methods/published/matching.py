"""Steps 3 to 5 of CHMAP's method: prune by a vote of centroids, decide by overlap, link."""

from typing import NamedTuple

import numpy as np

from keeptrack._util.jit import helper, kernel, with_room
from keeptrack.holes.methods.published.neighbours import nearest_neighbours, vote_shares
from keeptrack.holes.methods.published.vote import ROUNDING
from keeptrack.holes.records import CANDIDATE, LINK, Reason, Verdict
from keeptrack.holes.regions.canvas import Canvas, cover, mean_overlap, new_canvas, paint, runs_of
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.rows import add_link, unit_vectors


class Rules(NamedTuple):
    window_ns: int
    neighbours: int
    weighted_vote: bool
    vote_threshold: float
    overlap_threshold: float
    link_threshold: float
    thorough: bool  # Finish every candidate's score and return them, for an explanation.


@kernel
def match_maps(
    regions: Regions, first_frame: int, unused_ids: np.ndarray, geometry: Geometry, rules: Rules
) -> tuple[np.ndarray, np.ndarray, int]:
    """Give IDs to the regions from `first_frame` on. The maps before it, with their IDs, are the window.

    `unused_ids` ascend, and outnumber the regions. Returns links, candidates and how many IDs were taken.
    """
    table, starts = regions.table, regions.region_starts
    centroids, canvas = unit_vectors(table), new_canvas(regions, geometry)
    # Each ID's regions form a chain, from the newest back.
    newest, older = np.full(unused_ids[-1], -1), np.empty(len(table), np.int64)
    links, link_count = np.empty(2 * len(table), LINK), 0
    explained, explained_count = np.empty(0, CANDIDATE), 0
    oldest_frame = taken = 0
    for frame in range(len(regions.days)):
        first, last = starts[frame], starts[frame + 1]
        if frame >= first_frame and last > first:
            while (
                oldest_frame < frame - 1
                and regions.times_ns[frame] - regions.times_ns[oldest_frame] > rules.window_ns
            ):
                oldest_frame += 1
            oldest = starts[oldest_frame]
            near, distances = nearest_neighbours(
                centroids[oldest:first], centroids[first:last], rules.neighbours
            )
            paint(canvas, regions, frame, False)
            for region in range(first, last):
                labels = near[region - first]
                for place in range(len(labels)):
                    labels[place] = table[oldest + labels[place]].id
                ids, votes = vote_shares(distances[region - first], labels, rules.weighted_vote)
                winner, scores = _decide(
                    regions, region, first, ids, votes, newest, older, oldest, canvas, geometry, rules
                )
                table[region].id = ids[winner] if winner >= 0 else unused_ids[taken]
                table[region].reason = Reason.OVERLAP.value if winner >= 0 else Reason.NEW.value
                taken += winner < 0
                if rules.thorough:
                    explained = with_room(explained, explained_count + len(ids))
                    _explain(
                        explained[explained_count:], table[region].region, ids, votes, scores, winner, rules
                    )
                    explained_count += len(ids)
            if frame:
                links, link_count = _link(
                    regions, frame, newest, older, canvas, geometry, rules, links, link_count
                )
            paint(canvas, regions, frame, True)
        for region in range(first, last):
            older[region], newest[table[region].id] = newest[table[region].id], region
    return links[:link_count], explained[:explained_count], taken


@helper
def _decide(
    regions: Regions,
    region: int,
    first: int,
    ids: np.ndarray,
    votes: np.ndarray,
    newest: np.ndarray,
    older: np.ndarray,
    oldest: int,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
) -> tuple[int, np.ndarray]:
    """The winning candidate's place, or −1, and the scores as far as they had to be summed.

    A score lies between what is summed and that plus the weight left. The heaviest terms, the newest,
    come first, and summing stops once no other result is possible.
    """
    table = regions.table
    this = table[region]
    scores, left, total = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids))
    cursors = np.full(len(ids), -1)
    for place in range(len(ids)):
        if rules.thorough or votes[place] >= rules.vote_threshold - ROUNDING:
            other = cursors[place] = newest[ids[place]]
            while other >= oldest:
                weight = 1 / (this.frame - table[other].frame)
                total[place] += weight
                left[place] += weight if _boxes_meet(this, table[other]) else 0.0
                other = older[other]
            left[place] /= total[place]

    while True:
        winner, best = -1, rules.overlap_threshold
        for place in range(len(ids)):
            tied = winner >= 0 and scores[place] >= best - ROUNDING and ids[place] < ids[winner]
            if votes[place] >= rules.vote_threshold - ROUNDING and (scores[place] > best + ROUNDING or tied):
                winner, best = place, scores[place]
        contested, open_place = rules.thorough, -1
        for place in range(len(ids)):
            if rules.thorough or scores[place] + left[place] >= best - 1e-9:
                contested |= place != winner
                if cursors[place] >= oldest and (open_place < 0 or left[place] > left[open_place]):
                    open_place = place
        if not contested or open_place < 0:
            return winner, scores
        other, cursors[open_place] = cursors[open_place], older[cursors[open_place]]
        if _boxes_meet(this, table[other]):
            weight = 1 / (this.frame - table[other].frame) / total[open_place]
            scores[open_place] += weight * _overlap(regions, other, region, first, canvas, geometry)
            left[open_place] -= weight


@helper
def _boxes_meet(one: np.record, other: np.record) -> bool:
    if one.lat_min >= other.lat_max or other.lat_min >= one.lat_max:
        return False
    ahead = other.lon_start - one.lon_start
    ahead += 360 if ahead < 0 else 0
    return ahead <= one.lon_width_deg or 360 - ahead <= other.lon_width_deg


@helper
def _overlap(
    regions: Regions, other: int, region: int, first: int, canvas: Canvas, geometry: Geometry
) -> float:
    count, _ = cover(canvas, runs_of(regions, other), geometry)
    for place in range(count):
        if canvas.met[place] == region - first:
            return mean_overlap(
                canvas.shared_sr[place], regions.table[region].area_sr, regions.table[other].area_sr
            )
    return 0.0


@helper
def _link(
    regions: Regions,
    frame: int,
    newest: np.ndarray,
    older: np.ndarray,
    canvas: Canvas,
    geometry: Geometry,
    rules: Rules,
    links: np.ndarray,
    count: int,
) -> tuple[np.ndarray, int]:
    table, starts = regions.table, regions.region_starts
    first, same_id = starts[frame], np.zeros(starts[frame + 1] - starts[frame], np.int64)
    for region in range(first, starts[frame + 1]):
        same_id[region - first] = count
        other = last_seen = newest[table[region].id]
        while other >= 0 and table[other].frame == table[last_seen].frame:
            # Overlaps with the frame before are filled in below, where each is found anyway.
            overlap = (
                0.0
                if other >= starts[frame - 1]
                else _overlap(regions, other, region, first, canvas, geometry)
            )
            links, count = (
                add_link(links, count, table[other].region, table[region].region, overlap),
                count + 1,
            )
            other = older[other]
    for other in range(starts[frame - 1], first):
        for place in range(cover(canvas, runs_of(regions, other), geometry)[0]):
            this = table[first + canvas.met[place]]
            overlap = mean_overlap(canvas.shared_sr[place], this.area_sr, table[other].area_sr)
            if this.id == table[other].id:
                link = same_id[canvas.met[place]]
                while links[link].source != table[other].region:
                    link += 1
                links[link].overlap = overlap
            elif overlap > rules.link_threshold + ROUNDING:
                links, count = add_link(links, count, table[other].region, this.region, overlap), count + 1
    return links, count


@helper
def _explain(
    rows: np.ndarray,
    key: int,
    ids: np.ndarray,
    votes: np.ndarray,
    scores: np.ndarray,
    winner: int,
    rules: Rules,
) -> None:
    for place in range(len(ids)):
        row = rows[place]
        row.region, row.id, row.vote, row.overlap, row.distance_deg = (
            key,
            ids[place],
            votes[place],
            scores[place],
            np.nan,
        )
        row.verdict = Verdict.CHOSEN.value if place == winner else Verdict.BEATEN.value
        if votes[place] < rules.vote_threshold - ROUNDING:
            row.verdict = Verdict.TOO_FEW_VOTES.value
        elif scores[place] <= rules.overlap_threshold + ROUNDING:
            row.verdict = Verdict.TOO_LITTLE_OVERLAP.value
