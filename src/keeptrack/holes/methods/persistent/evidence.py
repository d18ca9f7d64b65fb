"""What the catalogue keeps of each step, beside the IDs: births, links and the candidates."""

import numpy as np

from keeptrack._util.jit import as_int, helper
from keeptrack.holes.methods.persistent import lineage
from keeptrack.holes.methods.persistent.assign import swallower
from keeptrack.holes.methods.persistent.state import NONE, Rules
from keeptrack.holes.records import Kind, Reason
from keeptrack.holes.regions.canvas import (
    UNSEEN,
    Canvas,
    cover,
    fill_runs,
    runs_of,
)
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.rows import add_link


@helper
def note_births(
    regions: Regions,
    frame: int,
    unseen_before: np.ndarray,
    canvas: Canvas,
    geometry: Geometry,
    events: np.ndarray,
    count: int,
) -> int:
    """A new hole was born if it is whole and the map before showed its place. The canvas must be blank."""
    painted = False
    for index in range(regions.region_starts[frame], regions.region_starts[frame + 1]):
        region = regions.table[index]
        if region.reason == Reason.NEW.value and not region.cut:
            if not painted:
                fill_runs(canvas.pixels, unseen_before, as_int(UNSEEN))
                painted = True
            if cover(canvas, runs_of(regions, index), geometry)[1] > 0.9 * region.area_sr:
                count = lineage.note(events, count, region.frame, Kind.BIRTH, region.id, as_int(0))
    if painted:
        fill_runs(canvas.pixels, unseen_before, as_int(0))
    return count


@helper
def link(
    parts: np.ndarray,
    looks: np.ndarray,
    pairs: np.ndarray,
    origins: np.ndarray,
    table: np.ndarray,
    rules: Rules,
    links: np.ndarray,
    count: int,
) -> tuple[np.ndarray, int]:
    """Join regions to what they overlap in the map before, what they come from and what they swallow."""
    has_origin, has_host = np.zeros(len(table), np.bool_), np.zeros(len(parts), np.bool_)
    for pair in pairs:
        part, region = parts[pair.part], table[pair.region]
        origin, host = origins[pair.region] == pair.part, swallower(part, looks[pair.part]) == pair.region
        if origin or host or (part.seen_frame == region.frame - 1 and pair.overlap > rules.link_threshold):
            links, count = add_link(links, count, part.region, region.region, pair.overlap), count + 1
            has_origin[pair.region] |= origin
            has_host[pair.part] |= host
    for place, origin in enumerate(origins):
        if origin != NONE and not has_origin[place]:
            links, count = add_link(links, count, parts[origin].region, table[place].region, 0.0), count + 1
            has_host[origin] |= looks[origin].host == place
    for index, part in enumerate(parts):
        place = swallower(part, looks[index])
        if place != NONE and not has_host[index]:
            links, count = add_link(links, count, part.region, table[place].region, 0.0), count + 1
    return links, count


@helper
def describe(parts: np.ndarray, pairs: np.ndarray, table: np.ndarray, rows: np.ndarray) -> None:
    """Each pair as a candidate, with its share of the region's vote by 1 / distance."""
    total = np.zeros(len(table))
    for pair in pairs:
        total[pair.region] += 1 / (pair.distance_deg + 1e-9)
    for index, pair in enumerate(pairs):
        row = rows[index]
        row.region, row.id, row.verdict = table[pair.region].region, parts[pair.part].id, pair.verdict
        row.overlap, row.distance_deg = pair.overlap, pair.distance_deg
        row.vote = 1 / (pair.distance_deg + 1e-9) / total[pair.region]
