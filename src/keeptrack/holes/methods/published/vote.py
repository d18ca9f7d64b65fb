"""The nearest-neighbour vote."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from keeptrack._util.errors import InputError
from keeptrack.holes.methods.published.neighbours import vote_shares

Label = TypeVar("Label", bound=Hashable)

ROUNDING = 1e-12
"""Shares and scores this close are equal."""


def knn_vote(
    distances: ArrayLike, labels: Iterable[Label], k: int, weighted: bool = True, threshold: float = 0.0
) -> dict[Label, float]:
    """Each label's share of the vote of the k nearest neighbours, the largest first.

    Parameters
    ----------
    distances, labels
        One of each for every neighbour.
    k
        How many vote. Of neighbours equally far, the earlier is taken.
    weighted
        Whether they count by 1/distance, not alike. Those at distance 0 then share the whole vote.
    threshold
        Labels with a smaller share drop out.

    >>> knn_vote([1.0, 3.0, 9.0], ["red", "blue", "blue"], k=2)
    {'red': 0.75, 'blue': 0.25}
    """
    distances = np.asarray(distances, dtype=float)
    names = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if distances.shape != (len(names),):
        raise InputError(f"distances has shape {distances.shape}, but there are {len(names)} labels.")
    if not (np.isfinite(distances) & (distances >= 0)).all():
        raise InputError("distances must be finite and not negative.")
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number of at least 1, not {k!r}.")
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must lie in 0…1, not {threshold!r}.")

    nearest = np.argsort(distances, kind="stable")[:k]
    first_place: dict[Label, int] = {}
    codes = np.array([first_place.setdefault(names[index], index) for index in nearest], dtype=np.int64)
    voted, shares = vote_shares(distances[nearest], codes, bool(weighted))
    return {
        names[voted[place]]: float(shares[place])
        for place in np.argsort(-shares, kind="stable")
        if shares[place] >= threshold - ROUNDING
    }
