"""Step 5 of CHMAP's method: a region's links to its ID's last appearance, and to the map before."""

import numpy as np

from keeptrack._util.jit import helper, with_room
from keeptrack.holes.methods.published.rules import Chains
from keeptrack.holes.methods.published.scoring import overlap_with
from keeptrack.holes.methods.published.vote import ROUNDING
from keeptrack.holes.regions.canvas import Canvas, cover, mean_overlap, runs_of
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry


@helper
def add_links(
    links: np.ndarray,
    count: int,
    regions: Regions,
    frame: int,
    chains: Chains,
    canvas: Canvas,
    geometry: Geometry,
    threshold: float,
) -> tuple[np.ndarray, int]:
    """Add those of the map on the canvas to the first `count`. Returns the table, which may have moved."""
    table = regions.table
    previous, first = regions.region_starts[frame - 1], regions.region_starts[frame]
    present = table[first : regions.region_starts[frame + 1]]
    first_links = np.zeros(len(present), np.int64)
    for place, region in enumerate(present):
        first_links[place] = count
        other = last_seen = chains.newest[region["id"]]
        while other >= 0 and table[other]["frame"] == table[last_seen]["frame"]:
            overlap = 0.0  # Those with the map before are filled in below, where each is found anyway.
            if other < previous:
                overlap = overlap_with(regions, other, region, place, canvas, geometry)
            links = _with_link(links, count, table[other], region, overlap)
            count += 1
            other = chains.older[other]

    for other in range(previous, first):
        source = table[other]
        for met in range(cover(canvas, runs_of(regions, other), geometry)):
            region = present[canvas.met[met]]
            overlap = mean_overlap(canvas.shared_sr[met], region["area_sr"], source["area_sr"])
            if region["id"] == source["id"]:
                link = first_links[canvas.met[met]]
                while links[link]["source"] != source["region"]:
                    link += 1
                links[link]["overlap"] = overlap
            elif overlap > threshold + ROUNDING:
                links = _with_link(links, count, source, region, overlap)
                count += 1
    return links, count


@helper
def _with_link(links: np.ndarray, place: int, source: np.void, target: np.void, overlap: float) -> np.ndarray:
    links = with_room(links, place + 1)
    link = links[place]
    link["source"], link["target"], link["overlap"] = source["region"], target["region"], overlap
    return links
