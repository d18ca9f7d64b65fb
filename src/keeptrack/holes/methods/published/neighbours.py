"""Kernels for the nearest neighbours of unit vectors, and for their vote."""

import numpy as np

from keeptrack._util.jit import helper, kernel


@kernel
def vote_shares(distances: np.ndarray, labels: np.ndarray, weighted: bool) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels of the neighbours, in order of appearance, and each one's share of the vote."""
    nearest = np.inf
    for distance in distances:
        nearest = min(nearest, distance)
    voted, shares = np.empty(len(labels), np.int64), np.zeros(len(labels))
    count, total = 0, 0.0
    for index, distance in enumerate(distances):
        # Relative to the nearest, 1/d cannot overflow, and neighbours at distance 0 take all.
        weight = nearest / distance if weighted and distance > nearest else 1.0
        voted[count] = labels[index]
        place = 0
        while voted[place] != labels[index]:
            place += 1
        count = max(count, place + 1)
        shares[place] += weight
        total += weight
    for place in range(count):
        shares[place] /= total
    return voted[:count], shares[:count]


@helper
def nearest_neighbours(points: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances of the k points nearest to each query. Ties go to the lower index."""
    k = min(k, len(points))
    indices = np.zeros((len(queries), k), np.int64)
    distances = np.full((len(queries), k), np.inf)
    if k == 0:
        return indices, distances
    bands = int(np.sqrt(len(points))) + 1
    starts, members = _sort_into_bands(points, bands)
    for query in range(len(queries)):
        x, y, z = queries[query, 0], queries[query, 1], queries[query, 2]
        home = _band(z, bands)
        reach = np.inf
        for step in range(2 * bands):
            ring = (step + 1) // 2
            band = home + ring if step % 2 else home - ring
            if (ring - 1) * 2 / bands > reach:
                break
            if band < 0 or band >= bands:
                continue
            for member in range(starts[band], starts[band + 1]):
                point = members[member]
                squared = (points[point, 0] - x) ** 2 + (points[point, 1] - y) ** 2
                squared += (points[point, 2] - z) ** 2
                if squared > reach * reach:
                    continue
                distance = np.rint(np.sqrt(squared) * 1e12) / 1e12  # Rounding must not break a tie.
                place = k
                while place and (distance, point) < (distances[query, place - 1], indices[query, place - 1]):
                    if place < k:
                        distances[query, place] = distances[query, place - 1]
                        indices[query, place] = indices[query, place - 1]
                    place -= 1
                if place < k:
                    distances[query, place], indices[query, place] = distance, point
                    reach = distances[query, k - 1] + 1e-12
    return indices, distances


@helper
def _band(z: float, bands: int) -> int:
    return min(max(int((z + 1) / 2 * bands), 0), bands - 1)


@helper
def _sort_into_bands(points: np.ndarray, bands: int) -> tuple[np.ndarray, np.ndarray]:
    """Slabs along z, so that a search need not visit every point."""
    starts = np.zeros(bands + 2, np.int64)
    for point in range(len(points)):
        starts[_band(points[point, 2], bands) + 2] += 1
    for band in range(bands):
        starts[band + 2] += starts[band + 1]
    members = np.empty(len(points), np.int64)
    for point in range(len(points)):
        slot = _band(points[point, 2], bands) + 1
        members[starts[slot]] = point
        starts[slot] += 1
    return starts, members
