"""What the method carries from one map to the next, and that as plain arrays."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from pydantic import TypeAdapter

from keeptrack.holes.methods.contract import Memory
from keeptrack.holes.methods.persistent.chronicle import Moment
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hole import Hole
from keeptrack.holes.methods.persistent.links import Painted
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.methods.persistent.territories import Atlas


@dataclass
class Past:
    atlas: Atlas = field(default_factory=Atlas)
    moment: Moment | None = None
    """The time of the last map."""
    last_map: Painted = field(default_factory=Painted.blank)
    last_unseen: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.int16))

    def move_to(self, frame: int, day: float, settings: PersistentSettings) -> Moment:
        """Go on to the next map."""
        if self.moment is None:
            self.moment = Moment(frame, day, settings.longest_absence_days, 0.0)
        else:
            self.moment = self.moment.followed_by(day, settings)._replace(frame=frame)
        return self.moment

    def to_arrays(self) -> Memory:
        atlas, footprints = self.atlas, self.atlas.footprints
        records = _records().dump_json((atlas.holes, atlas.day, self.moment))
        return {
            "records": np.frombuffer(records, np.uint8),
            "weight": atlas.weight,
            "owners": atlas.owners.astype(np.int32),
            "footprint_holes": footprints.hole.astype(np.int32),
            "footprint_cells": footprints.cell.astype(np.int32),
            "presence": footprints.presence,
            "last_unseen": self.last_unseen,
            **self.last_map._asdict(),
        }

    @classmethod
    def from_arrays(cls, memory: Memory) -> "Past":
        holes, day, moment = _records().validate_json(memory["records"].tobytes())
        owners, places, cells = (
            memory[name].astype(np.int64) for name in ("owners", "footprint_holes", "footprint_cells")
        )
        footprints = Footprints(len(holes), places, cells, memory["presence"])
        last_map = Painted(*(memory[name].copy() for name in Painted._fields))
        atlas = Atlas(holes, footprints, memory["weight"], owners, day)
        return cls(atlas, moment, last_map, memory["last_unseen"].copy())


_Records = tuple[list[Hole], float | None, Moment | None]


@cache
def _records() -> TypeAdapter[_Records]:
    return TypeAdapter(_Records)
