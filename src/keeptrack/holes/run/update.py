"""What a change to a catalogue came to."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.run.changes import changes_table, describe_changes

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Update:
    """What `HoleTracker.add` or `remove` did."""

    added: int = 0
    already_stored: int = 0
    completed: int = 0
    """How many stored maps got a nearer magnetogram or a further view."""
    without_magnetogram: int = 0
    """How many of the maps that were added have none, although the catalogue uses them."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each input that was left out, and why."""
    description: str = ""
    """How the input was understood."""
    changes: np.ndarray | None = field(default=None, repr=False)

    @property
    def changed(self) -> "pd.DataFrame | None":
        """If stored maps were tracked again, the regions that have another ID: time, region, old_id, id."""
        return None if self.changes is None else changes_table(self.changes)

    def describe_replay(self) -> str:
        """Which IDs changed, or nothing if no stored map was tracked again."""
        if self.changes is None:
            return ""
        first, *rest = describe_changes(self.changes)
        return "\n".join([f"Tracked again from the earliest map that changed. {first}", *rest])
