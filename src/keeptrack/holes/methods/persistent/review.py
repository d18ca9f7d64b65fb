"""The second pass of hindsight: the first pass again, with its findings put in."""

import numpy as np

from keeptrack.holes.methods.contract import Numbers, Solution
from keeptrack.holes.methods.persistent.hindsight import Findings
from keeptrack.holes.records import LINK, Kind, Reason


class Review:
    """Gives regions the IDs that the findings call for, and numbers the holes afresh."""

    def __init__(self, findings: Findings, numbers: Numbers) -> None:
        self._hosts, self._early_regions, self._first_frames, self._joined = findings
        self._numbers = numbers
        self._final = {0: 0}
        self._last_regions: dict[int, int] = {}
        """For each final ID, a region of its last sighting."""

    def revise(self, solution: Solution) -> Solution:
        """The solution of the next maps, in the final IDs."""
        table = solution.regions.table
        is_early = self._bring_splits_forward(table) | self._bring_merges_forward(table)
        for id in dict.fromkeys(table["id"].tolist()):
            host = self._hosts.get(id, id)
            if host not in self._final:
                self._final[host] = self._numbers.take()
        table["reason"][self._is_brief(table["id"])] = Reason.REJOINED
        table["id"] = self._renumbered(table["id"])

        states = solution.states[~self._is_brief(solution.states["id"])]
        states["id"] = self._renumbered(states["id"])
        is_overruled = is_early | (table["reason"] == Reason.REJOINED)
        is_moot = np.isin(solution.candidates["region"], table["region"][is_overruled])
        candidates = solution.candidates[~self._is_brief(solution.candidates["id"]) & ~is_moot]
        candidates["id"] = self._renumbered(candidates["id"])
        links, events = self._with_missing_links(solution.links, table), self.revise_events(solution.events)
        return Solution(solution.regions, links, events, candidates, states)

    def revise_events(self, events: np.ndarray) -> np.ndarray:
        """Leave out what befell a brief ID. Its splits and merges with third holes become its hole's."""
        subjects = np.where(events["other_id"] > 0, events["other_id"], events["id"])
        events = events[~self._is_brief(subjects)]
        for event in events:
            if event["kind"] == Kind.SPLIT:
                event["frame"] = self._first_frames.get(event["other_id"], event["frame"])
            elif event["kind"] == Kind.MERGE and event["other_id"] in self._joined:
                event["frame"] = self._joined[event["other_id"]][1]
        for name in ("id", "other_id"):
            events[name] = self._renumbered(events[name])
        return events[events["id"] != events["other_id"]]

    def _bring_splits_forward(self, table: np.ndarray) -> np.ndarray:
        """Give regions the IDs that they were to get. Returns which they are."""
        regions = table["region"].tolist()
        early_ids = np.array([self._early_regions.get(region, 0) for region in regions], np.int64)
        table["id"] = np.where(early_ids > 0, early_ids, table["id"])
        first_frames = np.array([self._first_frames.get(id, -1) for id in table["id"].tolist()], np.int64)
        table["reason"][(table["reason"] == Reason.SPLIT) & (first_frames >= 0)] = Reason.TERRITORY
        table["reason"][table["frame"] == first_frames] = Reason.SPLIT
        return early_ids > 0

    def _bring_merges_forward(self, table: np.ndarray) -> np.ndarray:
        """Give the regions of holes that had already joined another its ID. Returns which they are."""
        is_joined = np.zeros(len(table), bool)
        for place, (frame, id) in enumerate(table[["frame", "id"]].tolist()):
            heir = id
            while heir in self._joined and frame >= self._joined[heir][1]:
                heir = self._joined[heir][0]
            if heir != id:
                table["id"][place], table["reason"][place], is_joined[place] = heir, Reason.SENIOR, True
        return is_joined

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
