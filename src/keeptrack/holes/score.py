"""How well found IDs agree with true ones."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment


def identity_score(truth: ArrayLike, found: ArrayLike, min_pixels: int = 50) -> float:
    """The share of sightings that carry the right ID, when true and found IDs are best paired one to one.

    Both are stacks of label maps, time first. A sighting is one true hole in one map with at least
    `min_pixels` pixels. It carries the ID that most of its pixels got, and 0 never agrees.
    """
    sightings: Counter[tuple[int, int]] = Counter()
    for true_map, found_map in zip(np.asarray(truth), np.asarray(found), strict=True):
        true_ids, found_ids = true_map[true_map > 0], found_map[true_map > 0]
        for true_id in np.unique(true_ids):
            ids, pixels = np.unique(found_ids[true_ids == true_id], return_counts=True)
            if pixels.sum() >= min_pixels:
                sightings[true_id, ids[pixels.argmax()]] += 1
    if not sightings:
        return float("nan")
    true_ids, found_ids = np.array(list(sightings)).T
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in (true_ids, found_ids))
    agreement = np.zeros((rows.max() + 1, columns.max() + 1))
    agreement[rows, columns] = np.array(list(sightings.values())) * (found_ids != 0)
    return float(agreement[linear_sum_assignment(agreement, maximize=True)].sum() / sightings.total())
