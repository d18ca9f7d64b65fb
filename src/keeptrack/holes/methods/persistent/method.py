"""The default method: one hole, one ID for life."""

from typing import ClassVar

import numpy as np

from keeptrack.holes.catalogue.store.database import Database, damaged
from keeptrack.holes.catalogue.store.schema import pack_arrays, unpack_arrays
from keeptrack.holes.methods.persistent.state import CLOCK, NONE, PART, Memory, Rules
from keeptrack.holes.methods.persistent.step import match_maps
from keeptrack.holes.records import EVENT, Kind, Matches
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Grouping, Widening
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Grid

_CUT_AREA_SHARE = 0.2
"""A region that the edge of the view cuts may be the tip of a large hole, so it needs less area."""


class Persistent:
    keeps_memory: ClassVar[bool] = True

    def __init__(self, database: Database, frame: int) -> None:
        self._geometry = Geometry.of(database.header.layout.grid)
        self._rules = Rules(*(getattr(database.header.settings, name) for name in Rules._fields))
        if frame:
            stored = database.memory(frame)
            if stored is None:
                raise damaged(database.name)
            self._memory = Memory(**unpack_arrays(stored))
        else:
            clock, no_runs = np.array([(-1, 1, -np.inf, np.inf)], CLOCK), np.zeros((0, 3), np.int16)
            self._memory = Memory(clock, np.zeros(0, PART), no_runs, no_runs)

    @staticmethod
    def grouping(grid: Grid, settings: Settings) -> Grouping:
        reach_deg, area = settings.group_deg / 2, settings.min_area_sr
        widening = Widening.of(grid, reach_deg, grid.lat, reach_deg)
        return Grouping(widening, area, area * _CUT_AREA_SHARE, settings.clear_polarity)

    def match(self, regions: Regions) -> Matches:
        self._memory, *found = match_maps(regions, self._memory, self._geometry, self._rules)
        return Matches(*found)

    def memory(self) -> bytes:
        return pack_arrays(self._memory._asdict())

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
        return np.array([(*event, NONE) for event in events], EVENT)
