"""Going: the daily news and `explain` still read these records."""

from functools import cached_property
from typing import Self

import numpy as np

from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.store import queries
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.catalogue.tables.events import events_table
from keeptrack.holes.catalogue.tables.sightings import sightings_of, stored_regions
from keeptrack.holes.records import Kind


class Stretch(MapRange):
    as_records = True

    @classmethod
    def whole(cls, database: Database) -> Self:
        return cls(database)

    @cached_property
    def regions(self) -> np.ndarray:
        return queries.regions(self.database, self.span)

    @cached_property
    def sightings(self) -> np.ndarray:
        table = sightings_of(stored_regions(self))
        return table.assign(hole_class=table["hole_class"].cat.codes).to_records()

    @cached_property
    def events(self) -> np.ndarray:
        table = events_table(self)
        kind = [Kind[name.upper()] for name in table["kind"]]
        other, decided = table["other_id"].fillna(0), table["decided_frame"].fillna(-1)
        return table.assign(kind=kind, other_id=other.astype(int), decided=decided.astype(int)).to_records()
