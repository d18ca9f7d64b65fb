"""What a change to a catalogue came to."""

from dataclasses import dataclass, field
from statistics import fmean

import pandas as pd

from keeptrack.holes.run.observing import Observed

_LISTED = 10
_WHOLE_SUN = 0.995


@dataclass
class Update:
    """What `HoleTracker.add` or `remove` did."""

    added: int = 0
    already_stored: int = 0
    completed: int = 0
    """How many stored maps got a better magnetogram or a further view."""
    without_magnetogram: int = 0
    """How many of the maps that were added have none, although the catalogue uses them."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each input that was left out, and why."""
    description: str = ""
    """How the input was understood."""
    changed: pd.DataFrame | None = field(default=None, repr=False)
    """If stored maps were tracked again, the regions that have another ID: time, region, old_id, id."""
    unapplied: list[int] = field(default_factory=list)
    """If stored maps were tracked again, the keys of the corrections that do not find their holes now."""
    seen_shares: list[float] = field(default_factory=list, repr=False)
    """How much of the Sun each map shows, of those that were appended."""

    def count(self, observed: Observed, expects_magnetograms: bool) -> None:
        self.added += len(observed.rows)
        self.seen_shares += observed.seen_shares.tolist()
        if expects_magnetograms:
            self.without_magnetogram += observed.field_digests.count(None)

    def describe_input(self, as_read: str) -> None:
        """To the line on how the maps were read, add how much they show."""
        of_maps, *rest = as_read.split("\n")
        if self.seen_shares:
            share = fmean(self.seen_shares)
            of_maps += f" They show {'the whole Sun' if share > _WHOLE_SUN else f'{share:.0%} of the Sun'}."
        self.description = "\n".join([of_maps, *rest])

    def describe_replay(self) -> str:
        """A summary of what changed, or nothing if no stored map was tracked again."""
        if self.changed is None:
            return ""
        first, *rest = _describe_changes(self.changed)
        lines = [f"Tracked again from the earliest map that changed. {first}", *rest]
        return "\n".join([*lines, *map(describe_unapplied, self.unapplied)])


def describe_unapplied(correction: int) -> str:
    return (
        f"Correction {correction} is not applied: the sightings that it means are gone, or are now part of "
        "another hole. It stays stored until you withdraw it."
    )


def _describe_changes(changed: pd.DataFrame) -> list[str]:
    if changed.empty:
        return ["No ID changed."]
    pairs = changed.groupby(["old_id", "id"])["time"].agg(regions="size", first="min", last="max")
    listed = pairs.nlargest(_LISTED, "regions").sort_index()
    lines = ["IDs changed:"]
    for (old_id, id), regions, first, last in listed.itertuples():
        period = f"from {first:%Y-%m-%dT%H:%M:%S} to {last:%Y-%m-%dT%H:%M:%S}"
        lines.append(f"  {old_id} became {id} in {regions:,} of its regions, {period}")
    if len(pairs) > len(listed):
        holes = changed["old_id"].nunique()
        lines.append(
            f"  …and {len(pairs) - len(listed):,} more: in all, {len(changed):,} regions of {holes:,} holes."
        )
    return lines
