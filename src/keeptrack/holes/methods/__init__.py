"""The tracking methods. Each wraps its kernels, and knows how to carry on from a catalogue."""

from typing import ClassVar, Protocol

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.methods.persistent.method import Persistent
from keeptrack.holes.methods.published.method import Published
from keeptrack.holes.records import Matches
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.grouping import Grouping
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere.grid import Grid


class Method(Protocol):
    keeps_memory: ClassVar[bool]
    """Whether the method can carry on only from a stored `memory()`, and not from any map."""

    def __init__(self, database: Database, frame: int) -> None:
        """Get ready to match map number `frame`, given the catalogue's maps before it."""

    @staticmethod
    def grouping(grid: Grid, settings: Settings) -> Grouping: ...

    def match(self, regions: Regions) -> Matches:
        """Write IDs into the records of the next maps' regions."""

    def memory(self) -> bytes | None: ...

    def pending_events(self) -> np.ndarray:
        """The events that stand if nothing changes, which later maps still can."""


METHODS: dict[str, type[Method]] = {"persistent": Persistent, "published": Published}


def method_name(given: str) -> str:
    name = str(given).strip().lower()
    if name not in METHODS:
        raise InputError(f"method must be {' or '.join(map(repr, METHODS))}, not {given!r}.")
    return name
