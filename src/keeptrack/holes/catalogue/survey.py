"""What tracks, crossings and the outlook rest on, gathered in one pass over the maps."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue import extensions
from keeptrack.holes.catalogue.arrays import count_changes
from keeptrack.holes.catalogue.coverage import Coverage
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.sphere.grid import Grid


class Survey(NamedTuple):
    """A *strand* is what passes Earth once a rotation: a hole, or one extension of a cap."""

    sightings: np.ndarray
    """In order of time."""
    places: np.ndarray
    """The sightings of strands, in order of strand and time. A cap's is moved onto each of its extensions."""
    strands: np.ndarray
    """The number of each place's strand. They ascend with the ID."""
    sizes: np.ndarray
    """The area that each place stands for."""
    coverage: Coverage
    """Of the first map of each day, and of the last map."""

    @property
    def now(self) -> float:
        """The day of the last map."""
        return float(self.coverage.days.max(initial=-np.inf))


def survey_of(pieces: Iterable[tuple[np.ndarray, Regions]], grid: Grid) -> Survey:
    """Each piece has the sightings of some consecutive maps, and the runs of a sample of those."""
    parts, lobes, lobe_sizes, coverages = [], [], [], []
    for some, sample in pieces:
        moved, areas = extensions.lobes_of(some, sample, grid)
        parts.append(some)
        lobes.append(moved)
        lobe_sizes.append(areas)
        coverages.append(Coverage.of(sample, grid))
    sightings = np.concatenate(parts)
    parts.clear()  # On a catalogue of many years, each copy of the sightings is tens of megabytes.
    capped = sightings["polar"] != 0
    places = np.concatenate([sightings[~capped], *lobes])
    sizes = np.concatenate([sightings["area_sr"][~capped], *lobe_sizes])

    by_hole = np.lexsort((places["day"], places["id"]))
    ids, numbers = places["id"][by_hole], np.zeros(len(places), int)
    for id in np.unique(sightings["id"][capped]):
        own = by_hole[slice(*np.searchsorted(ids, [id, id + 1]))]
        numbers[own] = extensions.number_extensions(places["day"][own], places["lon"][own])
    order = np.lexsort((places["day"], numbers, places["id"]))
    strands = count_changes(places["id"][order], numbers[order])
    return Survey(sightings, places[order], strands, sizes[order], Coverage.join(coverages))
