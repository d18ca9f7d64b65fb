"""What later maps show about earlier ones. The maps are followed twice: once to learn, and once to revise.

A part that had an ID for only a few days was never a hole of its own. One that kept it was a hole of its own
from the map in which it came apart, and a hole that merged was gone from the map in which contact began.
"""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

import numpy as np

from keeptrack.holes.methods.contract import Numbers, Solution
from keeptrack.holes.methods.persistent.events import EventLog
from keeptrack.holes.records import LINK, Kind, Reason, State


class Hindsight:
    def __init__(
        self,
        first_pass: Iterable[tuple[Solution, EventLog]],
        days: np.ndarray,
        brief_days: float,
        numbers: Numbers,
    ) -> None:
        """`days` are the times of all the maps. The holes that remain take their `numbers` afresh."""
        regions, links, ended = [], [], set()
        parents: dict[int, int] = {}
        takeovers: dict[int, tuple[int, int]] = {}
        for solution, log in first_pass:
            regions.append(
                [solution.regions.table[name].astype(np.int32) for name in ("frame", "id", "reason")]
            )
            links.append([solution.links[end].astype(np.int32) for end in ("target", "source")])
            ended |= {id for _, id, state in log.states if state == State.ENDED}
            parents |= {part: id for _, kind, id, part, _ in log.events if kind == Kind.SPLIT}
            takeovers |= log.takeovers
        self._frames, self._ids, self._reasons = map(np.concatenate, zip(*regions, strict=True))
        self._targets, self._sources = map(np.concatenate, zip(*links, strict=True))
        self._numbers, self._names = numbers, {0: 0}
        self._last_regions: dict[int, int] = {}

        hosts = parents | {id: senior for id, (senior, _) in takeovers.items()}
        self._hosts: dict[int, int] = {}
        """For each ID that was only briefly apart, the ID of its hole."""
        for id in sorted(ended & set(hosts)):
            self._rejoin_if_brief(id, hosts[id], days, brief_days)
        self._dates = {
            (Kind.SPLIT, id): self._date_split(id, parent)
            for id, parent in parents.items()
            if id not in self._hosts
        }
        for id, (senior, frame) in takeovers.items():
            if id not in self._hosts:
                self._dates[Kind.MERGE, id] = self._date_merge(id, self._host_of(senior), frame)

    def revise(self, solution: Solution) -> Solution:
        """The solution of the next maps, in the final IDs."""
        table = solution.regions.table
        ids = self._ids[table["region"]]
        overruled = table["region"][ids != table["id"]]
        for id in dict.fromkeys(ids.tolist()):
            if id not in self._names:
                self._names[id] = self._numbers.take()
        table["id"], table["reason"] = self._named(ids), self._reasons[table["region"]]

        states = self._of_lasting_holes(solution.states)
        candidates = self._of_lasting_holes(
            solution.candidates[~np.isin(solution.candidates["region"], overruled)]
        )
        links, events = self._with_missing_links(solution.links, table), self.revise_events(solution.events)
        return Solution(solution.regions, links, events, candidates, states)

    def revise_events(self, events: np.ndarray) -> np.ndarray:
        """Leave out what befell a brief ID. Its splits and merges with third holes become its hole's."""
        subjects = np.where(events["other_id"] > 0, events["other_id"], events["id"])
        events = events[~np.isin(subjects, list(self._hosts))]
        events["frame"] = [
            self._dates.get((kind, part), frame) for frame, kind, _, part, _ in events.tolist()
        ]
        events["id"], events["other_id"] = self._named(events["id"]), self._named(events["other_id"])
        return events[events["id"] != events["other_id"]]

    def _rejoin_if_brief(self, id: int, host: int, days: np.ndarray, brief_days: float) -> None:
        host, own = self._host_of(host), np.flatnonzero(self._ids == id)
        frames, host_frames = np.unique(self._frames[own]), self._frames[self._ids == host]
        seen_days = (days[frames] - days[np.maximum(frames - 1, 0)]).sum()
        if (
            host != id
            and seen_days <= brief_days
            and host_frames[0] <= frames[0]
            and frames[-1] <= host_frames[-1]
        ):
            self._hosts[id], self._ids[own], self._reasons[own] = host, host, Reason.REJOINED

    def _date_split(self, id: int, parent: int) -> int:
        """Follow a part back along its links for as long as it was apart, and return its first frame."""
        own = np.flatnonzero(self._ids == id)
        frame, parent = int(self._frames[own[0]]), self._host_of(parent)
        regions = own[self._frames[own] == frame]
        while frame > 0:
            before, start, stop = self._frames.searchsorted(np.arange(frame - 1, frame + 2, dtype=np.int32))
            links = slice(*self._targets.searchsorted(np.array([start, stop], np.int32)))
            sources, is_own = self._sources[links], np.isin(self._targets[links], regions)
            of_parent = before + np.flatnonzero(self._ids[before:start] == parent)
            earlier = np.intersect1d(np.setdiff1d(sources[is_own], sources[~is_own]), of_parent)
            if len(earlier) in (0, len(of_parent)):
                break
            self._reasons[regions], self._reasons[earlier] = Reason.TERRITORY, Reason.SPLIT
            self._ids[earlier], regions, frame = id, earlier, frame - 1
        return frame

    def _date_merge(self, id: int, senior: int, contact_frame: int) -> int:
        """Give a hole's regions from the beginning of contact to the other, and return that frame."""
        own = np.flatnonzero(self._ids == id)
        frame = max(contact_frame, int(self._frames[own[0]]) + 1)
        joined = own[self._frames[own] >= frame]
        self._ids[joined], self._reasons[joined] = senior, Reason.SENIOR
        return frame

    def _host_of(self, id: int) -> int:
        while id in self._hosts:
            id = self._hosts[id]
        return id

    def _named(self, ids: np.ndarray) -> list[int]:
        return [self._names[self._host_of(id)] for id in ids.tolist()]

    def _of_lasting_holes(self, rows: np.ndarray) -> np.ndarray:
        rows = rows[~np.isin(rows["id"], list(self._hosts))]
        rows["id"] = self._named(rows["id"])
        return rows

    def _with_missing_links(self, links: np.ndarray, table: np.ndarray) -> np.ndarray:
        """A region that no link leads to is linked to its hole's last sighting, if it had one."""
        linked, added, last = set(links["target"].tolist()), [], self._last_regions
        for _, rows in groupby(table[["frame", "region", "id"]].tolist(), key=itemgetter(0)):
            ids = {region: id for _, region, id in rows}
            added += [
                (region, last[id], 0.0) for region, id in ids.items() if region not in linked and id in last
            ]
            last |= {id: region for region, id in ids.items()}
        return np.sort(np.concatenate([links, np.array(added, LINK)]), order=["target", "source"])
