"""A sequence of labels as visits: unbroken stays in one cluster."""

from typing import NamedTuple

import numpy as np

from keeptrack.sweep.types import Indices


class Visits(NamedTuple):
    clusters: Indices
    entries: Indices
    """The first sample of each."""
    stays: Indices
    """The number of samples in each."""

    def part(self, which: slice) -> "Visits":
        return Visits(self.clusters[which], self.entries[which], self.stays[which])


def visits_of(labels: Indices) -> Visits:
    """The visits of one run. The recording cuts the first and the last short."""
    entries = np.flatnonzero(np.diff(labels, prepend=-1))
    return Visits(labels[entries], entries, np.diff(entries, append=len(labels)))
