"""Measuring the regions into which a method has sorted the hole pixels."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.records import blank_regions
from keeptrack.holes.regions.features import measure_regions
from keeptrack.holes.regions.frames import Regions, Shapes
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import runs_at_edge
from keeptrack.holes.regions.observations import BARE, Observations
from keeptrack.holes.regions.underlay import measure_underlay
from keeptrack.holes.sphere import sun

MAX_REGIONS = 20_000


def measure(
    observations: Observations, shapes: Shapes, geometry: Geometry, first_frame: int, first_region: int
) -> Regions:
    """Regions with their keys and all their measurements. Each is its own `contact`, and has no ID yet.

    `first_frame` is the number of the first map in the catalogue, and `first_region` its first region's key.
    """
    runs, run_starts, region_starts = shapes
    counts = np.diff(region_starts)
    check_count(counts, observations.times_ns)
    table = blank_regions(int(region_starts[-1]))
    table["region"] = first_region + np.arange(len(table))
    table["frame"] = first_frame + np.arange(len(observations)).repeat(counts)
    table["contact"] = np.arange(len(table)) - region_starts[:-1].repeat(counts)
    unseen, unseen_starts = observations.unseen, observations.unseen_starts
    if len(table):
        at_edge = runs_at_edge(runs, run_starts[region_starts], unseen, unseen_starts, geometry)
        table["cut"] = np.logical_or.reduceat(at_edge, run_starts[:-1])
        measure_regions(runs, run_starts, geometry, table)

    times_ns = observations.times_ns
    regions = Regions(
        times_ns, observations.days, region_starts, table, run_starts, runs, unseen_starts, unseen
    )
    for index, underlay in enumerate(observations.underlays):
        if underlay is not BARE and counts[index]:
            one_map = regions.between(index, index + 1)
            measure_underlay(one_map, observations.holes_of(index), underlay, geometry)
    return regions


def check_count(counts: np.ndarray, times_ns: np.ndarray) -> None:
    """Refuse a map with too many regions."""
    if counts.max(initial=0) > MAX_REGIONS:
        time = sun.from_ns(times_ns)[counts.argmax()].astype("datetime64[s]")
        raise InputError(
            f"the map for {time} has more than {MAX_REGIONS:,} regions, which is the limit. "
            "Raise min_area_sr, or clean the mask of noise."
        )
