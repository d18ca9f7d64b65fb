"""The published method's settings and window, as its kernels take them."""

from typing import NamedTuple

import numpy as np


class Rules(NamedTuple):
    window_ns: int
    neighbours: int
    weighted_vote: bool
    vote_threshold: float
    overlap_threshold: float
    link_threshold: float
    thorough: bool  # Finish every candidate's score and return them, for an explanation.


class Chains(NamedTuple):
    """Each ID's regions, from the newest back. Regions are places in the table, and −1 ends a chain."""

    newest: np.ndarray  # By ID.
    older: np.ndarray  # By region.
