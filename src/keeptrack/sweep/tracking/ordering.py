"""Relabelling centroids together with the label sequences that refer to them."""

import numpy as np

from keeptrack.sweep.types import Floats, Indices


def by_first_visit(labels: Indices, count: int) -> Indices:
    """The centroids in the order in which a trajectory reaches them. Those it never reaches come last."""
    first = np.full(count, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(first, kind="stable")


def by_position(centroids: Floats) -> Indices:
    """An order for each (K, d) set that depends only on the positions, so that labels cannot break ties."""
    as_bytes = np.ascontiguousarray(centroids, "<f8").view(f"S{8 * centroids.shape[2]}")
    return np.argsort(as_bytes[..., 0], axis=1, kind="stable")


def permuted(centroids: Floats, permutations: Indices) -> Floats:
    """`centroids[i][permutations[i]]` for every i."""
    return centroids[np.arange(len(centroids))[:, None], permutations]


def relabelled(labels: Indices, permutation: Indices) -> Indices:
    """The same visits, for centroids that have been put in the order `permutation`."""
    return np.argsort(permutation)[labels]


def check_same_path(before: Floats, old: Indices, after: Floats, new: Indices) -> None:
    """Prove that `before[old]` equals `after[new]`, without building either."""
    count = len(before)
    old_labels, new_labels = np.divmod(np.unique(old * count + new), count)
    if not np.array_equal(before[old_labels], after[new_labels]):
        raise RuntimeError("Relabelling changed a trajectory. This is a fault in keeptrack.")
