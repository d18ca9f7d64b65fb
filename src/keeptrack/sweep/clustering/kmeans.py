"""k-means kernels. They sum in one fixed order, so a seed gives the same result on any number of threads."""

import numpy as np

from keeptrack._util.jit import helper, inlined, kernel
from keeptrack.sweep.types import Floats, Indices

MAX_ITERATIONS = 300


@kernel
def spread_seeds(points: Floats, draws: Floats) -> Indices:
    """Rows for greedy k-means++ seeds, from (K, trials) uniform draws. Fewer if distinct points run out."""
    k, trials = draws.shape
    seeds, candidates = np.zeros(k, np.intp), np.zeros(trials, np.intp)
    nearest, options = np.full(len(points), np.inf), np.empty((trials, len(points)))
    cumulative = np.arange(1.0, len(points) + 1)
    for count in range(k):
        if cumulative[-1] == 0:
            return seeds[:count]
        best, least = 0, np.inf
        for trial in range(trials if count else 1):
            candidates[trial] = candidate = _first_reaching(cumulative, 1 - draws[count, trial])
            total = 0.0
            for row in range(len(points)):
                options[trial, row] = min(nearest[row], _squared_distance(points, row, points, candidate))
                total += options[trial, row]
            if total < least:
                best, least = trial, total
        seeds[count], total = candidates[best], 0.0
        for row in range(len(points)):
            nearest[row] = options[best, row]
            total += nearest[row]
            cumulative[row] = total
    return seeds


@kernel
def lloyd(points: Floats, seeds: Floats, tolerance: float) -> tuple[Floats, Indices, float]:
    """Centroids, labels and inertia once the centroids' summed squared movement is within `tolerance`.

    Hamerly's bounds on the distances to each point's own and next-nearest centroid skip most of the work.
    """
    k, dimensions = seeds.shape
    centroids, by_axis = seeds.copy(), np.empty((dimensions, k))
    labels = np.full(len(points), -1, np.intp)
    upper, lower = np.zeros(len(points)), np.zeros(len(points))
    sums, sizes, moves, squares = np.zeros((k, dimensions)), np.zeros(k), np.zeros(k), np.zeros(k)
    farthest, movement = 0.0, np.inf
    for iteration in range(MAX_ITERATIONS + 1):
        for label in range(k):
            for axis in range(dimensions):
                by_axis[axis, label] = centroids[label, axis]
        for row in range(len(points)):
            old = labels[row]
            if old >= 0:
                upper[row] += moves[old]
                lower[row] -= farthest
                if upper[row] < lower[row]:
                    continue
            new, upper[row], lower[row] = _two_nearest(points, row, by_axis, squares)
            if new != old:
                labels[row] = new
                _tally(points, row, sums, sizes, new, 1.0)
                if old >= 0:
                    _tally(points, row, sums, sizes, old, -1.0)
        if movement <= tolerance or iteration == MAX_ITERATIONS:
            break
        farthest, movement = _move_to_means(centroids, sums, sizes, moves)

    inertia = 0.0
    for row in range(len(points)):
        inertia += _squared_distance(points, row, centroids, labels[row])
    return centroids, labels, inertia


@helper
def _move_to_means(centroids: Floats, sums: Floats, sizes: Floats, moves: Floats) -> tuple[float, float]:
    """Fill `moves`, and return the longest and their summed squares. An empty cluster stays where it is."""
    longest = total = 0.0
    for label in range(len(centroids)):
        square = 0.0
        if sizes[label]:
            for axis in range(centroids.shape[1]):
                mean = sums[label, axis] / sizes[label]
                square += (mean - centroids[label, axis]) ** 2
                centroids[label, axis] = mean
        moves[label] = np.sqrt(square)
        longest, total = max(longest, moves[label]), total + square
    return longest, total


@helper
def _first_reaching(cumulative: Floats, share: float) -> int:
    row = 0
    while cumulative[row] < share * cumulative[-1]:
        row += 1
    return row


@inlined
def _two_nearest(points: Floats, row: int, by_axis: Floats, squares: Floats) -> tuple[int, float, float]:
    """The nearest centroid, and the two least distances. With centroids along rows, the sums vectorise."""
    for label in range(len(squares)):
        squares[label] = (points[row, 0] - by_axis[0, label]) ** 2
    for axis in range(1, len(by_axis)):
        coordinate = points[row, axis]
        for label in range(len(squares)):
            squares[label] += (coordinate - by_axis[axis, label]) ** 2
    nearest, first, second = 0, np.inf, np.inf
    for label in range(len(squares)):
        nearest = label if squares[label] < first else nearest
        first, second = min(first, squares[label]), min(second, max(first, squares[label]))
    return nearest, np.sqrt(first), np.sqrt(second)


@inlined
def _squared_distance(first: Floats, row: int, second: Floats, other: int) -> float:
    total = 0.0
    for axis in range(first.shape[1]):
        total += (first[row, axis] - second[other, axis]) ** 2
    return total


@inlined
def _tally(points: Floats, row: int, sums: Floats, sizes: Floats, label: int, sign: float) -> None:
    sizes[label] += sign
    for axis in range(points.shape[1]):
        sums[label, axis] += sign * points[row, axis]
