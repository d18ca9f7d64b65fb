"""With hindsight, a part that had an ID for only a few days was never a hole of its own.

Such are a piece that splits off and soon fades or rejoins, and a tip that proves to belong to a known hole.
"""

from dataclasses import dataclass

import numpy as np

from keeptrack.holes.methods.contract import Archive, Numbers, Solution
from keeptrack.holes.methods.persistent.follower import Follower
from keeptrack.holes.methods.persistent.presence import ONE_MAP_DAYS
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import LINK, Kind, Reason, State

_MAPS_AT_ONCE = 256
_NS_PER_DAY = 86_400e9


@dataclass
class Life:
    first_frame: int
    last_frame: int
    seen_days: float = 0.0

    def spans(self, other: "Life") -> bool:
        return self.first_frame <= other.first_frame and other.last_frame <= self.last_frame


def brief_ids(follower: Follower, archive: Archive, settings: PersistentSettings) -> dict[int, int]:
    """Follow all the maps. Returns the IDs that were only briefly apart, each with the ID of its hole."""
    maps = len(archive.times_ns)
    steps_days = [ONE_MAP_DAYS, *(np.diff(archive.times_ns) / _NS_PER_DAY).tolist()]
    lives: dict[int, Life] = {}
    hosts: dict[int, int] = {}
    ended: set[int] = set()
    for start in range(0, maps, _MAPS_AT_ONCE):
        solution = follower.follow(archive.observations(start, min(start + _MAPS_AT_ONCE, maps)), start, 0)
        for frame, id in dict.fromkeys(solution.regions.table[["frame", "id"]].tolist()):
            life = lives.setdefault(id, Life(frame, frame))
            life.last_frame = frame
            life.seen_days += steps_days[frame]
        splits = solution.events[solution.events["kind"] == Kind.SPLIT]
        hosts |= dict(splits[["other_id", "id"]].tolist()) | follower.taken_over
        ended.update(solution.states["id"][solution.states["state"] == State.ENDED].tolist())

    found: dict[int, int] = {}
    for id, host in hosts.items():
        is_brief = id in ended and lives[id].seen_days <= settings.brief_days
        if is_brief and lives[host].spans(lives[id]) and _last_host(found, host) != id:
            found[id] = host
    return {id: _last_host(found, id) for id in found}


def _last_host(hosts: dict[int, int], id: int) -> int:
    while id in hosts:
        id = hosts[id]
    return id


class Review:
    """Gives the regions of brief IDs to their holes, and numbers the holes afresh."""

    def __init__(self, hosts: dict[int, int], numbers: Numbers) -> None:
        self._hosts, self._numbers = hosts, numbers
        self._final = {0: 0}
        self._last_regions: dict[int, int] = {}
        """For each final ID, a region of its last sighting."""

    def revise(self, solution: Solution) -> Solution:
        """The solution of the next maps, in the final IDs."""
        table = solution.regions.table
        for id in dict.fromkeys(table["id"].tolist()):
            host = self._hosts.get(id, id)
            if host not in self._final:
                self._final[host] = self._numbers.take()
        table["reason"][self._is_brief(table["id"])] = Reason.REJOINED
        table["id"] = self._renumbered(table["id"])

        states = solution.states[~self._is_brief(solution.states["id"])]
        states["id"] = self._renumbered(states["id"])
        is_rejoined = np.isin(
            solution.candidates["region"], table["region"][table["reason"] == Reason.REJOINED]
        )
        candidates = solution.candidates[~self._is_brief(solution.candidates["id"]) & ~is_rejoined]
        candidates["id"] = self._renumbered(candidates["id"])
        links, events = self._with_missing_links(solution.links, table), self.revise_events(solution.events)
        return Solution(solution.regions, links, events, candidates, states)

    def revise_events(self, events: np.ndarray) -> np.ndarray:
        """Leave out what befell a brief ID. Its splits and merges with third holes become its hole's."""
        subjects = np.where(events["other_id"] > 0, events["other_id"], events["id"])
        events = events[~self._is_brief(subjects)]
        for name in ("id", "other_id"):
            events[name] = self._renumbered(events[name])
        return events[events["id"] != events["other_id"]]

    def _is_brief(self, ids: np.ndarray) -> np.ndarray:
        return np.array([id in self._hosts for id in ids.tolist()], bool)

    def _renumbered(self, ids: np.ndarray) -> list[int]:
        return [self._final[self._hosts.get(id, id)] for id in ids.tolist()]

    def _with_missing_links(self, links: np.ndarray, table: np.ndarray) -> np.ndarray:
        """A region that no link leads to is linked to its hole's last sighting, if it had one."""
        linked, added = set(links["target"].tolist()), []
        this_frame = -1
        this_map: dict[int, int] = {}
        for region, frame, id in table[["region", "frame", "id"]].tolist():
            if frame != this_frame:
                self._last_regions |= this_map
                this_frame, this_map = frame, {}
            this_map[id] = region
            if region not in linked and id in self._last_regions:
                added.append((region, self._last_regions[id], 0.0))
        self._last_regions |= this_map
        links = np.concatenate([links, np.array(added, LINK)])
        return links[np.lexsort((links["source"], links["target"]))]
