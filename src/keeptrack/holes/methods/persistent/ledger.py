"""The regions, links and candidates of some maps, collected page by page and then made into tables."""

import numpy as np

from keeptrack.holes.methods.contract import Solution
from keeptrack.holes.methods.persistent.chronicle import Chronicle, Moment
from keeptrack.holes.methods.persistent.hole import Candidate, Hole
from keeptrack.holes.methods.persistent.links import Painted, overlapping
from keeptrack.holes.methods.persistent.painting import Painting, Sighting
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.records import CANDIDATE, EVENT, LINK, STATE, Reason, Verdict, record
from keeptrack.holes.regions.frames import Regions, Shapes, starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import gather
from keeptrack.holes.regions.measure import measure
from keeptrack.holes.regions.observations import Observations

_ENTRY = record("id reason last_region first_candidate candidates", "overlap visible_fraction")
"""What the regions of one sighting have in common."""
_NO_REGION = -1


class Ledger:
    def __init__(self, first_frame: int, first_region: int) -> None:
        self._first_frame, self._first_region = first_frame, first_region
        self._entries: list[tuple[int, int, int, int, int, float, float]] = []
        self._candidates: list[Candidate] = []
        self._follows_on: list[bool] = []
        """For each map, whether it is near enough to the one before to be linked to it."""
        self._pages: list[tuple[np.ndarray, ...]] = []
        self._region_count = 0

    def open(self, painting: Painting) -> None:
        """Begin a page, for as many maps of this painting as are then entered."""
        self._painting, self._first_map, self._first_entry = (
            painting,
            len(self._follows_on),
            len(self._entries),
        )
        self._listed: dict[int, tuple[int, int]] = {}

    def enter(
        self,
        sightings: dict[int, Sighting],
        holes: list[Hole],
        visible: dict[int, float],
        now: Moment,
        settings: PersistentSettings,
    ) -> None:
        """Enter the next map, while the holes are still as the map before left them."""
        self._follows_on.append(now.step_days <= settings.longest_absence_days)
        first_region = self._first_region + self._region_count
        for place, sighting in sightings.items():
            hole = holes[place]
            if place not in self._listed:
                self._listed[place] = len(self._candidates), len(hole.candidates)
                self._candidates += hole.candidates
            last_region = hole.last_region if hole.sightings else _NO_REGION
            self._entries.append(
                (
                    hole.id,
                    hole.reason,
                    last_region,
                    *self._listed[place],
                    hole.overlap,
                    visible.get(place, 1.0),
                )
            )
            hole.last_region, hole.reason = first_region + sighting.largest_patch, Reason.TERRITORY
            if not hole.sightings:  # Until the next redrawing, its regions owe their ID to its own territory.
                hole.candidates.append(Candidate(hole.id, Verdict.CHOSEN, 1.0, 1.0, 0.0))
                del self._listed[place]

    def turn_page(self) -> int:
        """End the page, and return the number of its maps."""
        painting, maps = self._painting, len(self._follows_on) - self._first_map
        runs, count = painting.run_starts[maps], int(painting.patches.map.searchsorted(maps))
        map_of_patch = painting.patches.map[:count]
        entries = Pairs.of(painting.patches.hole[:count], map_of_patch).number
        self._pages.append(
            (
                painting.runs[:runs],
                painting.patch_of_run[:runs] + self._region_count,
                np.diff(painting.run_starts[: maps + 1]),
                np.bincount(map_of_patch, minlength=maps),
                painting.group_of_patch[:count],
                entries + self._first_entry,
            )
        )
        self._region_count += count
        return maps

    def close(
        self,
        observations: Observations,
        chronicle: Chronicle,
        before: Painted,
        geometry: Geometry,
        settings: PersistentSettings,
    ) -> tuple[Solution, Painted]:
        """The solution, and the last map for the links of the next. `before` is the map before the first."""
        columns = map(np.concatenate, zip(*self._pages, strict=True))
        runs, region_of_run, run_counts, region_counts, groups, entry_of_region = columns
        entries = np.array(self._entries, _ENTRY).take(entry_of_region)
        shapes = Shapes(*gather(runs, region_of_run, len(entries)), starts_of(region_counts))
        regions = measure(observations, shapes, geometry, self._first_frame, self._first_region)
        table = regions.table
        table["id"], table["reason"] = entries["id"], entries["reason"]
        table["visible_fraction"] = entries["visible_fraction"]
        _note_groups(regions, groups)

        painted = Painted(starts_of(run_counts), runs, region_of_run, table["area_sr"], table["id"])
        links = self._links(before.followed_by(painted), table, entries, geometry, settings)
        events, states = np.array(chronicle.events, EVENT), np.array(chronicle.states, STATE)
        return Solution(
            regions, links, events, self._candidate_table(table, entries), states
        ), painted.last_map()

    def _links(
        self,
        painted: Painted,
        table: np.ndarray,
        entries: np.ndarray,
        geometry: Geometry,
        settings: PersistentSettings,
    ) -> np.ndarray:
        """Link regions that overlap well, or at all if they share an ID, or else to the last sighting."""
        links, earlier = overlapping(painted, geometry), len(painted.ids) - len(table)
        is_same_hole = painted.ids[links["source"]] == painted.ids[links["target"]]
        is_continued = np.zeros(len(table), bool)
        is_continued[links["target"][is_same_hole] - earlier] = True
        follows_on = np.array(self._follows_on)[table["frame"][links["target"] - earlier] - self._first_frame]
        links = links[is_same_hole | (follows_on & (links["overlap"] > settings.link_threshold))]
        for end in ("source", "target"):
            links[end] += self._first_region - earlier

        is_resumed = ~is_continued & (entries["last_region"] != _NO_REGION)
        resumed = np.zeros(is_resumed.sum(), LINK)
        resumed["target"], resumed["source"] = table["region"][is_resumed], entries["last_region"][is_resumed]
        resumed["overlap"] = entries["overlap"][is_resumed]
        links = np.concatenate([links, resumed])
        return links[np.lexsort((links["source"], links["target"]))]

    def _candidate_table(self, table: np.ndarray, entries: np.ndarray) -> np.ndarray:
        listed = np.array([(0, *candidate) for candidate in self._candidates], CANDIDATE)
        counts = entries["candidates"]
        offsets = entries["first_candidate"] - starts_of(counts)[:-1]
        candidates = listed.take(offsets.repeat(counts) + np.arange(counts.sum()))
        candidates["region"] = table["region"].repeat(counts)
        return candidates


def _note_groups(regions: Regions, groups: np.ndarray) -> None:
    """Regions of one map and group are in contact, and have been cut from each other."""
    table = regions.table
    maps = np.arange(len(regions.days)).repeat(np.diff(regions.region_starts))
    contacts = Pairs.of(groups, maps).number
    table["contact"] = contacts - contacts[regions.region_starts[maps]]
    is_shared = np.bincount(contacts)[contacts] > 1
    table["reason"][is_shared & (table["reason"] == Reason.TERRITORY)] = Reason.BORDER
