"""The first pass of hindsight: follow all the maps, and find what later ones show about earlier ones.

A part that had an ID for only a few days was never a hole of its own. One that kept it was a hole of its own
from the map in which it came apart, and a hole that merged was gone from the map in which it joined.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.contract import Archive, Solution
from keeptrack.holes.methods.persistent.follower import Follower
from keeptrack.holes.methods.persistent.presence import ONE_MAP_DAYS
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import Kind, Reason, State
from keeptrack.holes.sphere.sun import NS_PER_DAY

_MAPS_AT_ONCE = 256


@dataclass
class Life:
    first_frame: int
    last_frame: int
    seen_days: float = 0.0

    def spans(self, other: "Life") -> bool:
        return self.first_frame <= other.first_frame and other.last_frame <= self.last_frame


class Findings(NamedTuple):
    hosts: dict[int, int]
    """For each ID that was only briefly apart, the ID of its hole."""
    early_regions: dict[int, int]
    """For the key of each region that was apart before its split settled, the ID that it then got."""
    first_frames: dict[int, int]
    """For each of those IDs, the map of its earliest region."""
    joined: dict[int, tuple[int, int]]
    """For each other ID that was taken over, the ID that took it and the map in which they joined."""


class Strands:
    """Follows each region that shares its ID with another, for as long as it neither parts nor joins any."""

    def __init__(self) -> None:
        self._strands: dict[int, list[tuple[int, int]]] = {}
        """For each such region of the last map, the frames and keys of it and its forerunners."""
        self.before_split: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """For each ID that split off, the same for the regions that it continues."""

    def follow(self, solution: Solution) -> None:
        sources = defaultdict(list)
        for target, source in solution.links[["target", "source"]].tolist():
            sources[target].append(source)
        table, starts = solution.regions.table, solution.regions.region_starts.tolist()
        for start, stop in pairwise(starts):
            regions = table[["frame", "region", "id", "reason"]][start:stop].tolist()
            counts = Counter(id for _, _, id, _ in regions)
            targets = Counter(source for _, region, _, _ in regions for source in sources[region])
            strands = {}
            for frame, region, id, reason in regions:
                strand = []
                if len(sources[region]) == 1 and targets[sources[region][0]] == 1:
                    strand = self._strands.get(sources[region][0], [])
                if reason == Reason.SPLIT:
                    self.before_split[id] += strand
                elif counts[id] > 1:
                    strand.append((frame, region))
                    strands[region] = strand
            self._strands = strands


def look_ahead(follower: Follower, archive: Archive, settings: PersistentSettings) -> Findings:
    """Follow all the maps, a stretch at a time."""
    maps = len(archive.times_ns)
    steps_days = [ONE_MAP_DAYS, *(np.diff(archive.times_ns) / NS_PER_DAY).tolist()]
    lives: dict[int, Life] = {}
    hosts: dict[int, int] = {}
    joined: dict[int, tuple[int, int]] = {}
    ended: set[int] = set()
    strands, first_region = Strands(), 0
    for start in range(0, maps, _MAPS_AT_ONCE):
        observations = archive.observations(start, min(start + _MAPS_AT_ONCE, maps))
        solution = follower.follow(observations, start, first_region)
        first_region += len(solution.regions.table)
        strands.follow(solution)
        for frame, id in dict.fromkeys(solution.regions.table[["frame", "id"]].tolist()):
            life = lives.setdefault(id, Life(frame, frame))
            life.last_frame = frame
            life.seen_days += steps_days[frame]
        splits = solution.events[solution.events["kind"] == Kind.SPLIT]
        hosts |= dict(splits[["other_id", "id"]].tolist())
        hosts |= {id: senior for id, (senior, _) in follower.taken_over.items()}
        joined |= follower.taken_over
        ended.update(solution.states["id"][solution.states["state"] == State.ENDED].tolist())

    found: dict[int, int] = {}
    for id, host in hosts.items():
        is_brief = id in ended and lives[id].seen_days <= settings.brief_days
        if is_brief and lives[host].spans(lives[id]) and _last_host(found, host) != id:
            found[id] = host
    early = {id: regions for id, regions in strands.before_split.items() if regions and id not in found}
    return Findings(
        {id: _last_host(found, id) for id in found},
        {region: id for id, regions in early.items() for _, region in regions},
        {id: min(regions)[0] for id, regions in early.items()},
        {id: joined[id] for id in joined if id not in found and joined[id][1] > lives[id].first_frame},
    )


def _last_host(hosts: dict[int, int], id: int) -> int:
    while id in hosts:
        id = hosts[id]
    return id
