"""The default method: one hole, one ID for life."""

from typing import ClassVar

import numpy as np

from keeptrack.holes.methods import contract
from keeptrack.holes.methods.contract import Archive, Numbers, Solution
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.state import CLOCK, NONE, PART, Memory, Rules
from keeptrack.holes.methods.persistent.step import match_maps
from keeptrack.holes.records import EVENT, STATE, UNDECIDED, Kind, State
from keeptrack.holes.regions.frames import Regions, Shapes
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Widening, join_runs, shapes_of
from keeptrack.holes.regions.measure import measure
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.sphere.grid import Grid


class Persistent:
    revision: ClassVar[int] = 1

    def __init__(
        self, grid: Grid, settings: PersistentSettings, numbers: Numbers, archive: Archive | None = None
    ) -> None:
        self.lookback_days = np.inf
        self._geometry, self._numbers, self._min_area_sr = Geometry.of(grid), numbers, settings.min_area_sr
        self._widening = Widening.of(grid, settings.group_deg / 2, grid.lat, settings.group_deg / 2)
        self._rules = Rules(*(getattr(settings, name) for name in Rules._fields))
        clock, no_runs = np.array([(-1, 1, -np.inf, np.inf)], CLOCK), np.zeros((0, 3), np.int16)
        self._memory = Memory(clock, np.zeros(0, PART), no_runs, no_runs)

    def identify(self, observations: Observations, first_frame: int, first_region: int) -> Solution:
        shapes = self._group(observations)
        regions = measure(observations, shapes, self._geometry, first_frame, first_region)
        found, states = [], []
        for index in range(len(observations)):
            before = self._states()
            self._memory.clock["next_id"] = self._numbers.upcoming(1)
            self._memory, *rows = match_maps(
                regions.between(index, index + 1), self._memory, self._geometry, self._rules
            )
            self._numbers.last = int(self._memory.clock["next_id"][0]) - 1
            after = dict.fromkeys(before, State.ENDED) | self._states()
            states += [
                (first_frame + index, id, now) for id, now in after.items() if now != before.get(id, 0)
            ]
            found.append(rows)
        links, events, candidates = map(np.concatenate, zip(*found, strict=True))
        return Solution(regions, links, events, candidates, np.array(states, STATE))

    def _group(self, observations: Observations) -> Shapes:
        runs, starts, geometry = observations.holes, observations.hole_starts, self._geometry
        sums, polarity = observations.field_sums(geometry), np.zeros(len(runs), np.int8)
        if len(sums):
            rows = np.arange(len(geometry.sr_per_deg))
            pieces = join_runs(runs, starts, geometry, Widening(np.zeros(len(rows)), rows, rows), polarity)
            net, unsigned = (np.bincount(pieces, column, len(runs)) for column in sums.T)
            polarity[:] = (np.sign(net) * (np.abs(net) > self._rules.clear_polarity * unsigned))[pieces]
        roots = join_runs(runs, starts, geometry, self._widening, polarity)
        return shapes_of(observations, roots, geometry, self._min_area_sr)

    def _states(self) -> dict[int, State]:
        parts = self._memory.parts
        leaders = parts[parts["leader"] == np.arange(len(parts))]
        gone = (leaders["merged_frame"] != NONE) | (leaders["vanished_frame"] != NONE)
        return dict(zip(leaders["id"].tolist(), map(State, gone.tolist()), strict=True))

    def memory(self) -> contract.Memory:
        return self._memory._asdict()

    def restore(self, memory: contract.Memory) -> None:
        self._memory = Memory(**memory)

    def remember(self, regions: Regions) -> None:
        copied = regions._replace(table=regions.table.copy())
        self._memory = match_maps(copied, self._memory, self._geometry, self._rules)[0]

    def keep_only(self, states: dict[int, int]) -> None:
        """Remembering has ended the same holes."""

    def pending_events(self) -> np.ndarray:
        parts, (clock,) = self._memory.parts, self._memory.clock
        events = []
        for index, part in enumerate(parts):
            leader = parts[part["leader"]]
            if part["leader"] != index:
                if part["seen_frame"] == clock["frame"] and not (part["cut"] and leader["cut"]):
                    events.append(
                        (max(part["since_frame"], leader["since_frame"]), Kind.SPLIT, part["id"], 0)
                    )
            elif part["merged_frame"] != NONE:
                if part["merged_into"] != NONE:
                    events.append((part["merged_frame"], Kind.MERGE, part["merged_into"], part["id"]))
            elif part["vanished_frame"] != NONE:
                events.append((part["vanished_frame"], Kind.DEATH, part["id"], 0))
        return np.array([(*event, UNDECIDED) for event in events], EVENT)
