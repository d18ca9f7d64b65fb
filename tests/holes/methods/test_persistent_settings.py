"""Each setting of the persistent method does what it says."""

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from tests.holes.scenes import LAT, LON, caps, stack

HOLE, EMPTY, LARGE = caps((10, 100, 12)), caps(), caps((0, 100, 14))
APART = LARGE | caps((0, 132, 8))
NECK = (np.abs(LAT)[:, None] < 3) & (np.abs(LON - 116) < 12)
JOINED = APART | NECK
FUSED = APART | caps((0, 116, 14))
NEAR = caps((0, 100, 9), (0, 128, 8))
FAR_APART, FAR_FUSED = caps((0, 100, 9), (0, 170, 8)), caps(*((0, lon, 9) for lon in range(100, 171, 5)))


def holes(catalogue):
    return len(catalogue.tracks)


def holes_at_the_end(catalogue):
    return len(np.unique(catalogue.labels()[-1])) - 1


def regions(catalogue):
    return len(catalogue.regions)


def links(catalogue):
    return len(catalogue.links)


def holes_in_hindsight(catalogue):
    return holes(kt.retrack(catalogue, hindsight=True))


# The other value, the daily maps, what is counted, and the counts by default and with that value.
CASES = {
    "min_area_sr": (0.1, [APART], holes, (2, 1)),
    "overlap_threshold": (0.9, [HOLE, caps((10, 116, 12))], holes, (1, 2)),
    "link_threshold": (0.9, [APART] * 3 + [FUSED] * 6, links, (15, 14)),
    "group_deg": (12, [APART], regions, (2, 1)),
    "presence_days": (1, [FUSED] * 9 + [APART] * 7, holes, (1, 2)),
    "return_deg": (5, [caps((0, 100, 4)), EMPTY, caps((8, 100, 3.5))], holes, (1, 2)),
    "join_pass": (0.9, [JOINED], holes, (1, 2)),
    "split_pass": (0.01, [FUSED] * 3 + [APART] * 15, holes, (2, 1)),
    "settle_days": (30, [FUSED] * 3 + [APART] * 15, holes, (2, 1)),
    "merge_pass": (0.4, [NEAR] * 3 + [NEAR | NECK] * 9, holes_at_the_end, (2, 1)),
    "merge_days": (20, [APART] * 3 + [FUSED] * 9, holes_at_the_end, (1, 2)),
    "merge_reach_deg": (60, [FAR_APART] * 3 + [FAR_FUSED] * 9, holes_at_the_end, (2, 1)),
    "memory_days": (10, [HOLE] + [EMPTY] * 8 + [HOLE], holes, (2, 1)),
    "longest_absence_days": (2, [HOLE] + [EMPTY] * 3 + [HOLE], holes, (1, 2)),
    "brief_days": (1, [FUSED] * 10 + [APART] * 14 + [LARGE] * 9, holes_in_hindsight, (1, 2)),
}


@pytest.mark.parametrize("name", sorted(PersistentSettings.model_fields.keys() - {"clear_polarity"}))
def test_a_setting_changes_the_result(name):
    value, frames, count, expected = CASES[name]
    maps = stack(frames)
    assert (count(kt.track_holes(maps)), count(kt.track_holes(maps, **{name: value}))) == expected


def test_a_clear_polarity_of_1_ignores_polarity():
    maps = stack([HOLE, -1 * HOLE])
    assert [holes(kt.track_holes(maps, values="signed", clear_polarity=share)) for share in (0.4, 1)] == [
        2,
        1,
    ]
