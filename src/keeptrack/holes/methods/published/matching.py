"""Steps 3 to 5 of CHMAP's method: prune by a vote of centroids, decide by overlap, link."""

import numpy as np

from keeptrack._util.jit import helper, kernel, with_room
from keeptrack.holes.methods.published.linking import add_links
from keeptrack.holes.methods.published.neighbours import nearest_neighbours, vote_shares
from keeptrack.holes.methods.published.rules import Chains, Rules
from keeptrack.holes.methods.published.scoring import decide, describe
from keeptrack.holes.records import CANDIDATE, LINK, Reason
from keeptrack.holes.regions.canvas import new_canvas, paint
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry


@kernel
def match_maps(
    regions: Regions, first_frame: int, unused_ids: np.ndarray, geometry: Geometry, rules: Rules
) -> tuple[np.ndarray, np.ndarray, int]:
    """Give IDs to the regions from `first_frame` on. The maps before it, with their IDs, are the window.

    `unused_ids` ascend, and outnumber the regions. Returns links, candidates and how many IDs were taken.
    """
    table, starts = regions.table, regions.region_starts
    centroids, canvas = _centroids(table), new_canvas(regions, geometry)
    chains = Chains(np.full(unused_ids[-1], -1), np.empty(len(table), np.int64))
    links, link_count = np.empty(2 * len(table), LINK), 0
    candidates, candidate_count = np.empty(0, CANDIDATE), 0
    taken = 0
    for frame in range(len(regions.days)):
        first, last = starts[frame], starts[frame + 1]
        if frame >= first_frame and last > first:
            oldest = starts[_window_start(regions.times_ns, frame, rules.window_ns)]
            voters, distances = nearest_neighbours(
                centroids[oldest:first], centroids[first:last], rules.neighbours
            )
            paint(canvas, regions, frame, False)
            for place, region in enumerate(table[first:last]):
                labels = _ids_of(table, oldest, voters[place])
                ids, votes = vote_shares(distances[place], labels, rules.weighted_vote)
                winner, scores = decide(
                    regions, region, place, ids, votes, chains, oldest, canvas, geometry, rules
                )
                if winner >= 0:
                    region["id"], region["reason"] = ids[winner], Reason.OVERLAP.value
                else:
                    region["id"], region["reason"] = unused_ids[taken], Reason.NEW.value
                    taken += 1
                if rules.thorough:
                    candidates = with_room(candidates, candidate_count + len(ids))
                    describe(candidates[candidate_count:], region, ids, votes, scores, winner, rules)
                    candidate_count += len(ids)
            if frame:
                links, link_count = add_links(
                    links, link_count, regions, frame, chains, canvas, geometry, rules.link_threshold
                )
            paint(canvas, regions, frame, True)
        for index in range(first, last):
            id = table[index]["id"]
            chains.older[index], chains.newest[id] = chains.newest[id], index
    return links[:link_count], candidates[:candidate_count], taken


@helper
def _window_start(times_ns: np.ndarray, frame: int, window_ns: int) -> int:
    """The window always holds the map before, however old that is."""
    start = max(frame - 1, 0)
    while start > 0 and times_ns[frame] - times_ns[start - 1] <= window_ns:
        start -= 1
    return start


@helper
def _ids_of(table: np.ndarray, oldest: int, voters: np.ndarray) -> np.ndarray:
    """In place."""
    for place in range(len(voters)):
        voters[place] = table[oldest + voters[place]]["id"]
    return voters


@helper
def _centroids(table: np.ndarray) -> np.ndarray:
    """As Cartesian unit vectors."""
    vectors = np.empty((len(table), 3))
    for index, region in enumerate(table):
        lat, lon = np.radians(region["lat"]), np.radians(region["lon"])
        vectors[index, 0] = np.cos(lat) * np.cos(lon)
        vectors[index, 1] = np.cos(lat) * np.sin(lon)
        vectors[index, 2] = np.sin(lat)
    return vectors
